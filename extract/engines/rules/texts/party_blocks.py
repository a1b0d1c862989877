"""The block of details under a party's heading, and the name in it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sourcemark.extract.engines.rules.texts.names import is_name, legal_form, trim_name
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import every_label, lexicon, names_of, phrases
from sourcemark.extract.layout import REACH, Layout, Span

# The details under a party's heading take no more lines than this.
BLOCK_LINES = 8
# A line with more cells than two blocks need is a table's row.
_SIDE_BY_SIDE = 2
_PADDING = re.compile(r"[\s:=#*_]*")
_PARTIES = (*names_of("seller"), *names_of("buyer"), "buyer.hints")


class Detail(NamedTuple):
    """A `key: value` line."""

    caption: Span
    value: Span | None


def detail(layout: Layout, cell: Span) -> Detail | None:
    """The cell as a caption. Its colon may stand in the next cell, and a known label needs none."""
    colon, beside = layout.text.find(":", *cell), layout.after(cell.start)
    parted = beside is not None and layout.text[beside.start] == ":"
    if colon < 0 and not parted and key_of(layout.of(cell)[:REACH]) not in every_label():
        return None
    caption = Span(cell.start, cell.end if colon < 0 else colon)
    end = layout.line_at(cell.start).end
    at = layout.skip(_PADDING, caption.end, end)
    return Detail(caption, Span(at, layout.cell(at).end) if at < end else None)


def has_value(layout: Layout, cell: Span) -> bool:
    """Whether it is a caption with its value after a colon in the same cell."""
    line = detail(layout, cell)
    return line is not None and line.value is not None and line.value.start < cell.end


def lines_from(layout: Layout, cell: Span, step: int = 1) -> Iterator[Span]:
    """The cell's column. At the margin of plain text, it has lines with and without tabs."""
    row = layout.row(cell.start)
    if layout.page.boxes or layout.is_sheet or cell.start != layout.line(row).start:
        yield from layout.column(cell, step)
        return
    for near in range(row + step, row + step * (BLOCK_LINES + 1), step):
        if 0 <= near < layout.line_count:
            margin = layout.line(near).start
            yield from (one for one in layout.cells(near)[:1] if one.start == margin)


def is_heading(layout: Layout, cell: Span, *lists: str) -> bool:
    """Whether it opens a party's block: `Buyer`, `Buyer/recipient:`, `Other recipient:`."""
    line = detail(layout, cell)
    caption = line.caption if line else cell
    if caption.end - caption.start > REACH:
        return False
    if any(key_of(part) in phrases(*lists) for part in layout.of(caption).split("/")):
        return True
    hits = lexicon(*lists).find(layout.text, *caption)
    # A word as short as "to" ends other captions too: `Payable to:`.
    named = any(hit.end == caption.end and hit.end - hit.start > 4 for hit in hits)
    return named and line is not None and line.value is None


def block_name(layout: Layout, first: Span, *, wraps: bool) -> Span | None:
    """The name in the block that starts here: what "name" gives, or the first after its details."""
    named, expected = None, True
    for cell in _block(layout, first):
        line = detail(layout, cell)
        row = layout.row(cell.start)
        in_table = line is None and len(layout.cells(row)) > _SIDE_BY_SIDE
        if cell != first and (in_table or not layout.cells(row - 1)):
            expected = False
        if line is None:
            name = trim_name(layout, cell)
            plain = expected and is_name(layout, name, labelled=cell == first)
            plain = plain and not layout.is_prose(name.start)
            if named or not (plain or is_name(layout, name, formal=True)):
                break
            return _whole(layout, cell) if wraps else cell
        key = layout.key(line.caption)
        says_name = key in phrases("words.name", *names_of("company_name"))
        says_address = key in phrases(*names_of("address"))
        if line.value and (says_name or says_address):
            if is_name(layout, trim_name(layout, line.value), formal=True):
                upper = first_half(layout, line.value) if expected else None
                return _joined(layout, upper, line.value) if upper else line.value
            named = named or (line.value if says_name else None)
        # Plain words are no name after an address, a caption without its value or an empty line.
        expected = expected and line.value is not None and not says_address
    return _whole(layout, named) if named and wraps else named


def _block(layout: Layout, first: Span) -> Iterator[Span]:
    for cell in (first, *islice(lines_from(layout, first), BLOCK_LINES)):
        if is_heading(layout, cell, *_PARTIES):
            return
        yield cell


def first_half(layout: Layout, value: Span) -> Span | None:
    """The line above a legal name whose caption is set level with its second line."""
    row = layout.row(value.start)
    above = layout.aligned(value, row - 1) if row else None
    if above is None or layout.cells(row - 1)[0] != above or layout.cells(row)[0] == value:
        return None
    caption = detail(layout, layout.cells(row)[0])
    if caption is None or layout.key(caption.caption) not in phrases("words.name"):
        return None
    tabbed = layout.text[above.start - 1 : above.start] == "\t"
    apart = tabbed or layout.across(above)[0] > layout.across(caption.caption)[1]
    return above if apart and is_name(layout, above) and not legal_form(layout, above) else None


def _whole(layout: Layout, upper: Span) -> Span | None:
    """A name with the next line, if it lacks a legal form and that line ends in one."""
    row = layout.row(upper.start) + 1
    lower = layout.aligned(upper, row) if row < layout.line_count else None
    if lower is None or legal_form(layout, upper) or trim_name(layout, upper) != upper:
        return upper
    if detail(layout, lower) or is_heading(layout, lower, *_PARTIES):
        return upper
    lower = trim_name(layout, lower)
    words = layout.of(lower)
    bare = key_of(words) in phrases("words.legal_forms")
    closed = is_name(layout, lower, formal=True) and legal_form(layout, lower) == lower.end
    if not (bare or closed) or any(map(str.isdigit, words)):
        return upper
    # A brand over its legal name, or a person over a firm's, is no first half.
    repeated = key_of(words).startswith(key_of(layout.of(upper).split()[0]))
    if repeated or layout.says(*upper, "words.not_names"):
        return upper if bare else lower
    return _joined(layout, upper, lower)


def _joined(layout: Layout, upper: Span, lower: Span) -> Span | None:
    """Both halves as one quote. If other words part them, only where the page repeats them."""
    if layout.text[upper.end : lower.start].isspace():
        return Span(upper.start, lower.end)
    for joint in " \n":
        words = layout.of(upper) + joint + layout.of(lower)
        if (at := layout.text.find(words)) >= 0:
            return Span(at, at + len(words))
    return None
