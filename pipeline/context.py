"""What a run's steps work with: the ledger, the settings, workers, and someone to tell."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

from sourcemark.ingest.workers import Lost
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")


class Mapper(Protocol):
    """Does pure work elsewhere: in this machine's processes, or on a cluster."""

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Lost]]: ...


class Observer:
    """Hears how a run is going. It is never told a document's text."""

    def progress(self, stage: str, done: int, total: int) -> None:
        """`stage` is "read" or "extract"."""

    def note(self, message: str) -> None:
        """Why the run is waiting."""

    def warn(self, message: str) -> None:
        """Something that the user may want to change."""


@dataclass(frozen=True)
class RunContext:
    ledger: Ledger
    settings: Settings
    mapper: Mapper
    observer: Observer


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
