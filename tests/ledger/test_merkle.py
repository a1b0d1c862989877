"""The tree over the chain, against RFC 9162's definition."""

import pytest

from sourcemark.ledger.chain.merkle import Frontier, leaf
from support.forging import root_of

ENTRIES = [f"{number:064x}" for number in range(40)]


def test_any_stretch_may_stand_as_its_subtrees():
    for size in range(1, len(ENTRIES)):
        root = root_of([{"seq": n, "entry": each} for n, each in enumerate(ENTRIES[:size], 1)])
        for cut in range(size):
            before = Frontier(map(leaf, ENTRIES[:cut]))
            after = Frontier(map(leaf, ENTRIES[cut:size]), start=cut)
            assert Frontier(before.subtrees + after.subtrees).root() == root
            assert len(after.subtrees) <= 2 * size.bit_length()


def test_a_subtree_out_of_its_place_is_refused():
    pair = Frontier(map(leaf, ENTRIES[:2])).subtrees
    with pytest.raises(ValueError, match="no such subtree"):
        Frontier([leaf(ENTRIES[2]), *pair])
