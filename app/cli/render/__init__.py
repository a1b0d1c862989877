"""Showing results on a terminal."""
