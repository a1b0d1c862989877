"""Results that take seconds on a large run: built off the request's path, and kept a while."""

import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")

# A run in progress changes all the time. Rebuilding may take no more than this share of it.
_BUSY_SHARE = 0.2


class NotReady(Exception):
    """There is nothing to show yet. Ask again in a moment."""


@dataclass
class _Slot(Generic[T]):
    built: T | None = None
    stamp: Hashable = None
    building: "Future[None] | None" = None
    rest_until: float = 0


class ResultCache(Generic[T]):
    """Keeps the last `size` results that were asked for."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()
        self._lock = threading.Lock()
        self._builder = ThreadPoolExecutor(1)

    def get(
        self, key: Hashable, stamp: Hashable, build: Callable[[], T], *, wait: bool
    ) -> tuple[T, bool]:
        """The result, and whether it is of this `stamp`.

        Unless told to `wait`, this gives an older result while the new one is built, or raises
        `NotReady` if there is none.
        """
        with self._lock:
            slot = self._slots.setdefault(key, _Slot())
            self._slots.move_to_end(key)
            while len(self._slots) > self._size:
                self._slots.popitem(last=False)
            if slot.building and slot.building.done():
                ended, slot.building = slot.building, None
                ended.result()  # raises whatever the build did
            due = slot.stamp != stamp and not slot.building and time.monotonic() > slot.rest_until
            if due and not wait:
                slot.building = self._builder.submit(self._fill, slot, stamp, build)
        if wait and slot.stamp != stamp:
            self._fill(slot, stamp, build)
        with self._lock:
            if slot.built is None:
                raise NotReady
            return slot.built, slot.stamp == stamp

    def _fill(self, slot: _Slot[T], stamp: Hashable, build: Callable[[], T]) -> None:
        started = time.monotonic()
        built = build()
        with self._lock:
            slot.built, slot.stamp = built, stamp
            slot.rest_until = started + (time.monotonic() - started) / _BUSY_SHARE

    def clear(self) -> None:
        with self._lock:
            self._slots.clear()

    def close(self) -> None:
        self._builder.shutdown(cancel_futures=True)
