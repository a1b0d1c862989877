"""What a worker does with a file: make the readings that the ledger stores."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import orjson

from sourcemark.domain.documents import SUMMARY_PAGE, Document, Page
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.requests import Category
from sourcemark.extract.packets.cuts import find_cuts
from sourcemark.ingest.read import MAX_FILE_BYTES, VERSION, read_bytes
from sourcemark.ledger.originals import Originals
from sourcemark.ledger.records import Reading


def read_file(originals: Originals | None, location: str) -> list[tuple[Reading, str]]:
    """The file's reading and then its attachments', as the ledger stores them."""
    path = Path(location)
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1)
    except OSError as error:
        return unopened(error)
    document = read_bytes(data, path.name)
    if originals:
        _keep(originals, document, data)
    return stored_readings(document, reading_key(hashlib.sha256(data).hexdigest(), path.suffix))


def can_be_cut(reading: Reading) -> bool:
    """What a scanner makes. A PDF that carries its own e-invoice is one document."""
    scanned = reading.format in ("pdf", "tiff") and not (reading.error or reading.container)
    return scanned and f'"{SUMMARY_PAGE}":' not in reading.metadata


def cut_pages(stored: tuple[int, str]) -> tuple[int, dict[int, list[str]]] | None:
    """For a reading's id and pages: how many there are, and the evidence for each cut."""
    pages = [Page.from_json(each) for each in orjson.loads(stored[1])]
    try:
        return len(pages), find_cuts(pages)
    except Exception:  # one odd file must not end the night for the rest
        return None


def unread(
    reason: str, retryable: bool = True, category: Category | None = None, *, sha256: str = ""
) -> list[tuple[Reading, str]]:
    """The reading of a file that no reader got through."""
    document = Document(sha256, 0, None, error=reason, retryable=retryable, category=category)
    return stored_readings(document, digest("unread", sha256, reason))


def unopened(error: OSError) -> list[tuple[Reading, str]]:
    reason = f"it cannot be opened: {error.strerror}"
    return unread(reason, category="permission" if isinstance(error, PermissionError) else None)


def _keep(originals: Originals, document: Document, data: bytes) -> None:
    if data:
        originals.keep(document.sha256, data)
    for attachment in document.attachments:
        _keep(originals, attachment.document, attachment.data)


def reading_key(sha256: str, suffix: str) -> str:
    return digest("reading", sha256, suffix.lower(), VERSION)


def stored_readings(document: Document, key: str) -> list[tuple[Reading, str]]:
    """The document and then its attachments, each with its pages as JSON."""
    readings = list(_flatten(document, key))
    if any(reading.retryable for reading, _ in readings):
        # Stored under another key, so that the next run finds no reading and tries again.
        outcome = [(each.error, each.warnings, pages) for each, pages in readings]
        return list(_flatten(document, digest(key, outcome)))
    return readings


def _flatten(document: Document, key: str) -> Iterator[tuple[Reading, str]]:
    inner = [(each.name, digest(key, each.name)) for each in document.attachments]
    usual: Category = "transient" if document.retryable else "validation"
    reading = Reading(
        key=key,
        sha256=document.sha256,
        size=document.size,
        reader=VERSION,
        format=document.format,
        metadata=dumps(document.metadata),
        warnings=dumps(document.warnings),
        partial=document.partial,
        error=document.error,
        retryable=document.retryable,
        container=document.container,
        attachments=dumps(inner),
        category=(document.category or usual) if document.error or document.partial else None,
    )
    yield reading, dumps([page.to_json() for page in document.pages])
    for attachment, (_, inner_key) in zip(document.attachments, inner, strict=True):
        yield from _flatten(attachment.document, inner_key)
