"""Plain text, as it was typed."""

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.encoding import decode


def read(data: bytes) -> ReaderOutput:
    sheets = decode(data).rstrip("\f\n").split("\f")
    return ReaderOutput([Page(number, text) for number, text in enumerate(sheets, 1)])
