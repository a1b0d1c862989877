"""The part of the chain's tree that a bundle carries.

Its own events are there as entries, and all between them as the fewest subtrees. That is every
inclusion proof at once. Where a subtree ends, it is also the consistency proof for that head.
"""

from bisect import bisect_left
from collections.abc import Collection, Container, Iterator
from typing import Any

from sourcemark.audit.bundle import format
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger import chain
from sourcemark.ledger.chain.merkle import Frontier, leaf
from sourcemark.ledger.database import Db

# Each earlier head costs up to 3 kB, so a case's bundle cannot answer to every night's.
_RECENT_HEADS = 4


class Tampered(Exception):
    """The ledger is not as it was sealed, so a bundle must not vouch for it."""


def _events(db: Db) -> Iterator[tuple[Any, str]]:
    """Each with its entry. A tree would hide a break in the chain from the auditor."""
    previous = chain.GENESIS
    for seq, event in enumerate(chain.stream(db), 1):
        entry = chain.entry_of(event)
        if event.seq != seq or event.hash != (previous := chain.event_hash(previous, entry)):
            raise Tampered(f"event {seq} of the chain was changed or removed")
        yield event, entry


def places_of(db: Db, heads: Collection[str]) -> tuple[set[int], int]:
    """Those heads' events; and how many events must be whole, for a head that is no tree's root."""
    wanted, tree, places, whole = set(heads), Frontier(), set(), 0
    for event, entry in _events(db) if wanted else ():
        tree.add(leaf(entry))
        if found := wanted & {tree.root(), event.hash}:
            places.add(event.seq)
            whole = event.seq if event.hash in found else whole
            if not (wanted := wanted - found):
                break
    if wanted:
        raise ConfigError(f"this workspace's chain never had the head {min(wanted)}")
    return places, whole


def usual_places(db: Db, own: Collection[int], last: int) -> set[int]:
    """The heads that an auditor may hold: of the runs that sealed `own`, and the latest few."""
    ends = chain.numbers(db, "revisions")
    sealing = {ends[at] for seq in own if (at := bisect_left(ends, seq)) < len(ends)}
    others = chain.numbers(db, "bundles", "erasures")
    return {*sealing, *ends[-_RECENT_HEADS:], *others[-_RECENT_HEADS:], last - 1, last}


def lines(
    db: Db, tree: Frontier, last: int, shown: Container[int], heads: Container[int], whole: int
) -> Iterator[bytes]:
    """`chain.jsonl`, to event `last`. `tree` gains all that is written."""
    hidden = Frontier()
    for event, entry in _events(db):
        seq = event.seq
        if not (is_shown := seq <= whole or seq in shown or seq == last):
            hidden.add(leaf(entry))
        if is_shown or seq in heads:
            for subtree in hidden.subtrees:
                yield format.subtree_line(tree.end + 1, subtree)
                tree.add(subtree)
            hidden = Frontier(start=seq)
        if is_shown:
            yield format.event_line(seq, entry)
            tree.add(leaf(entry))
        if seq == last:
            return
