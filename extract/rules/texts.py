"""The words that stand by a label: names, codes, choices and yes-or-no answers."""

import re
from collections.abc import Iterator
from itertools import islice

from sourcemark.extract.rules.candidates import Candidate
from sourcemark.extract.rules.captions import Caption, lead, weigh
from sourcemark.extract.rules.layout import REACH, Layout, Span
from sourcemark.extract.rules.names import is_name, trim_name
from sourcemark.extract.rules.targets import Role, Target
from sourcemark.extract.rules.ticks import judge, ticked_label
from sourcemark.extract.rules.vocabulary import lexicon, phrases
from sourcemark.extract.rules.words import key_of

_SEPARATOR = re.compile(r"[:=?]|\s[-–—]\s|\.{3,}|_{3,}")
_PADDING = re.compile(r"(?:[\s:=#*_]|\.{2,}|[-–—]\s)*")
_NEXT_CAPTION = re.compile(r" (?:[A-Z][\w.]*(?: [a-z]+){0,2}) ?:(?:\s|\Z)")
# A code has a digit. Its parts may be spaced: `FT 2026/14`, `552 100 554`, `FR76 3000 4000`.
_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?:- )?(?=[A-Z]{0,2}\d))?(?=[\w./-]{0,30}\d)\w(?:[\w./-]*\w)?"
    r"(?: [/-] \d[\w/-]*\b(?![.,]\d))*"
)
_CODE_GROUP = re.compile(r" (?=[A-Z]{0,4}\d)[A-Z\d]{1,5}(?![\w/:%-]|[.,]\d)")
_CODE_GAP = re.compile(r"(?:[\s:=#.°º)\"-]|\([^()]{1,20}\))*")
_LIST_BREAK = re.compile(r" ?; ?|, (?![A-Z][\w.]{0,4}(?:[,;]|\Z))| (?:and|et|und) ")
_REMARK = re.compile(r"\([^()]*\):?")
_PROPER = re.compile(r"[A-Z][\w'-]*(?:\.?\s(?:& |(?:de|du|da|van|von|der|of) )*[A-Z][\w'-]*)*")
_BULLET = re.compile(r"(?:[-–•*·]|\d{1,2}[.)])\s+")
_ASIDE = re.compile(r" \([^()]*\d[^()]*\)\.?\Z|,? [-–—] \d.*|(?<=[a-z]{5})\.\Z|[,;]\Z")


def texts(target: Target, layout: Layout, label: Span, captions: frozenset[str]) -> list[Candidate]:
    """The values that this label may name."""
    start = lead(layout, label)
    if target.field.type == "boolean" and (ticked := ticked_label(target, layout, label)):
        return [ticked]
    if target.concept.shape == "identifier" and (code := _code(target, layout, start, label)):
        return [code]

    cell, path = layout.cell(label.end - 1), layout.path(label.start)
    judged = target.field.type != "text"
    separator = _SEPARATOR.search(layout.text, label.end, min(cell.end, label.end + 80))
    end = path.end if path else separator.start() if separator else cell.end
    caption = weigh(target, layout, start, label, end) if end - start < REACH else None
    if caption is None or (caption.after and not (judged and separator)):
        if caption and separator and "(" in layout.text[label.end : label.end + 3]:
            caption = weigh(target, layout, start, label, label.end)
        else:
            return _in_sentence(target, layout, start, label)
    if caption is None or (not separator and layout.is_prose(label.start)):
        return []
    # The last words of a sentence are no caption, though they end their line.
    if not separator and (caption.before or layout.text[label.end + 1 : cell.end].endswith(".")):
        return _in_sentence(target, layout, start, label)

    found = []
    places = _places(target, layout, cell, separator.end() if separator else end, captions)
    for place, beside in places:
        for value, choice in _values(target, layout, place, captions):
            found.append(_candidate(layout, start if beside else place.start, value, caption))
            if choice:
                found[-1].key = found[-1].judged = choice
            found[-1].score -= not beside
    return found


