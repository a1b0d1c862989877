"""Requests, their attempts and their batches."""
