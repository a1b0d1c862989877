"""Putting a file in another's place, on any system."""

import time
from pathlib import Path

# Windows refuses while either file is open: in another worker, say, or a virus scanner.
_WAITS = (0.01, 0.05, 0.2, 0.5, 1)


def rename(file: Path, place: Path) -> Path:
    """The caller must have closed both."""
    for seconds in _WAITS:
        try:
            return file.replace(place)
        except PermissionError:
            time.sleep(seconds)
    return file.replace(place)
