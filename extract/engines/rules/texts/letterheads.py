"""Finding the issuer's name where no label gives it: at the head or the foot of the page."""

import re
from itertools import islice
from statistics import median_low

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.texts.names import LONGEST, is_name, legal_form, trim_name
from sourcemark.extract.engines.rules.texts.party_blocks import (
    BLOCK_LINES,
    block_name,
    detail,
    first_half,
    is_heading,
    lines_from,
)
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import Target
from sourcemark.extract.labels.vocabulary import lexicon, phrases
from sourcemark.extract.layout import Layout, Span

_ORNAMENT = re.compile(r"[^\w(\"']*")
_LARGER = 1.3
# A letterhead is within this many lines of the top, and the parties' blocks within this many.
_HEAD_LINES = 12
_PARTY_LINES = 60


def letterhead(target: Target, layouts: list[Layout]) -> list[Candidate]:
    """The name at the head of the first page, or failing that the legal name at its foot."""
    layout = next((each for each in layouts if each.text or not each.is_sheet), layouts[0])
    first = int(layout.page.rows[:1] == (0,))  # a sheet's name is a tab's label, not its content
    rows = list(islice(filter(layout.cells, range(first, layout.line_count)), _HEAD_LINES))
    found: list[Candidate] = []
    for rank, row in enumerate(rows):
        for cell in layout.cells(row)[:4]:
            names = _name_in(layout, cell, rank) if cell.end - cell.start < 3 * LONGEST else []
            if names and not _addressed(target, layout, cell):
                found += names
    taken = _rival_names(target, layout)
    found = [one for one in found if one.key not in taken and not _is_half(layout, one.value)]
    footer = [one for one in _footer(target, layout) if one.key not in taken]
    for one in found:
        others = (str(other.key) for other in footer if other.value != one.value)
        if any(other.startswith(str(one.key)) for other in others):
            one.score += weights.REPEATED_IN_FOOTER
    _favour_large_type(layout, found)
    for one in footer:
        if found and str(one.key).startswith(str(found[0].key)):
            one.score += weights.EXTENDS_HEAD
    return sorted(found + footer, key=lambda one: -one.score)[:1]


def _rival_names(target: Target, layout: Layout) -> set[str]:
    """The keys of the names under a heading such as "Buyer", wherever else they are repeated."""
    labels = [f"{name}.labels" for name in target.concept.against]
    names = set()
    for row in range(min(layout.line_count, _PARTY_LINES)):
        for cell in layout.cells(row)[:4]:
            line = detail(layout, cell)
            if (line and line.value) or not is_heading(layout, cell, *labels):
                continue
            first = next(layout.column(cell), None)
            if first and (name := block_name(layout, first, wraps=False)):
                names.add(layout.key(trim_name(layout, name)))
    return names


def _is_half(layout: Layout, name: Span) -> bool:
    """Whether it is one line of a name that a caption interrupts."""
    cell = layout.cell(name.start)
    return any(first_half(layout, one) for one in (cell, *islice(layout.column(cell), 1)))


def _favour_large_type(layout: Layout, names: list[Candidate]) -> None:
    boxes = {one: box for one in names if (box := layout.box(one.value))}
    heights = {one: box.bottom - box.top for one, box in boxes.items()}
    for one, height in heights.items():
        if not layout.page.ocr and height > _LARGER * median_low(heights.values()):
            one.score += weights.LARGE_TYPE


def _name_in(layout: Layout, cell: Span, rank: int) -> list[Candidate]:
    beside = layout.after(cell.start)
    if beside and layout.text[beside.start] == ":":
        return []
    if beside and key_of(layout.of(beside)[:20]) in phrases("words.legal_forms"):
        cell = Span(cell.start, beside.end)
    span = trim_name(layout, Span(layout.skip(_ORNAMENT, *cell), cell.end))
    if not is_name(layout, span):
        return []
    score = weights.HEAD_SCORE - rank / weights.LINES_PER_POINT
    if form_end := legal_form(layout, span):
        span = _with_lines_above(layout, Span(span.start, min(form_end, span.end)))
        score += weights.LEGAL_FORM
    elif trades := list(lexicon("words.trades").find(layout.text, *span)):
        if sum(hit.end - hit.start for hit in trades) == len(layout.key(span)):
            return []
        score += weights.TRADE_WORD
    return [_guess(layout, span, score, "it is the name at the head of the page")]


def _with_lines_above(layout: Layout, span: Span) -> Span:
    """A name that a narrow page has wrapped, leaving little but its legal form on the last line."""
    for _ in range(2):
        row, words = layout.row(span.start), layout.of(span)
        first = key_of(words.split()[0])
        broken = words.count(")") > words.count("(") or words[0] in "(&"
        if not row or not (broken or first in phrases("words.legal_forms", "words.trades")):
            break
        above = layout.cells(row - 1)
        if len(above) != 1 or not is_name(layout, above[0]) or span.start != layout.line(row).start:
            break
        span = Span(above[0].start, span.end)
    return span


def _footer(target: Target, layout: Layout) -> list[Candidate]:
    """Legal names that open the small print: a line near the foot that goes on to give details."""
    found = []
    rows = filter(layout.cells, range(layout.line_count - 1, _HEAD_LINES - 1, -1))
    for row in islice(rows, 6):
        cell = layout.cells(row)[0]
        span = trim_name(layout, Span(cell.start, min(cell.end, cell.start + 2 * LONGEST)))
        words = layout.of(span).split()
        named = is_name(layout, span, formal=True) and sum(map(str.islower, words)) < 2
        other = layout.says(*span, "words.not_names")
        if named and not other and not _addressed(target, layout, cell):
            span = Span(span.start, min(span.end, legal_form(layout, span) or span.end))
            why = "it is the name in the page's footer"
            found.append(_guess(layout, span, weights.FOOTER_SCORE, why))
    return found


def _addressed(target: Target, layout: Layout, cell: Span) -> bool:
    """Whether a rival's label, such as "Bill to", stands before the cell or just above it."""
    tiers = ("labels", "hints")
    lists = [f"{name}.{tier}" for name in target.concept.against for tier in tiers]
    if _in_block(layout, cell, lists):
        return True
    rivals = lexicon(*lists)
    cells = layout.cells(layout.row(cell.start))
    left = [one for one in cells if one.end < cell.start][-1:]
    above = list(islice(layout.column(cell, -1), 2))
    if above and is_name(layout, above[0], formal=True):
        del above[1:]
    for other in (*left, *above):
        if other.end - other.start > LONGEST:
            continue
        hit = next(rivals.find(layout.text, *other), None)
        if hit and hit.start - other.start < 2 and other.end - hit.end < 14:
            return True
    hit = next(rivals.find(layout.text, *cell), None)
    return hit is not None and hit.start == cell.start


def _in_block(layout: Layout, cell: Span, headings: list[str]) -> bool:
    """Whether only details and plain words lie between the cell and one of these headings."""
    for above in islice(lines_from(layout, cell, -1), BLOCK_LINES):
        if not layout.cells(layout.row(above.start) + 1):
            return False
        line = detail(layout, above)
        if is_heading(layout, above, *headings):
            return not (line and line.value) or is_heading(layout, line.value, "seller.labels")
        plain = is_name(layout, above, labelled=True) and not legal_form(layout, above)
        if not line and (not plain or any(map(str.isdigit, layout.of(above)))):
            return False
    return False


def _guess(layout: Layout, span: Span, score: float, why: str) -> Candidate:
    return Candidate(layout, span, span, layout.key(span), score, doubt=why)
