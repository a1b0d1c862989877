"""The words that stand by a label: names, codes, choices and yes-or-no answers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import defines_term, lead, weigh
from sourcemark.extract.engines.rules.forms import reads_as_caption
from sourcemark.extract.engines.rules.texts.check_boxes import judge, ticked_label
from sourcemark.extract.engines.rules.texts.codes import (
    cites_law,
    code_in,
    fills,
    labelled_code,
    numbers_a_party,
)
from sourcemark.extract.engines.rules.texts.names import is_name, trim_name
from sourcemark.extract.engines.rules.texts.party_blocks import block_name, detail
from sourcemark.extract.engines.rules.texts.sentences import defined_party, in_sentence
from sourcemark.extract.engines.rules.texts.value_ends import before_next_caption, items, run_on
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import every_label, lexicon, phrases
from sourcemark.extract.layout import REACH, Layout, Span

_SEPARATOR = re.compile(r"[:=?]|\s[-–—]\s|\.{3,}|_{3,}")
_PADDING = re.compile(r"(?:[\s:=#*_]|\.{2,}|[-–—]\s)*")
_REMARK = re.compile(r"\([^()]*\):?")
_BULLET = re.compile(r"(?:[-–•*·]|\d{1,2}[.)])\s+")
_PLACEHOLDER = re.compile(r"\[.*\]|<[^@]*>|\{.*\}|[xX]{3,}")
_LETTER_CODE = re.compile(r"[A-Z]{2,}|[A-Za-z]+(?:[-_][A-Za-z]+)+")
_ASIDE = re.compile(r" \([^()]*\d[^()]*\)\.?\Z|,? [-–—] [\d.,]+ ?%.*|(?<=[a-z]{5})\.\Z|[,;]\Z")


def texts(target: Target, layout: Layout, label: Span, captions: frozenset[str]) -> list[Candidate]:
    """The values that this label may name."""
    found = _texts(target, layout, label, captions)
    if target.is_loose(layout.of(label)):
        return [one for one in found if _fills_a_box(one, label)]
    return found


def _fills_a_box(one: Candidate, label: Span) -> bool:
    """`Order: 4471`, but not `Order 2 copies`, nor `Customer: 12 High Street`."""
    layout = one.layout
    parted = re.search(r"[:\t\n]|  ", layout.text[label.end : one.value.start])
    rest = layout.text[one.value.end : layout.cell(one.value.start).end]
    alone = not rest.strip()[:1].isalpha()
    coded = sum(map(str.isdigit, layout.of(one.value))) > 2
    return bool(parted) and alone and coded and not one.doubt


def _texts(
    target: Target, layout: Layout, label: Span, captions: frozenset[str]
) -> list[Candidate]:
    if target.field.type == "text" and defines_term(layout, label):
        return defined_party(target, layout, label)
    if target.concept.shape == "identifier" and cites_law(layout, label):
        return []
    start = lead(layout, label)
    if target.field.type == "boolean" and (ticked := ticked_label(target, layout, label)):
        return [ticked]
    if target.concept.shape == "identifier" and (
        code := labelled_code(target, layout, start, label)
    ):
        return [code]

    cell, path = layout.cell(label.end - 1), layout.path(label.start)
    judged = target.field.type != "text"
    separator = _SEPARATOR.search(layout.text, label.end, min(cell.end, label.end + 80))
    end = path.end if path else separator.start() if separator else cell.end
    if not (separator or path) and (found := _unparted(target, layout, start, label, cell)):
        return found
    caption = weigh(target, layout, start, label, end) if end - start < REACH else None
    if caption is None or (caption.after and not (judged and separator)):
        if caption and separator and "(" in layout.text[label.end : label.end + 3]:
            caption = weigh(target, layout, start, label, label.end)
        else:
            return in_sentence(target, layout, start, label)
    if caption is None or (not separator and layout.is_prose(label.start)):
        return []
    # The last words of a sentence are no caption, though they end their line.
    if not separator and (caption.before or layout.text[label.end + 1 : cell.end].endswith(".")):
        return in_sentence(target, layout, start, label)
    if target.concept.shape == "identifier" and numbers_a_party(layout, caption):
        return []

    found = []
    places = _places(target, layout, cell, separator.end() if separator else end, captions)
    for place, beside in places:
        below = not beside and layout.page.sheet is None
        words = layout.of(place)[:REACH]
        if below and not judged and (key_of(words) in captions or reads_as_caption(words)):
            break
        for value, choice in _values(target, layout, place, captions):
            found.append(caption.candidate(layout, start if beside else place.start, value))
            if choice:
                found[-1].key = found[-1].judged = choice
            found[-1].score += 0 if beside else weights.UNDER_LABEL
            if not (judged or target.concept.shape) and layout.text.startswith(" (", value.end):
                found[-1].doubt = "the words in brackets after it may be part of it"
            if not beside and _may_be_anything(target, layout, cell):
                found[-1].doubt = "it stands under its label, which may be only a heading"
    if _may_mean_another(target, layout, label, end):
        shaped = target.concept.shape
        for one in found:
            one.score += weights.NUMBER_LABEL_FOR_CODE if shaped else weights.NUMBER_LABEL_FOR_TEXT
            one.doubt = "its label names a number, which the field does not"
    return found


def _unparted(
    target: Target, layout: Layout, start: int, label: Span, cell: Span
) -> list[Candidate]:
    """`Sold by Acme Ltd`, `Status active`: a value known by its form needs no colon."""
    if start != cell.start or not 1 < cell.end - label.end < REACH:
        return []
    caption, rest = weigh(target, layout, start, label, label.end), Span(label.end + 1, cell.end)
    if caption is None or caption.before or caption.role is PhraseRole.HINT:
        return []
    if target.concept.shape == "name":
        rest = trim_name(layout, rest)
        named = " " in layout.of(label) and layout.text[rest.start].isupper()
        formal = named and is_name(layout, rest, formal=True) and not layout.is_prose(start)
        return [caption.candidate(layout, start, rest)] if formal else []
    answers = judge(target.field, layout, rest) if target.field.type == "choice" else ()
    return [
        replace(caption.candidate(layout, start, value), key=choice, judged=choice)
        for value, choice in answers
        if value == rest
    ]


def _may_be_anything(target: Target, layout: Layout, caption: Span) -> bool:
    """Whether neither a table nor the value's own form ties it to the caption above."""
    if target.concept.shape == "name" and layout.page.sheet is None:
        return True  # a party's block holds other names too, and a long name wraps
    alone = layout.page.sheet is None and len(layout.cells(layout.row(caption.start))) == 1
    return alone and target.field.type == "text" and not target.concept.shape


