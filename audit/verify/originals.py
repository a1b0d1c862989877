"""Reading the originals again, to check that each stored text comes from its file."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from sourcemark.audit.checks import AuditCheck, broken, unchecked, verified
from sourcemark.domain.chunks import packed
from sourcemark.domain.documents import Document, Page
from sourcemark.domain.keys import digest
from sourcemark.ledger.records import Record

NOT_KEPT = "the original is not there"
_OCR = "OCR reads it differently on this machine; compare the text with the picture"
_PART = re.compile(r"/pages? (\d{1,9})(?:-(\d{1,9}))?$")
# Files travel to a worker together, up to this many or this size.
_GROUP_FILES = 100
_GROUP_BYTES = 1_000_000

Read = Callable[[bytes, str], Document]
# Each item with its result from a process that may hang or crash; None for one that did.
GuardedMapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[tuple[Any, Any]]]


@dataclass(frozen=True)
class InstalledReader:
    version: str
    read: Read | None  # None if nothing is to be read
    mapper: GuardedMapper


class _Text(NamedTuple):
    """What must be the same on any machine. Boxes are left out, since they are floats."""

    whole: str
    typed: str  # the words that OCR did not read
    by_ocr: bool


class _Stored(NamedTuple):
    place: str
    sha256: str
    text: _Text
    pages: slice | None  # of its file, if it is a part
    settled: bool  # no passing fault, such as a missing library, bore on it


class _File(NamedTuple):
    path: str
    name: str
    size: int
    stored: list[_Stored]  # itself or its parts, and all that is attached


def _text(pages: Sequence[Page], form: str | None) -> _Text:
    words: list[str] = []
    for page in pages if form == "pdf" else ():  # only there do the two share a page
        edges = [0, *(edge for span in sorted(page.ocr) for edge in span), len(page.text)]
        words += (page.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
    whole = digest([(page.number, page.text) for page in pages])
    by_ocr = any(page.ocr or page.scanned for page in pages)
    return _Text(whole, digest(sorted(" ".join(words).split())), by_ocr)


class Rereading:
    """Gathers readings, and then reads each outermost file once for all that came from it."""

    def __init__(self, reader: InstalledReader) -> None:
        self._reader = reader
        self.unchecked: Counter[str] = Counter()  # by reason
        self._stored: dict[str, _Stored] = {}  # by the reading's key, as are the next three
        self._names: dict[str, str] = {}
        self._files: dict[str, tuple[str, str, int]] = {}
        self._inner: dict[str, list[tuple[str, str]]] = {}
        self._cut: dict[str, str] = {}  # the name of each file that has parts, by its hash

    def add(self, reading: Record, pages: str, path: str | None, file: str | None) -> None:
        """`path` is that of a document of it, and `file` is its original, if that is intact."""
        key, sha256 = reading["key"], reading["sha256"]
        own = [Page.from_json(each | {"boxes": ()}) for each in orjson.loads(pages)]
        why = None if file else NOT_KEPT
        if reading["reader"] != self._reader.version:
            why = f"reader {reading['reader']} read it, and {self._reader.version} is installed"
        if not self._reader.read:
            why = "--no-reread was given"
        if why or not file:
            self.unchecked.update([str(why)] * bool(own))
            return
        part = _PART.search(path or "") if reading["format"] in ("pdf", "tiff") else None
        if path:
            self._names[key] = path[: part.start()] if part else path
        if part:
            self._cut[sha256] = self._names[key]
        if own:
            span = slice(int(part[1]) - 1, int(part[2] or part[1])) if part else None
            text, settled = _text(own, reading["format"]), not reading["retryable"]
            self._stored[key] = _Stored(path or "", sha256, text, span, settled)
        if attachments := orjson.loads(reading["attachments"]):
            self._inner[key] = [(str(name), str(inner)) for name, inner in attachments]
        self._files[key] = file, sha256, int(reading["size"])

    def _name(self, inside: Sequence[tuple[str, str]]) -> str | None:
        """An archive or a file that was cut is no document, so it is named by those in it."""
        for within, inner in inside:
            file = self._files.get(inner)
            name = self._names.get(inner) or (self._cut.get(file[1]) if file else None)
            if name and name.endswith(within):
                return name.removesuffix(within)
        return None

    def _within(self, key: str) -> list[tuple[str, str]]:
        """The reading and all in it, each with its path from there."""
        found, seen = [("", key)], {key}
        for path, outer in found:
            found += [(f"{path}/{n}", k) for n, k in self._inner.get(outer, ()) if k not in seen]
            seen.update(inner for _, inner in self._inner.get(outer, ()))
        return found

    def _groups(self) -> Iterator[list[_File]]:
        attached = {inner for each in self._inner.values() for _, inner in each}
        files: dict[tuple[str, str], _File] = {}
        for key in (key for key in self._files if key not in attached):
            path, sha256, size = self._files[key]
            if name := self._name(inside := self._within(key)):
                alike = sha256, name.rpartition("/")[2].partition(".")[2]
                own = files.setdefault(alike, _File(path, name, size, [])).stored
                for within, inner in inside:
                    if stored := self._stored.pop(inner, None):
                        own.append(stored._replace(place=stored.place or name + within))
        self.unchecked.update("no document is of it" for _ in self._stored)
        yield from packed(files.values(), _GROUP_FILES, lambda file: file.size, _GROUP_BYTES)

    def checks(self) -> Iterator[AuditCheck]:
        compare, mapper = partial(_compare, self._reader.read), self._reader.mapper
        singly: list[list[_File]] = []
        for groups in (self._groups(), singly):
            for group, found in mapper(compare, groups):
                if found is None and len(group) > 1:
                    singly += ([file] for file in group)
                elif found is None:
                    found = [_unchecked(s, "reading it hung or crashed") for s in group[0].stored]
                for check in found or ():
                    self.unchecked.update([check.detail] * (check.status == "unchecked"))
                    yield check


def _compare(read: Read | None, group: list[_File]) -> list[AuditCheck]:
    assert read is not None
    found: list[AuditCheck] = []
    for file in group:
        every = [read(Path(file.path).read_bytes(), file.name.rpartition("/")[2])]
        by_hash = defaultdict(list)
        for document in every:
            every += (attachment.document for attachment in document.attachments)
            by_hash[document.sha256].append(document)
        found += (_check(stored, by_hash[stored.sha256], every) for stored in file.stored)
    return found


def _check(stored: _Stored, same: list[Document], every: list[Document]) -> AuditCheck:
    texts = [_text(each.pages[stored.pages or slice(None)], each.format) for each in same]
    if any(text.whole == stored.text.whole for text in texts):
        return verified("reread", stored.place, "its file gives this text again")
    if any(each.retryable for each in same or every):
        return _unchecked(stored, "this machine cannot read all of it")
    if not stored.settled and not any(each.format not in ("pdf", "tiff") for each in same):
        return _unchecked(stored, "the run could not read all of it")
    # The file itself must call for OCR, or a forger would only have to claim that it did.
    for document, text in zip(same, texts, strict=True):
        pictured = text.by_ocr or (stored.text.by_ocr and document.format == "pdf")
        if pictured and text.typed == stored.text.typed:
            return _unchecked(stored, _OCR)
    if same:
        return broken("reread", stored.place, "the stored text is not what its original gives")
    if stored.text.by_ocr and any("holds no text" in w for each in every for w in each.warnings):
        return _unchecked(stored, _OCR)
    return broken("reread", stored.place, "it is not in the file that it is said to come from")


def _unchecked(stored: _Stored, why: str) -> AuditCheck:
    return unchecked("reread", stored.place, why)
