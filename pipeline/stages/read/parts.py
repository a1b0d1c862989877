"""Cutting the files that hold several documents, and storing a reading for each part."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import orjson

from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import PageRange, part_name, spans
from sourcemark.domain.keys import digest, dumps
from sourcemark.extract.packets.cuts import VERSION
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ingest.workers import Lost
from sourcemark.ledger.records import Reading
from sourcemark.ledger.store import decisions
from sourcemark.ledger.store.files import documents, packets
from sourcemark.ledger.store.files.packets import Cuts
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.stages.read.worker import can_be_cut, cut_pages, unread

# Pages are wide, so they are fetched for this many files at a time.
_AT_ONCE = 50
# A file's title, author and language may be those of any one document in it.
_INHERITED = ("created", "modified", "published", "url")
_ON_PAGES = re.compile(r"pages? ([\d, -]+): ")


class ReadItem(NamedTuple):
    """A file, an attachment, or with `span` a part of either."""

    source: InputFile
    path: str
    reading_id: int
    reading: Reading
    span: PageRange | None = None


def with_parts(context: RunContext, items: Sequence[ReadItem]) -> Iterator[ReadItem]:
    """The items in order, with its parts in place of each that is cut. A person's cuts win."""
    if not (file_ids := {each.reading_id for each in items if can_be_cut(each.reading)}):
        yield from items
        return
    cuts = _cuts(context, file_ids)
    subjects = {
        at: packets.subject_of(each.source.case, each.reading.sha256)
        for at, each in enumerate(items)
        if each.reading_id in cuts and cuts[each.reading_id].pages > 1
    }
    wanted: dict[int, dict[str, PageRange]] = {}
    with context.ledger.reading() as db:
        decided = decisions.on(db, set(subjects.values()))
        for at, subject in subjects.items():
            found, key = cuts[items[at].reading_id], items[at].reading.key
            if starts := decided[subject][-1].value if subject in decided else found.evidence:
                wanted[at] = {digest(key, *each): each for each in spans(starts, found.pages)}
        known = documents.readings_by_key(db, {key for own in wanted.values() for key in own})
    for at, item in enumerate(items):
        if at not in wanted:
            failed = can_be_cut(item.reading) and item.reading_id not in cuts
            yield _unreadable(context, item) if failed else item
            continue
        if not wanted[at].keys() <= known.keys():
            known |= _store(context, item, wanted[at])
        for key, span in wanted[at].items():
            yield ReadItem(item.source, f"{item.path}/{part_name(span)}", *known[key], span)


def _cuts(context: RunContext, file_ids: set[int]) -> dict[int, Cuts]:
    """Each file's cuts. Only those that this version has not looked at are looked at."""
    with context.ledger.reading() as db:
        known = {n: c for n, c in packets.cuts_of(db, file_ids).items() if c.cutter == VERSION}
    for chunk in chunks(sorted(file_ids - known.keys()), _AT_ONCE):
        with context.ledger.reading() as db:
            stored = packets.stored_pages(db, chunk)
        # In a page's text these quotation marks are escaped, so this counts pages without parsing.
        several = [each for each in stored if each[1].count('"number":') > 1]
        found = {number: Cuts(VERSION, 1, {}) for number, _ in stored}
        for (number, _), result in context.mapper.map(cut_pages, several) if several else ():
            if result is None or isinstance(result, Lost):
                del found[number]  # so that the next run tries again
            else:
                found[number] = Cuts(VERSION, *result)
        with context.ledger.writing() as db:
            packets.note_cuts(db, found)
        known |= found
    return known


def _unreadable(context: RunContext, file: ReadItem) -> ReadItem:
    """Left whole, it might give one document's values as another's."""
    readings = unread("finding the documents in it failed", sha256=file.reading.sha256)
    with context.ledger.writing() as db:
        documents.add_readings(db, readings, context.ledger.originals)
        [stored] = documents.readings_by_key(db, [readings[0][0].key]).values()
    return ReadItem(file.source, file.path, *stored)


def _store(
    context: RunContext, file: ReadItem, wanted: Mapping[str, PageRange]
) -> dict[str, tuple[int, Reading]]:
    with context.ledger.reading() as db:
        pages = [page.to_json() for page in documents.get_pages(db, file.reading_id)]
    readings = [
        (_part(file.reading, key, span), dumps(pages[span[0] - 1 : span[1]]))
        for key, span in wanted.items()
    ]
    with context.ledger.writing() as db:
        documents.add_readings(db, readings, context.ledger.originals)
        stored = documents.readings_by_key(db, wanted)
        packets.note_parts(db, file.reading_id, {stored[key][0]: wanted[key] for key in wanted})
    return stored


def _part(file: Reading, key: str, span: PageRange) -> Reading:
    """The file's reading, less what it says of other pages."""
    metadata = {k: v for k, v in orjson.loads(file.metadata).items() if k in _INHERITED}
    warnings = [each for each in orjson.loads(file.warnings) if _bears_on(each, *span)]
    part = replace(file, key=key, metadata=dumps(metadata), warnings=dumps(warnings))
    if not warnings:
        part = replace(part, partial=False, retryable=False, category=None)
    return replace(part, attachments="[]")


def _bears_on(warning: str, first: int, last: int) -> bool:
    if not (named := _ON_PAGES.match(warning)):
        return True
    # A page that could not be read looks blank, and may be the first of the part after it.
    stretches = (list(map(int, each.split("-"))) for each in named[1].split(", "))
    return any(each[0] <= last and first - 1 <= each[-1] for each in stretches)
