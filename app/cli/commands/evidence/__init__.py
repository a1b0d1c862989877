"""Showing where results came from, and checking them."""
