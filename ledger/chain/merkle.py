"""The Merkle tree over the chain's entries, as RFC 9162 defines it. Its root is the head. Pure."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple


class Subtree(NamedTuple):
    """A power of two of events, which start at a multiple of that number."""

    events: int
    hash: bytes


def leaf(entry: str) -> Subtree:
    return Subtree(1, hashlib.sha256(b"\0" + bytes.fromhex(entry)).digest())


def _node(left: bytes, right: bytes) -> bytes:
    return hashlib.sha256(b"\1" + left + right).digest()


class Frontier:
    """The fewest subtrees that cover the events after `start`. From 0, they give the root."""

    def __init__(self, subtrees: Iterable[Subtree] = (), *, start: int = 0) -> None:
        self.end = start
        self.subtrees: list[Subtree] = []
        for each in subtrees:
            self.add(each)

    def add(self, subtree: Subtree) -> None:
        events, hashed = subtree
        if events < 1 or events & (events - 1) or self.end % events or len(hashed) != 32:
            raise ValueError("no such subtree can come next")
        self.end += events
        while self.subtrees and self.subtrees[-1].events == events and not self.end % (2 * events):
            events, hashed = 2 * events, _node(self.subtrees.pop().hash, hashed)
        self.subtrees.append(Subtree(events, hashed))

    def root(self) -> str:
        hashed = self.subtrees[-1].hash if self.subtrees else hashlib.sha256().digest()
        for left in self.subtrees[-2::-1]:
            hashed = _node(left.hash, hashed)
        return hashed.hex()
