"""The agent: its loop, its state and its report."""
