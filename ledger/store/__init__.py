"""Writing rows. Each module also fetches the rows that it writes."""
