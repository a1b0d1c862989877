"""ISO 20022 reports, statements and notifications: camt.052, camt.053 and camt.054."""

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.bank.statements import read_tree
from sourcemark.ingest.readers.text import xml


def read(data: bytes) -> ReaderOutput:
    return read_tree("CAMT", xml.root_of(data))
