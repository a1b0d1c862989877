"""Run by each Python process that the tests start, since this folder is on their PYTHONPATH."""

import gc

# Most of them do little but import large libraries, and would spend a fifth of that collecting.
gc.set_threshold(50_000)
