"""Reading and proving on a Dask cluster."""
