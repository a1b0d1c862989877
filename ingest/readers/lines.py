"""Set cells, rows and sheets as lines of text, the same way for every format."""

import re
from collections.abc import Iterable

from sourcemark.domain.documents import CELL, Page
from sourcemark.ingest import limits
from sourcemark.ingest.readers.refusals import check_characters
from sourcemark.ingest.workers import heartbeat

_BREAK = re.compile("[\0\t\n\r\v\f\x1c\x1e\x85\u2028\u2029]")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# Rows are filled out to the width of those above them, unless a stray cell lies far to the right.
_WIDEST_FILLED = 100


def joined_lines(lines: Iterable[str]) -> str:
    """One text, refused as soon as it is past the limit."""
    kept, characters = [], 0
    for line in lines:
        if (characters := characters + len(line)) > limits.MAX_CHARACTERS:
            check_characters(characters)
        kept.append(line)
    return "\n".join(kept)


def one_line(text: str) -> str:
    """A cell's or a value's text, with nothing in it that ends a line or a cell."""
    if not _BREAK.search(text):
        return text.strip()
    joined: list[str] = []
    for piece in filter(None, map(str.strip, _BREAK.split(text))):
        if joined:
            # "12" above "345,00" must not come to read as twelve thousand.
            joined.append(" | " if joined[-1][-1].isdigit() and piece[0].isdigit() else " ")
        joined.append(piece)
    return "".join(joined)


def table_row(cells: list[str], *, holds_table: bool = False) -> str:
    """A row as one line, unless it is only a frame around a block of text or another table."""
    if (cells and "\n" in cells[0] and not any(cells[1:])) or (
        holds_table and any(CELL in cell and "\n" in cell for cell in cells)
    ):
        return "\n".join(filter(None, cells))
    return cells[0] if len(cells) == 1 else CELL.join(map(one_line, cells))


def raised(text: str) -> str:
    """Superscript, so that a footnote's mark never lengthens the number before it."""
    return text.translate(_RAISED)


def tidy(text: str) -> str:
    """Drop spaces at the ends of lines, and runs of blank lines."""
    lines = (line.rstrip(" ") if line.strip() else "" for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")


def sheet_page(
    number: int, name: str, rows: Iterable[tuple[int, list[str]]], *, titled: bool = True
) -> Page:
    """A sheet from its numbered rows, less the empty ones. `titled` puts its name above them."""
    lines: list[str] = []
    numbers: list[int] = []
    width = characters = 0
    for row_number, row in rows:
        line = CELL.join(map(one_line, row) if _BREAK.search("".join(row)) else map(str.strip, row))
        if not (line := line.rstrip(CELL)):
            continue
        separators = line.count(CELL)
        if width < separators < _WIDEST_FILLED:
            width = separators
        lines.append(line + CELL * (width - separators))
        numbers.append(row_number)
        check_characters(characters := characters + len(line))
        if not len(lines) % 10_000:
            heartbeat()
    if lines and titled:
        lines.insert(0, f"[{one_line(name)}]")
        numbers.insert(0, 0)
    return Page(number, "\n".join(lines), sheet=name, rows=tuple(numbers))
