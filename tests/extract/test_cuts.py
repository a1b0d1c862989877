"""Where packets are cut. In packets.txt a line is a page, and CUT marks each later document."""

from pathlib import Path

import pytest

from sourcemark.domain.documents import Page
from sourcemark.extract.packets.cuts import find_cuts

PROSE = "the goods remain the property of the seller until they have been paid for in full\n" * 9
PACKETS = dict(
    each.split("\n", 1)
    for each in Path(__file__).with_name("packets.txt").read_text("utf-8").split("=== ")[1:]
)


def text_of(line):
    return (
        line.removeprefix("CUT ").replace(" | ", "\n").replace("\\t", "\t").replace("PROSE", PROSE)
    )


@pytest.mark.parametrize("name", PACKETS)
def test_a_packet_is_cut_where_a_document_starts_and_nowhere_else(name):
    lines = list(enumerate(PACKETS[name].splitlines(), 1))
    cuts = find_cuts([Page(number, text_of(line)) for number, line in lines])
    assert list(cuts) == [number for number, line in lines if line.startswith("CUT ")], cuts
    assert all(cuts.values())
