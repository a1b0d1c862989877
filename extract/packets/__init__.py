"""Cutting a file of several documents into them."""
