"""Settings, and a run's steps in order."""
