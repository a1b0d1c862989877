"""A stored reading as the proof sees it. Importing this loads no database library."""

import orjson

from sourcemark.domain.documents import Page
from sourcemark.extract.content import Content
from sourcemark.ledger.records import Reading


def content_of(reading: Reading, pages: str | tuple[Page, ...], locale: str | None) -> Content:
    """What the proof works on, from a reading and its pages, parsed or as JSON."""
    if isinstance(pages, str):
        pages = tuple(map(Page.from_json, orjson.loads(pages)))
    return Content(
        pages,
        orjson.loads(reading.metadata),
        locale,
        partial=reading.partial,
        warnings=tuple(orjson.loads(reading.warnings)),
    )
