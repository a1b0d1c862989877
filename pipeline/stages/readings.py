"""A document as the readings that the ledger stores. Workers do this, so it is pure."""

from collections.abc import Iterator

from sourcemark.domain.documents import Document
from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.requests import Category
from sourcemark.ingest.read import VERSION
from sourcemark.ledger.records import Reading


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
