"""Sentences about a case, and checking them against its findings."""
