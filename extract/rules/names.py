"""Telling a business's name from other words, and finding it in a letterhead."""

import re
from itertools import islice
from statistics import median_low

from sourcemark.extract.rules.candidates import FLOOR, Candidate
from sourcemark.extract.rules.layout import Layout, Span
from sourcemark.extract.rules.targets import Target
from sourcemark.extract.rules.vocabulary import every_label, lexicon, phrases
from sourcemark.extract.rules.words import key_of

_AFTER_NAME = re.compile(
    r" ?[(\[][^()]*\d|\s[-–—•·●|]\s|,\s(?![A-Z][\w.]{0,4}(?:,|\Z))|,\Z|\s\d{5}"
)
_NOT_A_NAME = re.compile(r"[@:]|\d{4}|\d[.,/]\d|\.(?:com|net|org)\b(?! )", re.I)
_MORE_NAMES = re.compile(r", [A-Z][^\d,]*(?:,|\Z)")
_YEAR_WITHIN = re.compile(r" \(?(?:19|20)\d\d\)? (?=[A-Z])")
_ORNAMENT = re.compile(r"[^\w(\"']*")
_LONGEST = 80
_LARGER = 1.3
# A letterhead is within this many lines of the top.
_HEAD_LINES = 12
_TITLES = tuple(f"kinds.{kind}.titles" for kind in ("invoice", "receipt"))


def trim_name(layout: Layout, span: Span) -> Span:
    """A name without the address or the registration number that follows it."""
    for found in _AFTER_NAME.finditer(layout.text, *span):
        name = Span(span.start, found.start())
        # "Marks, Patel and Partners" and "Acme (1998) Ltd" go on past what would end another.
        surname = layout.of(name).isalpha() and _MORE_NAMES.match(layout.text, name.end, span.end)
        dated = _YEAR_WITHIN.match(layout.text, name.end, span.end)
        if not (surname or dated):
            return name
    return span


def _legal_form(layout: Layout, span: Span) -> int | None:
    """Where the name's legal form ends, if it has one at either end."""
    for form in reversed(list(lexicon("words.legal_forms").find(layout.text, *span))):
        words = layout.text[form.start : form.end]
        whole = not layout.text[form.start - 1 : form.start].isalnum() or form.start == span.start
        following = layout.text[form.end : form.end + 1]
        if whole and not following.isalnum() and (following == "." or not words.islower()):
            if form.start > span.start:
                return form.end + (following == ".")
            if words.isupper() and len(words) > 2 and form.end < span.end:
                return span.end
    return None


def is_name(layout: Layout, span: Span, *, labelled: bool = False, formal: bool = False) -> bool:
    """Whether these words could name a party. Under a label, almost any words could."""
    words = _YEAR_WITHIN.sub(" ", layout.of(span)) if labelled else layout.of(span)
    letters = sum(map(str.isalpha, words[:_LONGEST]))
    if len(words) > _LONGEST or letters < max(2, len(words) / 2) or _NOT_A_NAME.search(words):
        return False
    if _legal_form(layout, span):
        return True
    if formal or key_of(words) in every_label():
        return False
    if labelled:
        return not (words[0].isdigit() and any(lexicon("words.streets").find(layout.text, *span)))
    other = lexicon("words.streets", "words.not_names", *_TITLES).find(layout.text, *span)
    numbered = any(map(str.isdigit, words))
    return letters > 3 and not (any(other) or numbered or words.islower() or words.endswith("."))


def letterhead(target: Target, layouts: list[Layout]) -> list[Candidate]:
    """The name at the head of the first page, or failing that the legal name at its foot."""
    layout = layouts[0]
    rows = list(islice(filter(layout.cells, range(layout.line_count)), _HEAD_LINES))
    found: list[Candidate] = []
    for rank, row in enumerate(rows):
        for cell in layout.cells(row)[:4]:
            if cell.end - cell.start < 3 * _LONGEST and not _addressed(target, layout, cell):
                found += _name_in(layout, cell, rank)
    footer = _footer(target, layouts[0])
    for one in found:
        # The seller's name comes back in the small print, and the buyer's does not.
        if any(
            str(other.key).startswith(str(one.key)) for other in footer if other.value != one.value
        ):
            one.score += 3
    _favour_large_type(layout, found)
    for one in footer:
        one.score += 2 * any(str(one.key).startswith(str(other.key)) for other in found[:1])
    return sorted(found + footer, key=lambda one: -one.score)[:1]


def _favour_large_type(layout: Layout, names: list[Candidate]) -> None:
    """A letterhead is set larger than the address of whoever is billed."""
    boxes = {one: box for one in names if (box := layout.box(one.value))}
    heights = {one: box.bottom - box.top for one, box in boxes.items()}
    for one, height in heights.items():
        if not layout.page.ocr and height > _LARGER * median_low(heights.values()):
            one.score += 2.5


def _name_in(layout: Layout, cell: Span, rank: int) -> list[Candidate]:
    beside = layout.after(cell.start)
    if beside and key_of(layout.of(beside)[:20]) in phrases("words.legal_forms"):
        cell = Span(cell.start, beside.end)
    span = trim_name(layout, Span(layout.skip(_ORNAMENT, *cell), cell.end))
    if not is_name(layout, span):
        return []
    score = FLOOR + 0.5 - rank / 5
    if form_end := _legal_form(layout, span):
        span = _with_lines_above(layout, Span(span.start, min(form_end, span.end)))
        score += 2
    elif trades := list(lexicon("words.trades").find(layout.text, *span)):
        if sum(hit.end - hit.start for hit in trades) == len(key_of(layout.of(span))):
            return []
        score += 1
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
        span = trim_name(layout, Span(cell.start, min(cell.end, cell.start + 2 * _LONGEST)))
        words = layout.of(span).split()
        named = is_name(layout, span, formal=True) and sum(map(str.islower, words)) < 2
        other = any(lexicon("words.not_names").find(layout.text, *span))
        if named and not other and not _addressed(target, layout, cell):
            span = Span(span.start, min(span.end, _legal_form(layout, span) or span.end))
            found.append(_guess(layout, span, FLOOR + 0.6, "it is the name in the page's footer"))
    return found


def _addressed(target: Target, layout: Layout, cell: Span) -> bool:
    """Whether a rival's label, such as "Bill to", stands before the cell or just above it."""
    tiers = ("labels", "hints")
    rivals = lexicon(*(f"{name}.{tier}" for name in target.concept.against for tier in tiers))
    cells = layout.cells(layout.row(cell.start))
    left = [one for one in cells if one.end < cell.start][-1:]
    above = list(islice(layout.column(cell, -1), 2))
    if above and is_name(layout, above[0], formal=True):
        del above[1:]
    for other in (*left, *above):
        if other.end - other.start > _LONGEST:
            continue
        hit = next(rivals.find(layout.text, *other), None)
        if hit and hit.start - other.start < 2 and other.end - hit.end < 14:
            return True
    hit = next(rivals.find(layout.text, *cell), None)
    return hit is not None and hit.start == cell.start


def _guess(layout: Layout, span: Span, score: float, why: str) -> Candidate:
    return Candidate(layout, span, span, key_of(layout.of(span)), score, doubt=why)
