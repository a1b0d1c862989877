"""The second stage: readings become findings. Workers import this, so it imports nothing."""
