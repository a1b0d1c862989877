"""Carrying out what a user asks for: `operations/` calls a run's `stages/`."""