def _may_mean_another(target: Target, layout: Layout, label: Span, end: int) -> bool:
    """`Employee no.` is a weak label for an employee."""
    if target.concept.shape == "identifier" or target.field.type != "text":
        return False
    return any(lexicon("words.numbered").find(layout.text, label.end, max(label.end, end)))


def _places(
    target: Target, layout: Layout, cell: Span, at: int, captions: frozenset[str]
) -> Iterator[tuple[Span, bool]]:
    """Where a caption's value may be, and whether that is beside it rather than below."""
    line = layout.line(layout.row(cell.start))
    at = layout.skip(_PADDING, at, line.end)
    # In `Tenant  Name: Ada Okafor`, the label heads a block, and the name is the first detail.
    detailed = layout.text.find(":", at, layout.cell(at).end) if cell.end < at < line.end else -1
    if detailed > 0 and key_of(layout.text[at:detailed]) in phrases("words.name"):
        at = layout.skip(_PADDING, detailed, line.end)
    if at < line.end:
        beside = Span(at, layout.cell(at).end)
        uncoded = target.concept.shape == "identifier" and not _identifier(target, layout, beside)
        judged = target.field.type != "text"
        answered = judged and any(judge(target.field, layout, beside))
        heading = _is_caption(target, layout, beside) or _heads_a_column(
            layout, cell, beside, captions
        )
        if at < cell.end or answered or not (uncoded or heading):
            yield (Span(at, line.end) if judged else run_on(target, layout, beside)), True
            return
    yield from ((place, False) for place in _places_below(target, layout, cell))


