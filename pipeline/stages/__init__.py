"""The stages of a run: read, extract, assess, judge and export."""
