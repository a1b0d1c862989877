"""The range of dates that stands by a label, for a field that takes one of its ends."""

import re

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import lead, weigh
from sourcemark.extract.engines.rules.figures.labelled import figures, is_price, key_of_mention
from sourcemark.extract.labels.phrase_index import words_of
from sourcemark.extract.labels.targets import Target
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import Layout, Span
from sourcemark.extract.proof.fieldtypes.date_ranges import DateRange, ranges_at

_OPEN_ENDED = re.compile(r" ?[-–—](?!\w)")
_AFTER_START = re.compile(r"\d ?[-–—] ?\Z")
# A range starts within this many characters of its label.
_NEAR = 48
_OF_A_LINE = "it is the date of one line of a table"


def range_ends(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """The range that this label names or, under a true label, a single date."""
    start, cell = lead(layout, label), layout.cell(label.start)
    line_end = layout.line_at(label.end - 1).end
    end = layout.sentence(label.end).end if layout.is_prose(label.start) else line_end
    for beside in _ranges(layout, Span(label.end, min(end, label.end + _NEAR)))[:1]:
        caption = weigh(target, layout, start, label, beside.first.start)
        if caption and not caption.after and not layout.mentions(label.end, beside.first.start):
            found = caption.candidate(layout, start, Span(*beside.span))
            return [_ranged(target, found, beside)]
    caption = weigh(target, layout, start, label, cell.end) if start == cell.start else None
    under = [one for one in layout.under_heading(cell, many=target.field.many) if caption]
    pairs = [(one, below) for one in under for below in _ranges(layout, one)[:1]]
    if caption and pairs and not caption.strays and not _of_an_item(layout, under[0]):
        return [
            _ranged(target, caption.candidate(layout, one.start, Span(*below.span)), below)
            for one, below in pairs
        ]
    if target.is_loose(layout.of(label)):
        return []
    return [one for one in figures(target, layout, label) if _weigh_single(target, one)]


def _ranges(layout: Layout, span: Span) -> list[DateRange]:
    touched = ranges_at(layout.content, layout.page, *span)
    return [one for one in touched if one.first.start >= span.start]


def _ranged(target: Target, one: Candidate, found: DateRange) -> Candidate:
    one.key, one.ranged = key_of_mention(found.side(target.field.range or "")), True
    return one


def _of_an_item(layout: Layout, cell: Span) -> bool:
    row = layout.row(cell.start)
    priced = any(is_price(layout, one) for one in layout.mentions(*layout.line(row)))
    return not layout.is_sheet and priced


def _weigh_single(target: Target, one: Candidate) -> bool:
    """Whether it can be the field's end, as the date of `from 1 May - further notice` cannot."""
    layout = one.layout
    if one.label and one.label.end < one.quote.start and _of_an_item(layout, one.value):
        one.weaken(weights.ITEM_PERIOD, _OF_A_LINE)
    for found in ranges_at(layout.content, layout.page, *one.value)[:1]:
        one.key = key_of_mention(found.side(target.field.range or ""))
        return True
    if one.label and words_of(layout.of(one.label))[-1] in phrases("words.spans"):
        if _is_other_end(target, layout, one.label, one.value):
            return False
        one.doubt = one.doubt or "its label names a period, but no range of dates is written"
        line_end = layout.line_at(one.value.start).end
        for later in layout.mentions(one.value.end, line_end)[:1]:
            follows = later.kind == "date" and layout.text[one.value.end : later.start].isspace()
            if follows and target.field.range == "end":
                one.value, one.key = Span(later.start, later.end), key_of_mention(later)
                one.quote = Span(one.quote.start, later.end)
    return target.field.range == "start" or not _OPEN_ENDED.match(layout.text, one.value.end)


def _is_other_end(target: Target, layout: Layout, label: Span, date: Span) -> bool:
    """`Period: from 1 May` gives no end, and the last date of `Q1 - Q3 FY25` no start."""
    if target.field.range == "start":
        return bool(_AFTER_START.search(layout.text, label.end, date.start))
    following = words_of(layout.text[date.end : layout.cell(date.start).end][:_NEAR])[:1]
    since = layout.key(Span(label.end, date.start)) in phrases("words.since")
    return since or not phrases("words.until").isdisjoint(following)


def prefer_ranges(candidates: list[Candidate]) -> list[Candidate]:
    """A range speaks for the whole. The date of a table's line does so only if it has no rival."""
    lines = [one for one in candidates if one.doubt == _OF_A_LINE]
    if len(lines) == len(candidates) and len({one.key for one in lines}) == 1:
        return candidates
    return [one for one in candidates if one.doubt != _OF_A_LINE]