def _places_below(target: Target, layout: Layout, cell: Span) -> Iterator[Span]:
    remark = next(layout.column(cell), None)
    heading = remark if remark and _REMARK.fullmatch(layout.text, *remark) else cell
    previous, listed = layout.row(cell.start), False
    # Over a buyer's firm there is often a person's name, which is no first half of it.
    wraps = target.concept.name == "seller" and not target.field.many
    for index, under in enumerate(layout.under_heading(heading, many=target.field.many)):
        row, words = layout.row(under.start), layout.of(under)
        bullet = _BULLET.match(words)
        if layout.is_total(row):
            return
        if layout.page.sheet is None:
            ended = index and (row > previous + 1 or (listed and not bullet))
            # A plain list of names runs straight into the next heading or sentence.
            if index and not bullet and target.concept.shape == "name":
                ended = ended or " " not in words or not words.split()[1][0].isupper()
            if ended or (layout.is_prose(under.start) and re.search(r" [a-z]", words)):
                return
            if target.concept.shape == "name" and detail(layout, under):
                yield from filter(None, [block_name(layout, under, wraps=wraps)])
                return
            if ":" in words:
                return
            # With a cell to its right that the caption lacks, this line is a caption and a value.
            if len(layout.cells(row)) > 1 == len(layout.cells(previous)) and not layout.page.boxes:
                return
        if target.concept.shape == "identifier" and not fills(layout, under):
            return
        place = Span(under.start + (bullet.end() if bullet else 0), under.end)
        place = run_on(target, layout, place)
        if wraps and layout.page.sheet is None and place == under:
            yield from filter(None, [block_name(layout, under, wraps=True)])
        else:
            yield place
        previous, listed = row, bool(bullet)


def _is_caption(target: Target, layout: Layout, cell: Span) -> bool:
    """Whether a cell holds a rival's label, and nothing but known words beside it."""
    meanings = [
        word.meaning
        for word in target.roles.read(layout.text, cell.start, min(cell.end, cell.start + REACH))
    ]
    return PhraseRole.RIVAL in meanings and None not in meanings


def _heads_a_column(layout: Layout, cell: Span, beside: Span, captions: frozenset[str]) -> bool:
    """Whether the cell beside a caption is another caption, as in a table's header."""
    words = layout.of(beside)[:REACH]
    if ":" in words:
        return True
    if ":" in layout.text[cell.start : beside.start]:
        return False
    row = layout.row(cell.start)
    cells = layout.cells(row)
    if key_of(words) in captions:
        # "Role | Manager" is a pair if captions run down the column.
        near = (next(layout.column(cell, step), None) for step in (1, -1))
        listed = any(one and key_of(layout.of(one)[:REACH]) in captions for one in near)
        return not (listed and len(cells) == 2)
    if any(map(str.isdigit, words)):
        return False
    if reads_as_caption(words):
        return True
    if row + 1 == layout.line_count or len(layout.cells(row + 1)) < 2:
        return False
    opens_table = row == 0 or len(layout.cells(row - 1)) < 2
    alike = words.islower() and layout.of(cell).islower() and layout.page.sheet is not None
    plain = not any(map(str.isdigit, layout.of(layout.line(row))[:REACH]))
    if plain and any(key_of(layout.of(one)) in captions for one in cells[1::2]):
        return True
    return opens_table and plain and (len(cells) > 2 or alike or cell != cells[0])


def _values(
    target: Target, layout: Layout, place: Span, captions: frozenset[str]
) -> Iterator[tuple[Span, str | None]]:
    """The values in a place, each with the choice that it means, if the field has choices."""
    if place.end - place.start > REACH:
        return
    if target.field.type != "text":
        yield from judge(target.field, layout, place)
        return
    place = before_next_caption(layout, place, captions)
    for item in items(target, layout, place) if target.field.many else [place]:
        if value := _shaped(target, layout, item):
            yield value, None


def _identifier(target: Target, layout: Layout, place: Span) -> Span | None:
    """The common numbers all have a digit, but a spec's own code may be `QXZRTP` or `GB`."""
    if not target.concept.name and _LETTER_CODE.fullmatch(layout.text, *place):
        key = key_of(layout.of(place))
        return None if key in phrases("words.blank") or key in every_label() else place
    return code_in(layout, place)


def _shaped(target: Target, layout: Layout, span: Span) -> Span | None:
    if target.concept.shape == "identifier":
        return _identifier(target, layout, span)
    if aside := _ASIDE.search(layout.text, *span):
        span = Span(span.start, aside.start())
    key = key_of(layout.of(span))
    if (
        not key
        or key in phrases("words.blank")
        or (key[-1].isdigit() and key.rstrip("0123456789") in phrases("words.sections"))
        or _PLACEHOLDER.fullmatch(layout.text, *span)
        or any(
            hit.start == span.start for hit in lexicon("words.withheld").find(layout.text, *span)
        )
        or layout.text[span.end - 1] == ":"
    ):
        return None
    if target.concept.shape == "name":
        span = trim_name(layout, span)
        return span if is_name(layout, span, labelled=True) else None
    return span
