"""Conclusions drawn across a case's documents."""
