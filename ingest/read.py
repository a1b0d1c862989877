"""Bytes to a `Document`: choose the reader, read what is inside in turn, and keep to the limits."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import chain

from sourcemark.domain.documents import Attachment, Document, Page
from sourcemark.ingest import limits
from sourcemark.ingest.formats import identify
from sourcemark.ingest.limits import MAX_FILE_BYTES
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.refusals import check_characters, check_totals, too_large
from sourcemark.ingest.workers import heartbeat

__all__ = ["MAX_FILE_BYTES", "VERSION", "read_bytes"]

# Raise it whenever any reader's output can change: files are then read again.
VERSION = "3"

_COMPRESSED = ("gzip", "bzip2", "xz")
# Each format's module in `readers/`, imported on first use.
READERS = {
    "pdf": "pdf.reader",
    "text": "text.plain",
    "zip": "archives.zip",
    "tar": "archives.tar",
    "7z": "archives.seven_zip",
    "p7m": "archives.signed",
    "msg": "mail.msg",
    "einvoice": "einvoice",
    **{name: f"bank.{name}" for name in ("mt940", "camt", "ofx")},
    **dict.fromkeys(_COMPRESSED, "archives.compressed"),
    **dict.fromkeys(("doc", "ppt"), "office.binary"),
    **dict.fromkeys(("png", "jpeg", "tiff", "gif", "bmp", "webp", "avif", "heic"), "ocr.image"),
    **{name: f"text.{name}" for name in ("markdown", "json", "xml", "html")},
    **{name: f"office.{name}" for name in ("docx", "odt", "rtf", "pptx")},
    **{name: f"sheets.{name}" for name in ("csv", "xlsx", "xlsb", "xls", "ods")},
    **dict.fromkeys(("eml", "mbox", "tnef"), "mail.eml"),
}

_BLANK = "it holds no text"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_VISIBLE = re.compile("[^\\s\0\u200b-\u200f\u2060\ufeff]")
# A picture set in a text with fewer pixels than this (500 by 160, say) is a logo or an icon.
_DECORATION_PIXELS = 80_000
# So is a larger one in which OCR finds no figure and no more words than this.
_LOGO_WORDS = 4


@dataclass
class _Allowance:
    """What the files inside one file have taken, at every depth together."""

    members: int = 0
    size: int = 0

    def spend(self, size: int) -> None:
        self.members += 1
        self.size += size
        check_totals(self.members, self.size)


def read_bytes(data: bytes, name: str) -> Document:
    """Read a file. Of `name`, only suffixes count. A bad file gives a document with `error`."""
    return _read(data, name, 0, _Allowance())


def files_in(data: bytes, name: str, depth: int = 0) -> Iterator[bytes]:
    """A file that has been read before, and then those inside it, unpacked only as needed."""
    yield data
    with suppress(Exception):  # its reading says what is wrong with it
        found = identify(data, _suffix(name))
        if READERS[found] != "ocr.image" and depth < limits.MAX_NESTING:
            reading = _output(found, data)
            for inner, content in chain(reading.members or (), reading.files, reading.pictures):
                if isinstance(content, bytes):
                    yield from files_in(content, inner or _unwrapped(name), depth + 1)


def _suffix(name: str) -> str:
    return name.rpartition(".")[2].lower() if "." in name else ""


def _output(format: str, data: bytes) -> ReaderOutput:
    reading: ReaderOutput = import_module(f"{__package__}.readers.{READERS[format]}").read(data)
    return reading


def _read(data: bytes, name: str, depth: int, allowance: _Allowance) -> Document:
    document = Document(hashlib.sha256(data).hexdigest(), len(data), None)
    category, scans = None, tuple[Page, ...]()
    try:
        if not data:
            raise Unreadable("it is empty")
        if len(data) > MAX_FILE_BYTES:
            raise too_large()
        document = replace(document, format=(found := identify(data, _suffix(name))))
        reading = _output(found, data)
        document = _with_content(document, reading)
        document = _with_files(document, reading, name, depth, allowance)
        return _unless_blank(document)
    except Unreadable as refusal:
        if document.format in _COMPRESSED and "MiB" in refusal.reason:
            allowance.size += MAX_FILE_BYTES  # it was unpacked that far to find out
        reason, retryable, category = refusal.reason, refusal.retryable, refusal.category
        pages = refusal.pages or document.pages
        if not retryable and any(page.scanned for page in pages):
            scans = tuple(page for page in pages if not _VISIBLE.search(page.text))
    except MemoryError:
        reason, retryable = "it ran out of memory", True
    except ImportError as error:
        reason, retryable = f"its reader is not installed ({error.name}); reinstall", True
    except RecursionError:
        reason, retryable = "its content is nested too deeply", False
    except Exception as error:
        # A parser's message may quote the document, and reasons reach logs, so only its kind goes.
        kind = f"not valid {document.format.upper()}" if document.format else "of no known format"
        reason, retryable = f"it is corrupt: {kind} ({type(error).__name__})", False
    refused = Document(document.sha256, document.size, document.format, metadata=document.metadata)
    refused = replace(refused, error=_clean(reason), retryable=retryable, category=category)
    return replace(refused, pages=scans, warnings=document.warnings)


def _with_content(document: Document, reading: ReaderOutput) -> Document:
    if len(reading.pages) > limits.MAX_PAGES:
        raise Unreadable(f"it has more than the limit of {limits.MAX_PAGES:,} pages")
    check_characters(sum(len(page.text) for page in reading.pages))
    return replace(
        document,
        pages=tuple(
            replace(page, text=_clean(page.text), sheet=page.sheet and _clean(page.sheet))
            for page in reading.pages
        ),
        metadata={
            _clean(key): _clean(value.strip())
            for key, value in reading.metadata.items()
            if value.strip()
        },
        warnings=tuple(map(_clean, reading.warnings)),
        partial=reading.partial,
        retryable=reading.retryable,
        container=reading.members is not None,
    )


def _with_files(
    document: Document, reading: ReaderOutput, outer: str, depth: int, allowance: _Allowance
) -> Document:
    attachments: list[Attachment] = []
    warnings = list(document.warnings)
    names = _Names()

    def take(name: str, data: bytes | Unreadable) -> Attachment:
        if depth >= limits.MAX_NESTING:
            raise Unreadable(f"files are nested deeper than the limit of {limits.MAX_NESTING}")
        heartbeat()
        allowance.spend(0 if isinstance(data, Unreadable) else len(data))
        name = names.unique(name or _unwrapped(outer))
        if isinstance(data, Unreadable):
            # With no bytes to name it by, it is named by where it is.
            place = hashlib.sha256(f"{document.sha256}/{name}".encode()).hexdigest()
            refused = Document(place, 0, None, error=data.reason, category=data.category)
            return Attachment(name, b"", refused)
        return Attachment(name, data, _read(data, name, depth + 1, allowance))

    try:
        for name, data in chain(reading.members or (), reading.files):
            attachments.append(take(name, data))
        for name, data in reading.pictures:
            if _is_decoration(data):
                warnings.append(f'the small picture "{name}" was taken for decoration, not read')
            elif _says_nothing((picture := take(name, data)).document):
                warnings.append(f'the picture "{name}" holds no text, or no more than a logo does')
            else:
                attachments.append(picture)
    except Unreadable as refusal:
        if document.container:
            raise
        warnings.append(f"not every file inside was read: {refusal.reason}")
        document = replace(document, partial=True, category=refusal.category)
    return replace(document, attachments=tuple(attachments), warnings=tuple(map(_clean, warnings)))


def _unwrapped(outer: str) -> str:
    """A name for the nameless file in a wrapper: `a.csv.gz` holds `content.csv`."""
    inner = re.search(r"\.[a-z][a-z0-9]{1,4}(?=\.\w+$)", outer.lower())
    return "content" + (inner[0] if inner else "")


def _unless_blank(document: Document) -> Document:
    if any(_VISIBLE.search(page.text) for page in document.pages):
        return document
    if document.partial and document.warnings:
        if not document.attachments:
            raise Unreadable(document.warnings[0], document.retryable, category=document.category)
        return replace(document, error=document.warnings[0])
    if not document.attachments:
        raise Unreadable("it holds no files" if document.container else _BLANK)
    return replace(document, pages=(), container=True)


def _is_decoration(picture: bytes) -> bool:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(picture)) as image:
            return image.width * image.height < _DECORATION_PIXELS
    except Exception:
        return b"<svg" in picture[:1024]


def _says_nothing(picture: Document) -> bool:
    if picture.error:
        return picture.error == _BLANK
    text = " ".join(page.text for page in picture.pages)
    return len(text.split()) <= _LOGO_WORDS and not any(map(str.isdigit, text))


class _Names:
    """Gives siblings names that are distinct, and that lead nowhere when joined to a path."""

    def __init__(self) -> None:
        self._taken: dict[str, int] = {}

    def unique(self, name: str) -> str:
        parts = re.split(r"[/\\]", re.sub(r"[\x00-\x1f\x7f]", " ", _clean(name)))
        name = "/".join(part.strip() for part in parts if part.strip(". ")) or "attachment"
        stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
        candidate = name
        while candidate in self._taken:
            self._taken[name] += 1
            candidate = f"{stem} ({self._taken[name]}){dot}{suffix}"
        self._taken[candidate] = 1
        return candidate


def _clean(text: str) -> str:
    """Replace what no database stores, one character for one, since boxes index the text."""
    if "\0" in text:  # padding, unless a space there would join two numbers
        text = re.sub(r"(?<!\d)\0|\0(?!\d)", " ", text)
    return text.replace("\0", "\ufffd") if text.isascii() else _UNSTORABLE.sub("\ufffd", text)
