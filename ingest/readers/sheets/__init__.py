"""Spreadsheets and CSV: a page for each sheet, and a line for each row."""
