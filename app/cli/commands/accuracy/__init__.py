"""Measuring an engine against examples, and training one on them."""
