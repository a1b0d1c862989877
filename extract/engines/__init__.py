"""Engines: what points at the values in a document."""
