"""The types that the other folders exchange. Nothing here does I/O."""
