"""Text to dates, amounts and quantities."""
