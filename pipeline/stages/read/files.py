"""Reading the files that the ledger has not read, and listing the run's documents."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import orjson

from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import printable
from sourcemark.domain.keys import digest
from sourcemark.exports.text import counted
from sourcemark.ingest.limits import MAX_FILE_BYTES, MIB
from sourcemark.ingest.sources.downloads import Downloads, ending
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ingest.workers import Lost
from sourcemark.ledger.originals import sha256_of
from sourcemark.ledger.records import Reading
from sourcemark.ledger.store import jobs
from sourcemark.ledger.store.custody import arrivals, retention
from sourcemark.ledger.store.files import documents, kinds
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.stages.buffer import Buffer
from sourcemark.pipeline.stages.read import copies, remote
from sourcemark.pipeline.stages.read.parts import ReadItem, with_parts
from sourcemark.pipeline.stages.read.worker import read_file, reading_key, unopened, unread

# A file written this recently could change again without its times changing.
_SETTLING_SECONDS = 2

Readings = list[tuple[Reading, str]]


@contextmanager
def admitted(context: RunContext, sources: Sequence[InputFile]) -> Iterator[list[InputFile]]:
    """The sources but for those of barred cases. No case is erased until the block ends."""
    with context.ledger.delaying_erasure():
        with context.ledger.reading() as db:
            barred = retention.barred(db, {source.case for source in sources})
        allowed = [source for source in sources if source.case not in barred]
        if barred:
            # It names no case, since a warning can end up in a log.
            files = len(sources) - len(allowed)
            context.observer.warn(
                f"{counted(files, 'file')} of {counted(len(barred), 'erased case')} left out; "
                "remove what is erased from the input, "
                "or let a case in again with `sourcemark admit CASE`"
            )
        yield allowed


def read(context: RunContext, sources: Sequence[InputFile]) -> list[str]:
    """Make sure that each source has a stored reading, and give their keys."""
    kept = context.ledger.originals

    def store(batch: Sequence[Readings]) -> None:
        with context.ledger.writing() as db:
            documents.add_readings(db, [pair for readings in batch for pair in readings], kept)

    keys: list[str] = []
    unknown: dict[str, list[int]] = {}  # the places of the sources that have each unread key
    hashes: dict[str, str] = {}
    remote.keep_sidecars(context.ledger.workspace, sources)
    with Buffer(store) as buffer, Downloads(context.ledger.workspace) as downloads:
        for chunk in chunks(sources):
            named = list(_named(context, chunk, downloads))
            with context.ledger.reading() as db:
                known = documents.reading_ids(db, (key for key, _, _ in named))
            for key, sha256, failed in named:
                if key not in known and failed:
                    buffer.add(failed)
                elif key not in known:
                    unknown.setdefault(key, []).append(len(keys))
                    hashes[key] = sha256
                keys.append(key)

        done = len(keys) - sum(map(len, unknown.values()))
        context.observer.progress("read", done, len(keys))
        originals = kept if context.settings.storage.keep_originals else None
        while unknown:
            first = {key: sources[places[0]] for key, places in unknown.items()}
            errors = remote.on_disk(((first[key], hashes[key]) for key in first), downloads, kept)
            firsts = {downloads.to_open(source): key for key, source in first.items()}
            for location, result in context.mapper.map(partial(read_file, originals), firsts):
                key = firsts[location]
                downloads.discard(first[key])
                if error := errors.get(first[key].location):
                    result = unopened(error)
                elif isinstance(result, Lost):
                    result = unread(f"reading it failed: {result.reason}", sha256=hashes[key])
                buffer.add(result, sum(len(pages) for _, pages in result))
                reading, places = result[0][0], unknown.pop(key)
                if reading.sha256 != hashes[key] and places[1:]:
                    # It changed or vanished since it was hashed, so it cannot speak for its copies.
                    places, unknown[key] = places[:1], places[1:]
                for place in places:
                    keys[place] = reading.key
                done += len(places)
                context.observer.progress("read", done, len(keys))
    with context.ledger.reading() as db:
        kept.settle(documents.were_read(db, kept.waiting()))
    return keys


def _named(
    context: RunContext, sources: Sequence[InputFile], downloads: Downloads
) -> Iterator[tuple[str, str, Readings | None]]:
    """Each source's reading key and hash; and its reading, if it cannot even be hashed."""
    with context.ledger.reading() as db:
        known = documents.known_files(db, [printable(source.location) for source in sources])
    hashed: dict[str, tuple[str, str]] = {}
    arrived: dict[str, tuple[str, str]] = {}
    fetched = remote.hashes(sources, downloads, known, hashed)

    def hash_of(source: InputFile) -> str | None:
        if not source.remote:
            return _hash(source.location, known, hashed)
        if isinstance(found := fetched.get(source.location), OSError):
            raise found
        return found

    for source in sources:
        failed = None
        try:
            if problem := source.problem:
                failed = unread(problem.reason, problem.retryable, problem.category)
            elif sha256 := hash_of(source):
                if known.get(location := printable(source.location), ("", ""))[1] != sha256:
                    arrived[location] = source.case, sha256
                suffix = os.path.splitext(source.location)[1]  # noqa: PTH122 - ten times faster
                yield reading_key(sha256, ending(source) if source.remote else suffix), sha256, None
            else:
                limit = f"it is larger than the limit of {MAX_FILE_BYTES // MIB} MiB"
                failed = unread(limit, retryable=False)
        except OSError as error:
            failed = unopened(error)
        if failed:
            yield failed[0][0].key, "", failed
    if hashed or arrived:
        with context.ledger.writing() as db:
            arrivals.note(db, arrived)
            documents.note_files(db, hashed)


