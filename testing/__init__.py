"""A loopback server that speaks the Messages and Batches wire protocol."""
