import random

import pytest

from sourcemark.ingest.read import read_bytes
from sourcemark.ingest.readers.text import xml

VALUES = ["7", "8", "a b", "", " x ", "12\n34", "&amp;lt;", "&#10;", "5%s", "~1~", "&quot;é"]


@pytest.mark.parametrize(
    "record",
    [
        '<r id="{}">\n <a>{}</a>\n <a n:unit="kg">{}</a>\n</r>',
        '<r a="{}" b="{}"/><other>{}</other>',
        "<r>Pay <b>{}</b>{}</r>",
    ],
)
def test_a_long_list_reads_as_its_records_do_one_by_one(monkeypatch, record):
    chance = random.Random(record)
    records = "".join(record.format(*chance.choices(VALUES, k=3)) for _ in range(400))
    data = f'<list xmlns:n="urn:n">{records}</list>'.encode()
    together = read_bytes(data, "a.xml")
    monkeypatch.setattr(xml, "_MANY", 10_000)
    assert together.pages
    assert together == read_bytes(data, "a.xml")