def _candidate(layout: Layout, start: int, value: Span, caption: Caption) -> Candidate:
    key = key_of(layout.of(value))
    quote = Span(start, value.end)
    return Candidate(layout, quote, value, key, caption.score, caption.role, caption.doubt)


def _code(target: Target, layout: Layout, start: int, label: Span) -> Candidate | None:
    """The code after a label, with nothing but filler between."""
    text, end = layout.text, min(layout.line(layout.row(label.end - 1)).end, label.end + 120)
    path = layout.path(label.start)
    at = path.end if path else label.end
    fillers = {
        word.start: word.end
        for word in target.roles.read(text, label.start, end)
        if word.meaning is not None and word.meaning not in (Role.RIVAL, Role.OTHER)
    }
    at = max(at, fillers.get(label.start, 0))
    while True:
        at = _skip(_CODE_GAP, text, at, end)
        word_end = fillers.get(at)
        spaced = word_end and not re.match(r"[\w/-]|\.\w\D", text[word_end : word_end + 3])
        numbered = word_end and key_of(text[at:word_end]) in phrases("words.numbered")
        if not word_end or not (spaced or (numbered and text[word_end - 1] in "o#")):
            break
        if not numbered and text[at:word_end].isupper() and text[word_end + 1 :][:1].isdigit():
            break
        at = word_end
    value = _code_at(layout, at, end)
    caption = value and weigh(target, layout, start, label, at)
    if not value or not caption or caption.after or (caption.before and caption.role < Role.LABEL):
        return None
    found = _candidate(layout, start, value, caption)
    if caption.role is not Role.LABEL and layout.is_prose(label.start):
        found.score -= 3
        found.doubt = "a sentence mentions it"
    return found


def _skip(pattern: re.Pattern[str], text: str, start: int, end: int) -> int:
    found = pattern.match(text, start, max(start, end))
    return found.end() if found else start


def _code_at(layout: Layout, at: int, end: int) -> Span | None:
    code = _CODE.match(layout.text, at, end)
    if code is None:
        return None
    stop = code.end()
    if len(code[0].split()[-1]) <= 4:
        while group := _CODE_GROUP.match(layout.text, stop, end):
            stop = group.end()
    for mention in layout.mentions(max(0, at - 4), stop):
        whole = mention.start <= at and mention.end >= stop
        dated = mention.kind == "date" and not re.fullmatch(r"\d{4}[-/]\d+|\d+[-/]\d{4}", code[0])
        if whole and (dated or mention.kind == "money"):
            return None
        if dated and mention.start > code.end():
            stop = mention.start - 1
    if re.fullmatch(r"\d+[.,]\d\d", code[0]) or re.match(
        r",\d\d\b| ?%", layout.text[stop : stop + 4]
    ):
        return None
    return Span(at, stop)


def _places(
    target: Target, layout: Layout, cell: Span, at: int, captions: frozenset[str]
) -> Iterator[tuple[Span, bool]]:
    """Where a caption's value may be, and whether that is beside it rather than below."""
    text, line = layout.text, layout.line(layout.row(cell.start))
    at = _skip(_PADDING, text, at, line.end)
    if at < line.end:
        beside = Span(at, layout.cell(at).end)
        uncoded = target.concept.shape == "identifier" and not _code_at(layout, *beside)
        if at < cell.end or not (uncoded or _heads_a_column(layout, cell, beside, captions)):
            judged = target.field.type != "text"
            yield (Span(at, line.end) if judged else beside), True
            return
    column = (under for under in layout.column(cell) if not _REMARK.fullmatch(text, *under))
    most = None if target.field.many else 1 if layout.page.sheet is None else 4
    previous, listed = layout.row(cell.start), False
    for index, under in enumerate(islice(column, most)):
        row, words = layout.row(under.start), layout.of(under)
        bullet = _BULLET.match(words)
        if layout.page.sheet is None:
            ended = index and (row > previous + 1 or (listed and not bullet))
            if ended or layout.is_prose(under.start):
                return
            if target.concept.shape == "name" and (inner := _named(layout, under)):
                yield inner, False
                return
            if ":" in words:
                return
            # With a cell to its right that the caption lacks, this line is a caption and a value.
            if len(layout.cells(row)) > 1 == len(layout.cells(previous)) and not layout.page.boxes:
                return
        yield Span(under.start + (bullet.end() if bullet else 0), under.end), False
        previous, listed = row, bool(bullet)


