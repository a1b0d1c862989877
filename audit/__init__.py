"""Showing where a result came from, and checking it."""
