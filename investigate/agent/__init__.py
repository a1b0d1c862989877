"""The agent: its setup, its loop and its report."""
