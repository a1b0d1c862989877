"""Prices, estimates and the cap on cost."""
