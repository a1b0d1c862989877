"""The proof: from an engine's pointers to findings."""
