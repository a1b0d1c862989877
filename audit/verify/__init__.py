"""Checking each step from a value back to its source."""
