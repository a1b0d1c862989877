"""Recognising what was copied, unchanged, from a case's own report or exports. Pure."""

import csv
import html
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sourcemark.domain.keys import Json
from sourcemark.domain.reports import CaseReport
from sourcemark.domain.values import canonical, display
from sourcemark.exports.escape import plain
from sourcemark.exports.findings.sheets import Sheets
from sourcemark.exports.reports import outline
from sourcemark.exports.text import counted, title

# What a format puts between cells, before a heading or around an id; and a table's rule.
_BETWEEN = re.compile(r"[\s|;#\[\]]+")
_RULE = re.compile(r"[-─|\s]*")
_TAG = re.compile(r"</?[a-z][^<>]*>")
# A terminal wraps a row over no more lines than this.
_MOST_LINES = 40
_UNPROVED = ("ambiguous", "unverified", "rejected")


class PrintedRow(NamedTuple):
    """Its cells have no spaces, since a terminal may break a line anywhere."""

    cells: list[str]
    ids: Sequence[str]
    caveats: set[int]  # the cells without which the others would mislead


def _words(text: str) -> list[str]:
    return _BETWEEN.sub(" ", plain(html.unescape(text)).replace("\\", "").casefold()).split()


def _row(cells: Iterable[object], ids: Sequence[str] = ()) -> PrintedRow:
    squeezed = list(filter(None, ("".join(_words(str(cell or ""))) for cell in cells)))
    return PrintedRow(squeezed, ids, {at for at, cell in enumerate(squeezed) if cell in _UNPROVED})


def _printed(report: CaseReport) -> Iterator[PrintedRow]:
    """Each row and paragraph as a report has it, then as the pages and a run's summary do."""
    for section in outline.of_case(report):
        yield _row([section.heading])
        for block in section.blocks:
            if isinstance(block, str):
                yield _row([block])
                continue
            yield _row(block.headings)
            for at, row in enumerate(block.rows):
                linked = [link.anchor for cell in row if isinstance(cell, list) for link in cell]
                yield _row(map(outline.as_text, row), [*block.anchors[at : at + 1], *linked])
    for claim in (*report.claims, *(report.verdict or {}).get("reasons", ())):
        note, sources = claim.get("note"), claim["source_ids"]
        marks = [note and f"{note}.", counted(len(sources), "source")]
        marks += [claim.get("decided") and "decided", outline.Badge(claim.get("confidence", ""))]
        yield _row([claim["text"], *marks, *sources, *claim["finding_ids"]], claim["finding_ids"])
    for each in report.findings:
        now, quote = each.current, each.current.citation and each.current.citation.quote
        names = [each.document.path, now.field, title(now.field), now.row]
        standing = outline.Badge(now.confidence or now.status)
        yield _row([*names, display(now.value), standing, quote], [each.id])


def rows_in(pasted: str, report: CaseReport) -> list[PrintedRow]:
    """The report's rows that make up the whole text; or none, if any word of it is not theirs."""
    pasted = _TAG.sub(" ", pasted) if pasted.startswith("<") else pasted
    lines = [_words(line) for line in pasted.splitlines() if not _RULE.fullmatch(line)]
    every, found, at = list(_printed(report)), list[PrintedRow](), 0
    while at < len(lines):
        fits = (
            (taken, row)
            for row in every
            for taken, cells in _spelled(row, lines[at : at + _MOST_LINES])
            # Among other rows, one cell alone may be meant as a part of the row before it.
            if taken == len(lines) or cells > 1 or len(row.cells) == 1
        )
        if not (best := max(fits, key=lambda fit: fit[0], default=None)):
            return []
        at += best[0]
        found.append(best[1])
    return found


def _spelled(row: PrintedRow, lines: list[list[str]]) -> Iterator[tuple[int, int]]:
    """Each count of lines that spell out whole cells of the row, in order, and of those cells."""
    # A way of reading them so far: the cells begun, and what is left of each.
    ways: set[tuple[tuple[int, str], ...]] = {()}
    for taken, line in enumerate(lines, 1):
        for word in line:
            ways = {after for way in ways for after in _onward(row, way, word)}
        if not ways:
            return
        for way in ways:
            if way and not any(left for _, left in way) and row.caveats <= dict(way).keys():
                yield taken, len(way)


def _onward(
    row: PrintedRow, way: tuple[tuple[int, str], ...], word: str
) -> Iterator[tuple[tuple[int, str], ...]]:
    for at, (cell, left) in enumerate(way):
        if left.startswith(word):
            yield (*way[:at], (cell, left[len(word) :]), *way[at + 1 :])
    for cell in range(way[-1][0] + 1 if way else 0, len(row.cells)):
        if row.cells[cell].startswith(word):
            yield (*way, (cell, row.cells[cell][len(word) :]))


def objects_in(value: Any) -> Iterator[Json]:
    """Every object in some JSON, however deep."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from objects_in(inner)


def sheet_rows(line: str, exports: Iterable[Sheets]) -> Iterator[tuple[Json, Json]]:
    """A CSV's or a spreadsheet's row by column, beside each exported row of the same source."""
    readings = []
    for between in ",\t":
        with suppress(csv.Error):
            readings.append([*csv.reader(line.splitlines(keepends=True), delimiter=between)])
    for export in exports:
        for sheet, own in export.rows:
            kinds = export.columns[sheet]
            for rows in readings:
                *above, cells = rows or [[]]
                if above in ([], [list(kinds)]) and own["source_id"] in cells[: len(kinds)]:
                    given = dict.fromkeys(kinds) | dict(zip(kinds, cells, strict=False))
                    yield (
                        {name: _cell(given[name], kind) for name, kind in kinds.items()},
                        {name: _cell(own.get(name), kind) for name, kind in kinds.items()},
                    )


def _cell(value: Any, kind: str) -> str:
    text = "" if value is None else " ".join(canonical(value).split()).removeprefix("'")
    if kind == "decimal" and "." in text:  # a spreadsheet drops trailing zeros
        return text.rstrip("0").rstrip(".")
    return text.lower() if kind == "boolean" else text