def _hash(
    location: str, known: Mapping[str, tuple[str, str]], hashed: dict[str, tuple[str, str]]
) -> str | None:
    info = os.stat(location)  # noqa: PTH116
    if info.st_size > MAX_FILE_BYTES:
        return None
    # With ctime, which no program can set back, an edit cannot pass for an unchanged file.
    stamp = f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{info.st_ino}"
    before, sha256 = known.get(printable(location), (None, ""))
    if stamp != before:
        settled = time.time() - info.st_ctime > _SETTLING_SECONDS
        sha256 = sha256_of(location)
        if settled:
            hashed[printable(location)] = stamp, sha256
    return sha256


def register(
    context: RunContext, sources: Sequence[InputFile], keys: Sequence[str], work_key: str
) -> list[tuple[int, int]]:
    """The (document, job) of every source and of its attachments and parts, in order."""
    pairs: list[tuple[int, int]] = []
    every: list[dict[str, Any]] = []
    for chunk in chunks(zip(sources, keys, strict=True)):
        with context.ledger.reading() as db:
            readings = documents.readings_by_key(db, {key for _, key in chunk})
        items = [
            ReadItem(source, path, *readings[inner])
            for source, key in chunk
            for path, inner in _items(source.path, key, readings)
        ]
        every += map(_document, with_parts(context, items))
    with context.ledger.reading() as db:
        copies.number(db, every)
    for rows in chunks(every):
        placed = [row | {"key": digest(row)} for row in rows]
        with context.ledger.writing() as db:
            given = kinds.given(db, (row["source_id"] for row in placed))
            wanted = [kinds.job_row(row, work_key, given.get(row["source_id"])) for row in placed]
            document_ids, job_ids = documents.add_documents(db, placed), jobs.add_jobs(db, wanted)
        pairs += (
            (document_ids[document["key"]], job_ids[job["key"]])
            for document, job in zip(placed, wanted, strict=True)
        )
    with context.ledger.writing() as db:
        arrivals.settle(db, {row["location"] for row in every})
    return pairs


def _items(
    path: str, key: str, readings: Mapping[str, tuple[int, Reading]]
) -> Iterator[tuple[str, str]]:
    reading = readings[key][1]
    attachments = orjson.loads(reading.attachments)
    # An archive is no document, unless something must be said of it.
    if not reading.container or reading.error or reading.partial or not attachments:
        yield path, key
    for name, inner in attachments:
        yield from _items(f"{path}/{name}", inner, readings)


def _document(item: ReadItem) -> dict[str, Any]:
    source, path, reading_id, reading, span = item
    source_id = digest(source.case, reading.sha256 or path, *span or ())[:20]
    metadata = orjson.loads(reading.metadata)
    return {
        "case": source.case,
        "path": path,
        "location": printable(source.location),
        "source_id": source_id,
        "copy": None,
        "reading_id": reading_id,
        "locale": source.locale,
        "url": source.url or metadata.get("url"),
        "published": source.published or metadata.get("published"),
    }
