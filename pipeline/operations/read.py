"""What the readers and the normaliser find in files, with nothing stored."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import part_name, spans
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import is_url, public
from sourcemark.domain.values import Mention
from sourcemark.extract.packets.cuts import find_cuts
from sourcemark.ingest.limits import MAX_FILE_BYTES, MIB
from sourcemark.ingest.sources.discover import discover
from sourcemark.ingest.sources.downloads import Downloads
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ingest.workers import Workers
from sourcemark.ledger.records import Reading
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.options import absolute
from sourcemark.pipeline.stages.read.worker import can_be_cut, read_file, unread

_AT_ONCE = 100  # files whose text is held


def read(file: str, locale: str | None) -> dict[str, Any]:
    """The `read` command's JSON. Its `error` says why the file is unreadable, if it is."""
    [location] = absolute(file)
    folder = ConfigError(f"{public(file)} is a folder; `read` takes one file")
    if not is_url(location) and Path(location).is_dir():
        raise folder
    found = discover([location], locale=locale and check_locale(locale), warn=lambda _: None)
    if not found:
        raise ConfigError(f"{public(file)} is empty or a sidecar; read the file beside it")
    if found[0].location != public(location):
        raise folder
    [(_, seen)] = read_files(found, workers=1)
    return seen


def read_files(
    sources: Sequence[InputFile], *, workers: int
) -> Iterator[tuple[InputFile, dict[str, Any]]]:
    """Each source, in order, with what `read` gives for it."""
    with Workers(workers) as pool, Downloads() as downloads:
        for chunk in chunks(sources, _AT_ONCE):
            faults = {each.location: _fault(each) for each in chunk}
            for each, error in downloads.fetch(e for e in chunk if not faults[e.location]):
                if error:
                    faults[each.location] = f"it cannot be opened: {error.strerror}"
            files = {
                each.location: (downloads.to_open(each), each.path.split("/")[-1], each.locale)
                for each in chunk
            }
            results = dict(pool.map(_read_in_worker, (files[at] for at in files if not faults[at])))
            for source in chunk:
                downloads.discard(source)
                seen = results.get(file := files[source.location])
                if not isinstance(seen, dict):
                    why = f"reading it failed: {seen.reason}" if seen else faults[source.location]
                    seen = _shown(unread(why or ""), *file[1:])
                seen["metadata"] |= {
                    k: v for k in ("url", "published") if (v := getattr(source, k))
                }
                yield source, seen


def _fault(source: InputFile) -> str | None:
    if source.problem:
        return source.problem.reason
    with suppress(OSError):  # which the reader reports
        size = source.remote.size if source.remote else Path(source.location).stat().st_size
        if size > MAX_FILE_BYTES:
            return f"it is larger than the limit of {MAX_FILE_BYTES // MIB} MiB"
    return None


def _read_in_worker(file: tuple[str, str, str | None]) -> dict[str, Any]:
    return _shown(read_file(None, file[0]), *file[1:])


def _shown(readings: list[tuple[Reading, str]], name: str, locale: str | None) -> dict[str, Any]:
    by_key = {reading.key: (reading, pages) for reading, pages in readings}
    return _seen(by_key, readings[0][0].key, name, locale)


def _seen(
    readings: dict[str, tuple[Reading, str]], key: str, name: str, locale: str | None
) -> dict[str, Any]:
    reading, pages = readings[key]
    content = content_of(reading, pages, locale)
    cuts = find_cuts(content.pages) if can_be_cut(reading) else {}
    parts = spans(cuts, len(content.pages)) if cuts else []
    # Each part settles its own locale and currency.
    each_part = [content_of(reading, content.pages[a - 1 : b], locale) for a, b in parts]
    about = {"name": name, "format": reading.format, "sha256": reading.sha256}
    about_more = {"size": reading.size, "reader": reading.reader}
    return {
        "metadata": content.metadata | about | about_more,
        "pages": [
            {"number": page.number, "text": page.text, "ocr": bool(page.ocr)}
            | ({"sheet": page.sheet} if page.sheet else {})
            for page in content.pages
        ],
        "mentions": [
            _mention(mention, page.number, page.text)
            for part in each_part or [content]
            for page in part.pages
            for mention in part.mentions(page.number)
            if mention.kind != "number"
        ],
        "parts": [
            {"name": part_name(span), "pages": list(span), "evidence": cuts.get(span[0], [])}
            for span in parts
        ],
        "warnings": [*filter(None, [reading.error]), *content.warnings],
        "error": reading.error,
        "partial": reading.partial,
        "attachments": [
            _seen(readings, inner, inner_name, locale)
            for inner_name, inner in orjson.loads(reading.attachments)
        ],
    }


def _mention(mention: Mention, page: int, text: str) -> dict[str, Any]:
    return {
        "kind": mention.kind,
        "page": page,
        "start": mention.start,
        "end": mention.end,
        "text": text[mention.start : mention.end],
        "value": mention.value and mention.value.to_json(),
        "candidates": [each.to_json() for each in mention.candidates],
        "basis": mention.basis,
        "note": mention.doubt or mention.note,
    }
