"""Writing the published exports again after decisions. Those made meanwhile share one writing."""

import logging
import threading
from concurrent.futures import ThreadPoolExecutor

from sourcemark.ledger.database import Ledger
from sourcemark.pipeline import publishing
from sourcemark.pipeline.settings.flows import NightlySettings

# A night may hold the exports' lock for minutes, and a page must not wait for it.
_LONGEST_WAIT = 10


class Republisher:
    def __init__(self, ledger: Ledger, wanted: NightlySettings) -> None:
        self._ledger, self._wanted = ledger, wanted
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
            for run in owed and owed | self._latest():
                publishing.republish(self._ledger, self._wanted, run)
        except Exception:
            logging.getLogger(__name__).exception("exports/ lacks the latest decisions")

    def _latest(self) -> set[str]:
        """The run that `latest` is of: the one whose own export was written just before it."""
        files = (self._ledger.workspace / "exports").glob("[!.]*")
        ordered = sorted(files, key=lambda each: (each.stat().st_mtime_ns, each.stem == "latest"))
        while ordered and ordered.pop().stem != "latest":
            pass
        return set(
            [each.stem.rpartition("-r")[0] for each in ordered if each.stem != "latest"][-1:]
        )
