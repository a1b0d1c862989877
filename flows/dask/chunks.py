"""What a Dask worker does with a chunk of items. It needs no ledger, and sends nothing."""

import os
import pickle
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.ingest.workers import Workers
from sourcemark.ledger.stamps import software

_thread = threading.local()


def release() -> str:
    """Calling it elsewhere imports this package there, which turns Prefect's telemetry off."""
    return software()


@dataclass(frozen=True)
class WorkerRequirements:
    """What a worker must share with the coordinator, for its results to be the same."""

    software: str
    paths: tuple[str, ...]
    # A file in the workspace and its content, when workers keep the originals there.
    witness: tuple[Path, str] | None

    def check(self) -> None:
        if software() != self.software:
            raise ConfigError(
                f"a Dask worker has sourcemark {software()}, not {self.software}; "
                "install the same release everywhere, and restart the workers"
            )
        for path in self.paths:
            if not os.access(path, os.R_OK):
                raise ConfigError(f"a Dask worker cannot read {path}; mount it at the same path")
        if self.witness:
            file, content = self.witness
            if not (os.access(file, os.R_OK) and file.read_text() == content):
                raise ConfigError(
                    f"a Dask worker does not share the workspace {file.parents[1]}, where it "
                    "keeps the originals; mount it at the same path, for the same user"
                )


@dataclass(frozen=True)
class Chunk:
    needs: WorkerRequirements
    function: Callable[[Any], Any]
    items: list[Any]


def work_on(chunk: bytes) -> bytes:
    """The items' results or the exception, and the seconds taken; pickled, as the chunk is.

    Prefect would walk through anything but bytes, and would store an exception's message.
    """
    started = time.monotonic()
    outcome: list[Any] | Exception
    try:
        outcome = _results(pickle.loads(chunk))
    except Exception as error:
        outcome = error
    return pickle.dumps((outcome, time.monotonic() - started))


def _results(chunk: Chunk) -> list[Any]:
    chunk.needs.check()
    # A process for each of Dask's threads, so that readers keep their limits of time and memory,
    # and a file that crashes one costs that file alone. It ends when the Dask worker does.
    if not hasattr(_thread, "workers"):
        _thread.workers = Workers(1)
    # With one process, the results come in the items' order.
    return [result for _, result in _thread.workers.map(chunk.function, chunk.items)]
