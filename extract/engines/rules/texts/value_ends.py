"""Where a text value ends: on a later line, at the next caption, or at the next item of a list."""

import re

from sourcemark.extract.engines.rules.texts.sentences import LIST_BREAK
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import Target
from sourcemark.extract.labels.vocabulary import every_label
from sourcemark.extract.layout import REACH, Layout, Span

_NEXT_CAPTION = re.compile(r" (?:[A-Z][\w.]*(?: [a-z]+){0,2}) ?:(?:\s|\Z)")
_POSTCODE = re.compile(r"\b(?:\d{4,5}|[A-Z]\w{1,3} \d[A-Z]{2})\b")
# An address, or any other value, runs on for no more lines than this.
_MOST_LINES = 4
# A value this long may have reached the margin.
_WRAPS_FROM = 40


def run_on(target: Target, layout: Layout, place: Span) -> Span:
    """A value with the lines that it runs on to."""
    if layout.page.sheet is not None or layout.content.conventions.keyed:
        return place
    if key_of(layout.of(place)[:REACH]) in every_label():
        return place
    for row in range(layout.row(place.start) + 1, layout.line_count)[:_MOST_LINES]:
        cells = layout.cells(row)
        if len(cells) != 1 or layout.text[place.end : layout.line(row - 1).end].strip():
            break
        if not _continues(target, layout, place, cells[0]):
            break
        place = Span(place.start, cells[0].end)
    return place


def _continues(target: Target, layout: Layout, place: Span, line: Span) -> bool:
    so_far, words = layout.of(place), layout.of(line)
    if ":" in words or key_of(words[:REACH]) in every_label():
        return False
    if len(so_far) >= _WRAPS_FROM and words[0].islower() and not so_far.endswith("."):
        return True
    if layout.is_prose(line.start):
        return False
    # A house number comes too early to be a postcode.
    address = target.concept.shape == "address" and not _POSTCODE.search(so_far, 6)
    return so_far.endswith(",") or (address and not target.field.many)


def before_next_caption(layout: Layout, place: Span, captions: frozenset[str]) -> Span:
    """`Civil engineer Account number: 12`: a known label shows best where the value stops."""
    following = _NEXT_CAPTION.search(layout.text, *place)
    if following is None:
        return place
    spaces = (at for at in range(place.start, following.start()) if layout.text[at] == " ")
    known = (at for at in spaces if key_of(layout.text[at : following.end()]) in captions)
    return Span(place.start, next(known, following.start()))


def items(target: Target, layout: Layout, place: Span) -> list[Span]:
    """The items of a list, unless its commas part one item's details: `Ada Okafor, born 1970`."""
    breaks = LIST_BREAK.finditer(layout.text, *place)
    edges = [place.start, *(edge for found in breaks for edge in found.span()), place.end]
    pieces = list(map(Span, edges[::2], edges[1::2]))
    first, *rest = (layout.of(piece) for piece in pieces)
    if first[:1].isupper() and any(words[:1].islower() for words in rest):
        return pieces[:1]
    # "Marks and Spencer plc", "Ada Okafor, British": the names in a list are alike in length.
    if target.concept.shape == "name" and len({" " in words for words in (first, *rest)}) > 1:
        return pieces[:1] if " " in first else [place]
    return pieces
