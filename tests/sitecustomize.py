"""Run by each Python process that the tests start, since this folder is on their PYTHONPATH."""

import atexit
import gc

# Most of them do little but import large libraries, and would spend a fifth of that collecting.
gc.set_threshold(50_000)
# Nor need they take those libraries apart, object by object, as they exit.
atexit.register(gc.freeze)
