"""Keeping and erasing a case's data."""
