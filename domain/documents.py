"""What reading a file gives: content and, apart from it, metadata."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sourcemark.domain.requests import Category

# Parts the cells of a table row. No mention crosses it, and an empty cell leaves two in a row.
CELL = "\t"
# The metadata key for the number of the page that sets out an e-invoice or a bank file. Any pages
# before that one are a PDF's own, and those after it hold the file's tags.
SUMMARY_PAGE = "summary_page"
# Ends a summary's label where the file states only the parts of the amount.
ADDED_UP = " (added up)"


class Box(NamedTuple):
    """Where `text[start:end]` is, in fractions of the displayed page from its top left."""

    start: int
    end: int
    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Page:
    """A page, a sheet, or the whole of a format that has no pages."""

    number: int
    text: str
    boxes: tuple[Box, ...] = ()
    ocr: tuple[tuple[int, int], ...] = ()  # the spans of `text` that OCR read
    sheet: str | None = None  # set when lines are rows, and cells are columns from A
    rows: tuple[int, ...] = ()  # each line's row number in its sheet; 0 for a line that is none
    scanned: bool = False  # it is a picture, which may show more than its text holds

    def read_by_ocr(self, start: int, end: int) -> bool:
        return any(low < end and start < high for low, high in self.ocr)

    def to_json(self) -> dict[str, Any]:
        return {
            "number": self.number,
            "text": self.text,
            "boxes": [tuple(box) for box in self.boxes],
            "ocr": self.ocr,
            "sheet": self.sheet,
            "rows": self.rows,
            **({"scanned": True} if self.scanned else {}),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Page":
        return cls(
            number=stored["number"],
            text=stored["text"],
            boxes=tuple(map(Box._make, stored["boxes"])),
            ocr=tuple((low, high) for low, high in stored["ocr"]),
            sheet=stored["sheet"],
            rows=tuple(stored["rows"]),
            scanned=stored.get("scanned", False),
        )


@dataclass(frozen=True, slots=True)
class Document:
    """One readable item. It depends on the bytes and the name's suffix, never on the path."""

    sha256: str
    size: int
    format: str | None  # "pdf", "docx", …; None when unknown
    pages: tuple[Page, ...] = ()
    # What the file says of itself: title, author, created, modified, published, url, language,
    # and a mail's subject, from, to, cc and date. Dates are ISO 8601.
    metadata: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    partial: bool = False  # something that a person would see could not be read
    error: str | None = None  # why it is unreadable
    retryable: bool = False  # the fault is the machine's (no OCR, say), so read it again next run
    category: Category | None = None  # of its fault, where `retryable` does not say
    container: bool = False  # an archive: only its members are documents
    attachments: tuple["Attachment", ...] = ()


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file inside another. Its name is unique among its siblings."""

    name: str
    data: bytes = field(repr=False)
    document: Document


PageRange = tuple[int, int]  # the first and the last page of a part cut from a file


def spans(starts: Iterable[int], pages: int) -> list[PageRange]:
    """The parts of a file that is cut before these pages. Every page is in one."""
    firsts = [1, *sorted(page for page in starts if page <= pages)]
    return [(first, end - 1) for first, end in zip(firsts, [*firsts[1:], pages + 1], strict=True)]


def part_name(span: PageRange) -> str:
    return f"page {span[0]}" if span[0] == span[1] else f"pages {span[0]}-{span[1]}"


def slashed(location: str) -> str:
    """A file's location with "/" between its folders, as a document's path has on any system."""
    return location.replace(os.sep, "/")


def printable(name: str) -> str:
    """A file's name as text, whatever bytes it is made of."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


_THOUSANDS_LOOKALIKE = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")


def decimal_point(number: str) -> str:
    """A number whose point is known to be decimal, written so that it cannot part thousands."""
    return number + "0" if _THOUSANDS_LOOKALIKE.fullmatch(number) else number
