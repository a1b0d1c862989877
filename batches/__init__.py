"""Carrying requests to a model and replies back, in batches or directly, and their cost."""
