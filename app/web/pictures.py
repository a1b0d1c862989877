"""Pictures of pages. Originals are untrusted, so they are drawn in a process that may be killed."""

import threading
from pathlib import Path
from typing import Self

from sourcemark.ingest.limits import MIB
from sourcemark.ingest.pictures import page_png
from sourcemark.ingest.workers import Lost, Workers

# An ordinary page takes a tenth of a second, and the largest file half of this memory.
SECONDS = 20
MEMORY = 2048 * MIB


class PageRenderer:
    def __init__(self, seconds: float = SECONDS) -> None:
        self._worker = Workers(1, seconds=seconds, memory=MEMORY)
        self._turn = threading.Lock()
        self._hopeless: set[tuple[Path, int]] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._worker.__exit__(*exception)

    def png(self, original: Path, page: int) -> bytes | None:
        """None if it cannot be drawn. A page that hung or crashed the worker is not tried again."""
        with self._turn:
            if (original, page) in self._hopeless:
                return None
            [(_, drawn)] = self._worker.map(_draw, [(original, page)])
            if isinstance(drawn, Lost):
                self._hopeless.add((original, page))
                return None
            return drawn


def _draw(wanted: tuple[Path, int]) -> bytes | None:
    original, page = wanted
    try:
        return page_png(original.read_bytes(), page)
    except Exception:  # whatever a decoder makes of a bad file, the page's text is shown instead
        return None
