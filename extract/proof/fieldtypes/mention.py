"""Dates, money, quantities and numbers: always read from the whole mention pointed at."""

import re
from dataclasses import replace
from typing import cast

from sourcemark.domain.documents import ADDED_UP
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Mention, Money, Parsed, Quantity
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.date_ranges import ranges_at
from sourcemark.extract.proof.fieldtypes.in_statement import with_side, yearless
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue, Unproved
from sourcemark.extract.quotes import Offsets, whole_first
from sourcemark.normalize.candidates import with_readings
from sourcemark.normalize.context.captions import says
from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.units import convert

_NOUNS = {"date": "date", "money": "amount of money", "quantity": "quantity", "number": "number"}
_SETTLED_BY = {
    "form": "from its form alone",
    "locale": "under the given locale",
    "document": "as the document writes its other dates and numbers",
    "language": "as is usual in the document's language",
}
_DIGIT = re.compile(r"\d")
_FIGURE = re.compile(r"\d(?s:.*\d)?")
_BROKEN_WORD = re.compile(r"[^\W\d][-\u00ad]\n[^\W\d]")
_EARLIER = re.compile(r"\n|[.;] ")
_LONGEST_CAPTION = 80
_TIME = re.compile(
    r"\d{1,2}(?:[:h]\d\d|(?:\.\d\d)? ?(?:[ap]\.?m\b|h\b|uhr|uur))|(?<=\dT)\d+", re.IGNORECASE
)


def read(content: Content, field: Field, claim: LocatedPointer) -> list[StatedValue]:
    text, kind = claim.page.text, field.type
    try:
        spans = whole_first(text, claim.spans())
    except Unproved:
        if claim.pieced and (figure := _FIGURE.search(claim.words)):
            return _apart(content, field, claim, figure[0])
        raise
    if field.range and (ends := _range_ends(content, field, claim, spans)):
        return ends
    in_column = spans if kind == "date" and "." in field.name else ()
    if days := [day for span in in_column if (day := yearless(content, claim.page, *span))]:
        stated = (_statement(field, text, (day.start, day.end), day) for day in days)
        return [one.capped("inferred", "its year is from the statement's period") for one in stated]
    readings = [
        (span, with_side(content, field, claim.page.number, mention))
        for span in spans
        if (mention := content.read_at(kind, claim.page.number, *span))
        and _stated_by(text, span, mention)
    ]
    if not readings:
        raise Unproved(f"the value's words do not state one {_NOUNS[kind]}")
    statements = [_statement(field, text, span, mention) for span, mention in readings]
    # "250 €" in "1 250 €, of which tax 250 €" most likely means the mention that is just that.
    exact = [s for s, (span, _) in zip(statements, readings, strict=True) if s.span == span]
    if exact and any(other.values.keys() != exact[0].values.keys() for other in statements):
        return [s.capped("to_verify", "its words are also in another value quoted") for s in exact]
    return exact or statements


def _apart(content: Content, field: Field, claim: LocatedPointer, figure: str) -> list[StatedValue]:
    """A figure whose currency, unit or scale is in another piece, such as its column's header.

    The figure must be in one place, and the page's own reading of it must be what was claimed.
    """
    claimed, whole = content.read_as(field.type, claim.words), (0, len(claim.words))
    meant = _statement(field, claim.words, whole, claimed).values if claimed else {}
    stated = read(content, field, claim._replace(words=figure, pieced=False))
    if agreed := [each for each in stated if each.values.keys() <= meant.keys()]:
        return agreed
    bare = {_less_full(cast(Parsed, value)) for value in meant.values()}
    if agreed := [each for each in stated if not meant or each.values.keys() <= bare]:
        return [each.capped("to_verify", "only its figure could be proved") for each in agreed]
    raise Unproved("the page does not join the quote's pieces into that value")


def _range_ends(
    content: Content, field: Field, claim: LocatedPointer, spans: list[Offsets]
) -> list[StatedValue]:
    """The field's end of each range that the words are, or are a part of."""
    text, ends = claim.page.text, []
    for span in spans:
        for found in ranges_at(content, claim.page, *span):
            if not _digits_outside(text, span, found.span):
                end = found.side(field.range or "")
                statement = _statement(field, text, (end.start, end.end), end)
                basis = f"{statement.basis} It is the {field.range} of a range."
                ends.append(replace(statement, span=found.span, basis=basis))
    return ends


