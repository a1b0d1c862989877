"""Checking the links between each value and its source."""
