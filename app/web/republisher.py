"""Writing the published exports again after decisions. Those made meanwhile share one writing."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.stages import export

# A night may hold the exports' lock for minutes, and a page must not wait for it.
_LONGEST_WAIT = 10


class Republisher:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._worker, self._lock = ThreadPoolExecutor(1), threading.Lock()
        self._owed: set[str] = set()

    def start(self, run: str, *, wait: bool) -> None:
        with self._lock:
            self._owed.add(run)
        done = threading.Event()
        self._worker.submit(self._write).add_done_callback(lambda _: done.set())
        done.wait(_LONGEST_WAIT * wait)

    def close(self) -> None:
        self._worker.shutdown()

    def _write(self) -> None:
        with self._lock:
            owed, self._owed = self._owed, set()
        try:
            if owed:
                export.refresh(self._ledger, owed)
        except Exception:
            logging.getLogger(__name__).exception("exports/ lacks the latest decisions")