def _stated_by(text: str, pointed: Offsets, mention: Mention) -> bool:
    """Whether the words are about this mention's figure and no other, and it ends with a word."""
    start, end = mention.start, mention.end
    if _digits_outside(text, pointed, (start, end)):
        return False
    if _BROKEN_WORD.search(text, max(end - 2, start), end + 3):  # "4 mil-\nlion" is not 4 mil
        return False
    # "€" or "March" alone points at no figure.
    return bool(_DIGIT.search(text, *pointed)) or not _DIGIT.search(text, start, end)


def _digits_outside(text: str, span: Offsets, other: Offsets) -> bool:
    return bool(_DIGIT.search(text, span[0], other[0]) or _DIGIT.search(text, other[1], span[1]))


def _statement(field: Field, text: str, pointed: Offsets, mention: Mention) -> StatedValue:
    mention = _as_loss(field, text, _without_time(text, pointed, mention))
    values = list(mention.readings)
    basis = f"Read as one {_NOUNS[field.type]}, {_SETTLED_BY[mention.basis]}"
    if mention.note:
        basis += f" ({mention.note})"
    if field.unit:
        values = [_converted(value, field.unit) for value in values]
        basis += f", and given in {field.unit}"
    statement = StatedValue(
        {value: value for value in values},
        (mention.start, mention.end),
        f"{basis}.",
        implies=_less_full(values[0]),
    )
    if len(statement.values) > 1:
        reason = mention.note or "it can be read in more than one way"
        return replace(statement, reason=reason, basis="Nothing settles how to read it.")
    if mention.value is None:
        statement = statement.capped("to_verify", mention.note)
    if mention.basis == "language":
        statement = statement.capped("inferred", "only the document's language settles its reading")
    if text.endswith(f"{ADDED_UP}: ", 0, mention.start):
        why = "the file states only its parts, which add up to it"
        statement = statement.capped("inferred", why)
    if mention.doubt:
        statement = statement.capped("to_verify", mention.doubt)
    if _digits_outside(text, (mention.start, mention.end), pointed):
        statement = statement.capped("to_verify", "only some of its digits were pointed at")
    return statement


def _as_loss(field: Field, text: str, mention: Mention) -> Mention:
    """To a field for the profit, "a loss of $45 million" is negative, though it has no minus."""
    name, value = fold(field.name).replace("_", " "), mention.value
    if not isinstance(value, Money) or value.amount <= 0 or not says("profit", name):
        return mention
    before = text[max(mention.start - _LONGEST_CAPTION, 0) : mention.start]
    caption = fold(_EARLIER.split(before.rstrip())[-1])
    if not says("loss", caption) or says("profit", caption):
        return mention
    both = (replace(value, amount=-value.amount), value)
    return with_readings(mention, both, "it is called a loss, but has no minus sign")


def _without_time(text: str, pointed: Offsets, mention: Mention) -> Mention:
    """A date and time as the date alone, if the words pointed at leave the time out."""
    time = mention.kind == "date" and _TIME.search(text, mention.start, mention.end)
    if not time or pointed[1] > time.start():
        return mention
    digits = _DIGIT.finditer(text, pointed[1], time.start())
    return replace(
        mention,
        end=max((digit.end() for digit in digits), default=pointed[1]),
        value=mention.value and _day(mention.value),
        candidates=tuple(map(_day, mention.candidates)),
    )


def _day(value: Parsed) -> Parsed:
    return Date(value.iso.partition("T")[0]) if isinstance(value, Date) else value


def _less_full(value: Parsed) -> Parsed | None:
    less = Money(value.amount, None) if isinstance(value, Money) else _day(value)
    return None if less == value else less


def _converted(value: Parsed, unit: str) -> Parsed:
    try:
        return convert(value, unit) if isinstance(value, Quantity) else value
    except ValueError:
        raise Unproved(f"the quantity has the wrong dimension to be given in {unit}") from None
