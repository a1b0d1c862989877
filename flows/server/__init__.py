"""`sourcemark serve`: the Prefect server, its runner and its schedule."""
