"""The normaliser's version, which every proof depends on."""

# Raise it whenever some text could be read differently.
VERSION = "10"
