"""Bank files: MT940, CAMT and OFX."""
