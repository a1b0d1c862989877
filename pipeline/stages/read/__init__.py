"""The first stage: files become readings. Workers import this, so it imports nothing."""
