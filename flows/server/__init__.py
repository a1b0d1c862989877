"""`sourcemark serve`: the Prefect server and its runner."""
