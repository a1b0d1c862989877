"""A long stream, a few items at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

# Well under what either database allows as one statement's parameters.
CHUNK = 2000


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    source = iter(items)
    while chunk := list(islice(source, size)):
        yield chunk


def packed(
    items: Iterable[T], most: int, size_of: Callable[[T], int], full: int
) -> Iterator[list[T]]:
    """As `chunks`, but a chunk also ends once its items' sizes add up to `full`."""
    chunk, size = list[T](), 0
    for item in items:
        chunk.append(item)
        size += size_of(item)
        if len(chunk) >= most or size >= full:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
