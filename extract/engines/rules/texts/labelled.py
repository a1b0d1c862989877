"""The words that stand by a label: names, codes, choices and yes-or-no answers."""

import re
from collections.abc import Iterator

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
from sourcemark.extract.engines.rules.texts.sentences import LIST_BREAK, defined_party, in_sentence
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
_NEXT_CAPTION = re.compile(r" (?:[A-Z][\w.]*(?: [a-z]+){0,2}) ?:(?:\s|\Z)")
_POSTCODE = re.compile(r"\b(?:\d{4,5}|[A-Z]\w{1,3} \d[A-Z]{2})\b")
# An address, or any other value, runs on for no more lines than this.
_MOST_LINES = 4
# A value this long may have reached the margin.
_WRAPS_FROM = 40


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
    coded = target.concept.shape == "identifier"
    if coded and cites_law(layout, label):
        return []
    start = lead(layout, label)
    if target.field.type == "boolean" and (ticked := ticked_label(target, layout, label)):
        return [ticked]
    if coded and (code := labelled_code(target, layout, start, label)):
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
    if coded and numbers_a_party(layout, caption):
        return []

    found = []
    places = _places(target, layout, cell, separator.end() if separator else end, captions)
    for place, beside in places:
        below = not beside and not layout.is_sheet
        words = layout.of(place)[:REACH]
        if below and not judged and (key_of(words) in captions or reads_as_caption(words)):
            break
        for value, choice in _values(target, layout, place, captions):
            found.append(caption.candidate(layout, start if beside else place.start, value, choice))
            found[-1].score += 0 if beside else weights.UNDER_LABEL
            if not (judged or target.concept.shape) and layout.text.startswith(" (", value.end):
                found[-1].doubt = "the words in brackets after it may be part of it"
            if not beside and _may_be_anything(target, layout, cell):
                found[-1].doubt = "it stands under its label, which may be only a heading"
    if _may_mean_another(target, layout, label, end):
        shaped = target.concept.shape
        points = weights.NUMBER_LABEL_FOR_CODE if shaped else weights.NUMBER_LABEL_FOR_TEXT
        for one in found:
            one.weaken(points, "its label names a number, which the field does not")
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
    return [caption.candidate(layout, start, rest, choice) for at, choice in answers if at == rest]


def _may_be_anything(target: Target, layout: Layout, caption: Span) -> bool:
    """Whether neither a table nor the value's own form ties it to the caption above."""
    if target.concept.shape == "name" and not layout.is_sheet:
        return True  # a party's block holds other names too, and a long name wraps
    alone = not layout.is_sheet and len(layout.cells(layout.row(caption.start))) == 1
    return alone and target.field.type == "text" and not target.concept.shape


def _may_mean_another(target: Target, layout: Layout, label: Span, end: int) -> bool:
    """`Employee no.` is a weak label for an employee."""
    if target.concept.shape == "identifier" or target.field.type != "text":
        return False
    return layout.says(label.end, max(label.end, end), "words.numbered")


def _places(
    target: Target, layout: Layout, cell: Span, at: int, captions: frozenset[str]
) -> Iterator[tuple[Span, bool]]:
    """Where a caption's value may be, and whether that is beside it rather than below."""
    line = layout.line_at(cell.start)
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
        heading = uncoded or _is_caption(target, layout, beside)
        heading = heading or _heads_a_column(layout, cell, beside, captions)
        if at < cell.end or answered or not heading:
            yield (Span(at, line.end) if judged else _run_on(target, layout, beside)), True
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
        if not layout.is_sheet:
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
        place = _run_on(target, layout, place)
        if wraps and not layout.is_sheet and place == under:
            yield from filter(None, [block_name(layout, under, wraps=True)])
        else:
            yield place
        previous, listed = row, bool(bullet)


def _is_caption(target: Target, layout: Layout, cell: Span) -> bool:
    """Whether a cell holds a rival's label, and nothing but known words beside it."""
    words = target.roles.read(layout.text, cell.start, min(cell.end, cell.start + REACH))
    meanings = [word.meaning for word in words]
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
    alike = words.islower() and layout.of(cell).islower() and layout.is_sheet
    plain = not any(map(str.isdigit, layout.of(layout.line(row))[:REACH]))
    if plain and any(layout.key(one) in captions for one in cells[1::2]):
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
    place = _before_next_caption(layout, place, captions)
    for item in _items(target, layout, place) if target.field.many else [place]:
        if value := _shaped(target, layout, item):
            yield value, None


def _identifier(target: Target, layout: Layout, place: Span) -> Span | None:
    """The common numbers all have a digit, but a spec's own code may be `QXZRTP` or `GB`."""
    if not target.concept.name and _LETTER_CODE.fullmatch(layout.text, *place):
        key = layout.key(place)
        return None if key in phrases("words.blank") or key in every_label() else place
    return code_in(layout, place)


def _shaped(target: Target, layout: Layout, span: Span) -> Span | None:
    if target.concept.shape == "identifier":
        return _identifier(target, layout, span)
    if aside := _ASIDE.search(layout.text, *span):
        span = Span(span.start, aside.start())
    key, withheld = layout.key(span), lexicon("words.withheld").find(layout.text, *span)
    if (
        not key
        or key in phrases("words.blank")
        or (key[-1].isdigit() and key.rstrip("0123456789") in phrases("words.sections"))
        or _PLACEHOLDER.fullmatch(layout.text, *span)
        or any(hit.start == span.start for hit in withheld)
        or layout.text[span.end - 1] == ":"
    ):
        return None
    if target.concept.shape == "name":
        span = trim_name(layout, span)
        return span if is_name(layout, span, labelled=True) else None
    return span


def _run_on(target: Target, layout: Layout, place: Span) -> Span:
    """A value with the lines that it runs on to."""
    if layout.is_sheet or layout.content.conventions.keyed:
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


def _before_next_caption(layout: Layout, place: Span, captions: frozenset[str]) -> Span:
    """`Civil engineer Account number: 12`: a known label shows best where the value stops."""
    following = _NEXT_CAPTION.search(layout.text, *place)
    if following is None:
        return place
    spaces = (at for at in range(place.start, following.start()) if layout.text[at] == " ")
    known = (at for at in spaces if key_of(layout.text[at : following.end()]) in captions)
    return Span(place.start, next(known, following.start()))


def _items(target: Target, layout: Layout, place: Span) -> list[Span]:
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