def _named(layout: Layout, first: Span) -> Span | None:
    """In a block of captions under a party's heading, the value of the one that says "name"."""
    for cell in (first, *islice(layout.column(first), 4)):
        caption, colon, _ = layout.of(cell).partition(":")
        if not colon:
            return cell if cell != first and is_name(layout, cell, formal=True) else None
        if key_of(caption) in phrases("words.name", "company_name.labels", "company_name.short"):
            end = layout.line(layout.row(cell.start)).end
            at = _skip(_PADDING, layout.text, cell.start + len(caption), end)
            return Span(at, layout.cell(at).end) if at < end else None
    return None


def _heads_a_column(layout: Layout, cell: Span, beside: Span, captions: frozenset[str]) -> bool:
    """Whether the cell beside a caption is another caption, as in a table's header."""
    words = layout.of(beside)[:REACH]
    if key_of(words) in captions or ":" in words:
        return True
    if ":" in layout.text[cell.start : beside.start] or any(map(str.isdigit, words)):
        return False
    row = layout.row(cell.start)
    cells = layout.cells(row)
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
    if target.concept.shape != "address" and (cut := _NEXT_CAPTION.search(layout.text, *place)):
        place = Span(place.start, cut.start())
    breaks = _LIST_BREAK.finditer(layout.text, *place) if target.field.many else ()
    edges = [place.start, *(edge for found in breaks for edge in found.span()), place.end]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        if value := _shaped(target, layout, Span(start, end), captions):
            yield value, None


def _shaped(target: Target, layout: Layout, span: Span, captions: frozenset[str]) -> Span | None:
    if target.concept.shape == "identifier":
        return _code_at(layout, _skip(_CODE_GAP, layout.text, *span), span.end)
    if aside := _ASIDE.search(layout.text, *span):
        span = Span(span.start, aside.start())
    key = key_of(layout.of(span))
    if (
        not key
        or key in captions
        or key in phrases("words.blank")
        or layout.text[span.end - 1] == ":"
    ):
        return None
    if target.concept.shape == "name":
        span = trim_name(layout, span)
        return span if is_name(layout, span, labelled=True) else None
    return span


def _in_sentence(target: Target, layout: Layout, start: int, label: Span) -> list[Candidate]:
    """`The beneficial owner is Ada Okafor`: a name or a choice after a label and a verb."""
    sentence = layout.sentence(label.end)
    words = target.roles.read(layout.text, label.end, min(sentence.end, label.end + 48))
    verb = next(lexicon("words.is").find(layout.text, label.end, sentence.end), None)
    if verb is None or any(w.meaning is not Role.FILLER for w in words if w.start < verb.start):
        return []
    caption = weigh(target, layout, start, label, verb.start)
    if caption is None or caption.role is Role.HINT or verb.start > label.end + 40:
        return []
    place = Span(_skip(_PADDING, layout.text, verb.end, sentence.end), sentence.end)
    values: list[tuple[Span, str | None]] = []
    if target.field.type != "text":
        values = list(judge(target.field, layout, place))
    else:
        while name := _PROPER.match(layout.text, *place):
            values.append((trim_name(layout, Span(*name.span())), None))
            more = _LIST_BREAK.match(layout.text, name.end())
            if not more or not target.field.many:
                break
            place = Span(more.end(), place.end)
    found = []
    for value, choice in values:
        one = _candidate(layout, label.start, value, caption)
        one.key, one.judged = choice or one.key, choice
        one.score -= 3
        one.doubt, one.prose = "a sentence mentions it", True
        found.append(one)
    return found
