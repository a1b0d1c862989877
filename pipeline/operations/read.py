"""What the readers and the normaliser find in one file, with nothing stored."""

from functools import partial
from pathlib import Path
from typing import Any

import orjson

from sourcemark.cases.content import content_of
from sourcemark.domain.documents import part_name, printable, spans
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.values import Mention
from sourcemark.extract.packets.cuts import find_cuts
from sourcemark.ingest.limits import MAX_FILE_BYTES, MIB
from sourcemark.ingest.sources.local import discover
from sourcemark.ingest.workers import Lost, Workers
from sourcemark.ledger.records import Reading
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.pipeline.options import absolute
from sourcemark.pipeline.stages.read.worker import can_be_cut, read_file, unread


def look(file: str, locale: str | None) -> dict[str, Any]:
    """The `read` command's JSON. Its `error` says why the file is unreadable, if it is."""
    [location] = absolute(file)
    if Path(location).is_dir():
        raise ConfigError(f"{file} is a folder; `read` takes one file")
    found = discover([location], locale=locale and check_locale(locale), warn=lambda _: None)
    if not found:
        raise ConfigError(f"{file} is a sidecar; read the file beside it")
    [source] = found
    problem = source.problem.reason if source.problem else None
    if not problem and Path(location).stat().st_size > MAX_FILE_BYTES:
        problem = f"it is larger than the limit of {MAX_FILE_BYTES // MIB} MiB"
    readings = unread(problem or "")
    if not problem:
        with Workers(1) as workers:
            [(_, result)] = workers.map(partial(read_file, None), [location])
        readings = (
            unread(f"reading it failed: {result.reason}") if isinstance(result, Lost) else result
        )
    by_key = {reading.key: (reading, pages) for reading, pages in readings}
    seen = _seen(by_key, readings[0][0].key, printable(Path(file).name), source.locale)
    seen["metadata"] |= {k: v for k in ("url", "published") if (v := getattr(source, k))}
    return seen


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
