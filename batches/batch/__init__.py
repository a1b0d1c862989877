"""The Message Batches transport."""
