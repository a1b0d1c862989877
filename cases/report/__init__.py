"""A case's report."""
