"""Plain text and Markdown, as they were typed."""

import codecs

import chardet

from sourcemark.ingest.document import Page
from sourcemark.ingest.readers import Reading, Unreadable

# Windows-1252 is the only Latin code page guessed: in a short file its neighbours fit as well,
# and would turn £ into Ł.
_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_EASTERN = ("cp1251", "cp1253", "cp932", "gb18030", "big5", "cp949")


def read(data: bytes) -> Reading:
    sheets = decode(data).rstrip("\f\n").split("\f")
    return Reading(tuple(Page(number, text) for number, text in enumerate(sheets, 1)))


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of a file, with each line ended by a line feed."""
    encoding = _stated(declared) or _guessed(data, _WESTERN if declared else _WESTERN + _EASTERN)
    if encoding is None and not declared:
        raise Unreadable("its format is unknown")
    text = data.decode(encoding or "utf-8", "replace").lstrip("\ufeff").rstrip("\0\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _stated(declared: str | None) -> str | None:
    """The encoding that a mail or page declares, unless it is one that programs declare blindly."""
    try:
        "".encode(name := codecs.lookup(declared or "ascii").name)
    except (LookupError, ValueError):
        return None
    return None if name in (*_WESTERN, "iso8859-1") else name


def _guessed(data: bytes, among: tuple[str, ...]) -> str | None:
    # To chardet one stray NUL, or a DOS end-of-file mark, makes a file binary.
    if b"\0" not in data[:4] and not data.startswith((codecs.BOM_LE, codecs.BOM_BE)):
        data = data.rstrip(b"\0\x1a").replace(b"\0", b" ", 3 + len(data) // 100)
    return chardet.detect(data, include_encodings=among, max_bytes=len(data) + 1)["encoding"]
