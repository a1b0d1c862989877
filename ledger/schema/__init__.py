"""The tables, by subject. Other modules reach them through `tables`."""
