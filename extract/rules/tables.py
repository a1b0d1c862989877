"""The rows of a table, found by its columns' labels."""

import re
from collections.abc import Mapping

from sourcemark.extract.findings import Row
from sourcemark.extract.rules.candidates import Candidate
from sourcemark.extract.rules.captions import weigh
from sourcemark.extract.rules.figures import only_value, words_of_mention
from sourcemark.extract.rules.layout import REACH, Layout, Span
from sourcemark.extract.rules.targets import Role, Target
from sourcemark.extract.rules.ticks import judge
from sourcemark.extract.rules.vocabulary import lexicon, names_of

FIGURES = ("date", "money", "quantity", "number")
_ITEM = re.compile(r".*(?:\[\d+\]|\.\d+(?=\.))")
# A table ends after this many lines that are no row of it, such as wrapped descriptions.
_LINES_BETWEEN = 6
_SUMS = tuple(name for concept in ("total", "subtotal", "amount_due") for name in names_of(concept))

Labels = Mapping[Target, list[Span]]


def rows(table: Target, layout: Layout, labels: Labels) -> list[Row]:
    """The page's rows: under each header that names the columns, or as items of a JSON list."""
    headers: dict[int, dict[Target, tuple[float, Span]]] = {}
    items: dict[str, dict[Target, Candidate]] = {}
    for column in table.columns:
        for label in labels.get(column, ()):
            if path := layout.path(label.start):
                _add_item(items, column, layout, path, label)
                continue
            cell = layout.cell(label.start)
            caption = cell.end - cell.start < 60 and weigh(
                column, layout, cell.start, label, cell.end
            )
            if caption and caption.strays < 3:
                header = headers.setdefault(layout.row(cell.start), {})
                header[column] = max(header.get(column, (0, cell)), (caption.score, cell))

    needed = max(min(2, len(table.columns)), len(table.columns) // 2)
    found = [cells for cells in items.values() if len(cells) >= needed]
    named = {row: _one_each(header) for row, header in sorted(headers.items())}
    named = {row: header for row, header in named.items() if len(header) >= needed}
    for row, header in named.items():
        found += _under(layout, row, header, named)
    return [
        {
            column.field.name: [cells[column].pointer()] if column in cells else []
            for column in table.columns
        }
        for cells in found
    ]


def _one_each(header: dict[Target, tuple[float, Span]]) -> dict[Target, Span]:
    """Give each heading to the column that it names best."""
    owners = {cell: column for column, (_, cell) in sorted(header.items(), key=lambda i: i[1])}
    return {column: cell for cell, column in owners.items()}


def _add_item(
    items: dict[str, dict[Target, Candidate]],
    column: Target,
    layout: Layout,
    path: Span,
    label: Span,
) -> None:
    item = _ITEM.match(layout.text, *path)
    caption = (
        item and item.end() <= label.start and weigh(column, layout, item.end(), label, path.end)
    )
    if item and caption and not caption.strays:
        place = Span(path.end + 2, layout.line(layout.row(path.start)).end)
        if cell := _cell(column, layout, place):
            cell.quote, cell.score = Span(path.start, cell.value.end), caption.score
            cells = items.setdefault(item[0], {})
            if column not in cells or cells[column].score < cell.score:
                cells[column] = cell


def _under(
    layout: Layout, top: int, header: dict[Target, Span], headers: Mapping[int, object]
) -> list[dict[Target, Candidate]]:
    typed = [column for column in header if column.field.type in FIGURES]
    found, missed = [], 0
    for row in range(top + 1, layout.line_count):
        if row in headers or missed > _LINES_BETWEEN or _is_sum(layout, row):
            break
        places = {column: layout.aligned(cell, row) for column, cell in header.items()}
        taken = list(places.values())
        cells = {
            column: cell
            for column, place in places.items()
            if place and taken.count(place) == 1 and (cell := _cell(column, layout, place))
        }
        enough = len(cells) >= min(2, len(header))
        if enough and (not typed or any(column in cells for column in typed)):
            found.append(cells)
            missed = 0
        elif layout.page.sheet is None:
            missed += 1 if typed else _LINES_BETWEEN // 2 + 1
    return found


def _is_sum(layout: Layout, row: int) -> bool:
    """Whether the line opens with a word such as "Total", and so closes the table."""
    for cell in layout.cells(row)[:1]:
        hit = next(
            lexicon(*_SUMS).find(layout.text, cell.start, min(cell.end, cell.start + 40)), None
        )
        if hit and hit.start - cell.start < 3:
            rest = layout.text[hit.end : cell.end][:REACH]
            return len(rest.split()) < 4 and not re.search(r"[A-Z][a-z]{3}", rest)
    return False


def _cell(column: Target, layout: Layout, place: Span) -> Candidate | None:
    field, value, judged = column.field, place, None
    if place.start >= place.end:
        return None
    if field.type in FIGURES:
        mention = only_value(field, layout, place)
        if mention is None:
            return None
        value = words_of_mention(layout, mention)
        place = Span(place.start, max(place.end, mention.end))
    elif field.type != "text":
        value, judged = next(judge(field, layout, place), (place, None))
        if judged is None:
            return None
    found = Candidate(layout, place, value, None, Role.LABEL, judged=judged)
    return found if field.type != "text" or found.is_whole_text else None
