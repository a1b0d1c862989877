"""Reading across tables. Nothing here writes."""
