"""Gathering results into commits: few enough to be fast, and small enough to lose little."""

import time
from collections.abc import Callable, Sequence
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_ITEMS = 1000
_CHARACTERS = 16_000_000
_SECONDS = 5


class Buffer(Generic[T]):
    def __init__(self, commit: Callable[[Sequence[T]], None]) -> None:
        self._commit = commit
        self._items: list[T] = []
        self._size = 0
        self._since = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._flush()

    def add(self, item: T, size: int = 0) -> None:
        self._items.append(item)
        self._size += size
        full = len(self._items) >= _ITEMS or self._size >= _CHARACTERS
        if full or time.monotonic() - self._since >= _SECONDS:
            self._flush()

    def _flush(self) -> None:
        items, self._items, self._size = self._items, [], 0
        if items:
            self._commit(items)
        self._since = time.monotonic()
