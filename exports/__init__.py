"""Writing results in other formats."""
