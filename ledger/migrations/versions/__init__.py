"""One migration a file, named `vNNNN_what.py`."""
