"""A bank statement's header: what each column holds, and which cell of a line is under it."""

import re

from sourcemark.domain.documents import CELL
from sourcemark.extract.labels.vocabulary import lexicon
from sourcemark.extract.layout import Layout, Span

# Of the words in one heading, the earliest here says what the column is: "Debit amount" is "out".
_ROLES = ("date", "balance", "out", "in", "amount", "side")
SIDES = {"out": -1, "in": 1}
LONGEST_HEADING = 40


def is_header(roles: dict[Span, str | None]) -> bool:
    return "date" in roles.values() and not {"amount", *SIDES}.isdisjoint(roles.values())


def roles_of(layout: Layout, cells: list[Span]) -> dict[Span, str | None]:
    roles = {cell: _role(layout, cell) for cell in cells}
    if {"amount", *SIDES}.isdisjoint(roles.values()):  # then "Debit/Credit" heads the amounts
        for cell in (cell for cell in cells if roles[cell] == "side"):
            if all(layout.says(*cell, f"headings.{side}") for side in SIDES):
                roles[cell] = "amount"
    return roles


def with_line_above(
    layout: Layout, row: int, roles: dict[Span, str | None]
) -> dict[Span, str | None]:
    """A printed header's cells may stand on two lines, each over a column of its own."""
    if not (row and layout.page.boxes):
        return roles
    if re.search(r"\d", layout.text[layout.line(row - 1).start : layout.line(row).end]):
        return roles
    above = roles_of(layout, layout.cells(row - 1))
    both = {cell: role for cell, role in above.items() if role or not layout.aligned(cell, row)}
    both |= {c: role for c, role in roles.items() if role or layout.aligned(c, row - 1) not in both}
    return both if len(both) > 2 else roles


def _role(layout: Layout, cell: Span) -> str | None:
    if cell.end - cell.start > LONGEST_HEADING:
        return None
    known = lexicon(*(f"headings.{role}" for role in (*_ROLES, "fillers")))
    words = known.read(layout.text, *cell)
    role = next((r for r in _ROLES if any(w.meaning == f"headings.{r}" for w in words)), None)
    # "Original amount" and "Debit card" are other columns, but any kind of date is a date.
    strays = any(word.meaning is None and word.end - word.start > 3 for word in words)
    return None if strays and role != "date" else role


def by_heading(home: Layout, headings: list[Span], layout: Layout, row: int) -> dict[Span, Span]:
    """The line's cells by their headings. A figure set flush right may not reach its heading."""
    line = home.line_at(headings[0].start)
    if not layout.page.boxes and CELL in home.of(line):
        aligned = {heading: layout.aligned(heading, row, home) for heading in headings}
        return {heading: cell for heading, cell in aligned.items() if cell}
    edges = {heading: home.across(heading) for heading in headings}
    cells: dict[Span, Span] = {}
    for cell in layout.cells(row):
        left, right = layout.across(cell)
        nearest = max(edges, key=lambda one: min(right, edges[one][1]) - max(left, edges[one][0]))
        cells[nearest] = Span(cells.get(nearest, cell).start, cell.end)
    return cells
