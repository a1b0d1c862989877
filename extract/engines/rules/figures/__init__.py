"""Rules for dates, amounts, quantities and numbers."""
