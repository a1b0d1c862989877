"""The types that the other folders exchange.

Nothing here does I/O but `stores`, which opens a URL for both `ingest/` and `exports/`.
"""
