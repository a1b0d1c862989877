"""A run's findings as files."""
