"""Words around a figure that keep it from being the field's value, or from being a sure one."""

import re

from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.labels.qualifiers import (
    BOUND_REASON,
    BOUNDS,
    asked_for,
    just_before,
    read_words,
)
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, names_of
from sourcemark.extract.layout import Layout, Span

_PLUS = re.compile(r" ?\(?\+ ?(?:[\d.,]+ ?% ?)?")
_PRICE = re.compile(r"\d[.,]\d\d(?!\d| ?%)|\d\d?[./-]\d\d?[./-]\d")
_TIMES = re.compile(r"\d ?[x×*] ?\Z")
_CLAUSE = re.compile(r".*[,:;]", re.DOTALL)
# How far after a figure the words that qualify it may reach, in characters.
_TRAIL = 32
# A table of contents is no longer than this, in characters.
_CONTENTS = 1200


def unhedged(target: Target, candidates: list[Candidate]) -> list[Candidate]:
    """Drop what is supposed, denied or qualified away, and doubt what is only a bound."""
    kept = [one for one in candidates if not _ruled_out(target, one)]
    for one in kept:
        if target.field.type != "date":
            one.doubt = one.doubt or _doubt(target, one)
    return kept


def _ruled_out(target: Target, one: Candidate) -> bool:
    if _qualified_after(target, one.layout, one.value):
        return True
    if target.field.type == "date" or one.label is None:
        return False
    multiplied = _TIMES.search(one.layout.text, max(0, one.value.start - 6), one.value.start)
    if multiplied or _is_page_number(one.layout, one.value):
        return True
    if one.prose and _is_relative(one.layout, one.label, one.value):
        return True
    layout, first = one.layout, min(one.label.start, one.value.start)
    start = layout.sentence(first).start if one.prose else one.quote.start
    supposing = lexicon("words.supposing").find(layout.text, start, one.value.start)
    if any(not target.uses(layout.text[hit.start : hit.end]) for hit in supposing):
        return True
    clause = _CLAUSE.match(layout.text, start, first)
    start = clause.end() if clause else start
    denials = lexicon("words.not", "words.none").find(layout.text, start, first)
    # "No" denies only the word after it: it is also "number", and Portuguese for "in the".
    return one.prose and any(hit.meaning == "words.not" or hit.end == first - 1 for hit in denials)


def _is_page_number(layout: Layout, value: Span) -> bool:
    if value.end - value.start > 3 or not layout.of(value).isdigit() or layout.page.sheet:
        return False
    low = max(0, value.start - _CONTENTS)
    headings = lexicon("words.contents").find(layout.text, low, value.start)
    return any(layout.cells(layout.row(hit.start)) == [hit[:2]] for hit in headings)


def _is_relative(layout: Layout, label: Span, value: Span) -> bool:
    """`$2 million lower` is a difference; in `sales and profit were A and B`, A is not profit."""
    text = layout.text
    comparing = lexicon("words.comparing").find(text, value.end, value.end + _TRAIL)
    if any(hit.start == value.end + 1 for hit in comparing):
        return True
    ahead = lexicon("words.and").find(text, max(0, label.start - 8), label.start)
    listed = any(label.start - hit.end == 1 for hit in ahead)
    return listed and layout.says(*layout.sentence(label.end), "words.respectively")


def _qualified_after(target: Target, layout: Layout, value: Span) -> bool:
    """`820.00 + VAT` is no total, and `by 3 May for a 2 % discount` no due date."""
    text = layout.text
    end = max(value.end, min(layout.cell(value.end - 1).end, value.end + _TRAIL))
    if target.concept.closes and (plus := _PLUS.match(text, value.end, end)):
        taxes = lexicon(*names_of("tax")).find(text, plus.end(), end)
        if any(hit.start == plus.end() for hit in taxes):
            return True
    hit = next(lexicon(f"{target.concept.name}.after").find(text, value.end, end), None)
    if hit is None or _PRICE.search(text, value.end, hit.start):
        return False
    # In `TOTAL 7,30 HT 6,92` the word is the next figure's label.
    return not (target.concept.closes and _PRICE.search(text, hit.end, end))


def _doubt(target: Target, one: Candidate) -> str | None:
    text, start = one.layout.text, one.value.start
    lead = text[max(min(one.quote.start, start - 2), start - _TRAIL, 0) : start]
    if (BOUNDS & just_before(lead, read_words(lead))) - asked_for(target.field):
        return BOUND_REASON
    if one.prose and one.label:
        low = max(one.layout.sentence(one.label.start).start, one.label.start - _TRAIL)
        before = target.roles.read(text, low, one.label.start)[-1:]
        if before and before[0].meaning in (None, PhraseRole.OTHER):
            return "the sentence may be about something else of that name"
    return None
