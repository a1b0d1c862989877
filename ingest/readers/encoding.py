"""Bytes to text, in whichever encoding they were saved."""

import re

import chardet
from chardet.registry import lookup_encoding

from sourcemark.ingest.readers import Unreadable

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_USUAL = (*_UNICODE, "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "big5", "cp949")
# How much better these must fit than Windows-1252, or a short file's £ turns into Ł and € into Ђ.
_ODDS: dict[str | None, float] = {"Windows-1250": 1.5, "Windows-1251": 4}


def decode(data: bytes, declared: str = "") -> str:
    """The text, with each line ended by a line feed. A mail or a page may declare a code page."""
    named = lookup_encoding(declared)
    among = (*_UNICODE, named) if named and named not in (*_UNICODE, "iso8859-1") else _USUAL
    # To chardet, "BMW" opens a bitmap and "OTTO" a font, so it is not shown the first letters.
    sample = re.sub(rb"\A\w\w", b"  ", data)
    if data.count(0) == 1:  # a terminator, for which a short text would be taken for UTF-16
        sample = sample.replace(b"\0", b" ")
    fits = chardet.detect_all(
        sample, ignore_threshold=True, include_encodings=among, max_bytes=len(data) + 1
    )
    best = max(fits, key=lambda fit: fit["confidence"] / _ODDS.get(fit["encoding"], 1))
    if (encoding := best["encoding"]) is None:
        raise Unreadable("its format is unknown: it is neither text nor a document")
    return data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")
