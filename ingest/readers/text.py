"""Plain text and Markdown, as they were typed."""

import re

from charset_normalizer import from_bytes

from sourcemark.ingest.document import Page
from sourcemark.ingest.readers import Reading, Unreadable

_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")


def read(data: bytes) -> Reading:
    sheets = decode(data).rstrip("\f\n").split("\f")
    return Reading(tuple(Page(number, text) for number, text in enumerate(sheets, 1)))


def decode(data: bytes) -> str:
    """The text of a file, with each line ended by a line feed."""
    match = from_bytes(data).best()
    text = str(match).lstrip("\ufeff").rstrip("\0\x1a")
    if match is None or len(_CONTROL.findall(text, 0, 8192)) > 2 + min(len(text), 8192) // 50:
        raise Unreadable("its format is unknown")
    return text.replace("\r\n", "\n").replace("\r", "\n")
