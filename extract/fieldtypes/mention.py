"""Dates, money, quantities and numbers: always read from the whole mention pointed at."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from sourcemark.extract.content import Content
from sourcemark.extract.fieldtypes.statement import Claim, Statement, Unproved
from sourcemark.extract.quotes import Span, whole_first
from sourcemark.normalize.mentions import read_as
from sourcemark.normalize.units import convert
from sourcemark.normalize.values import Date, Kind, Mention, Money, Quantity, Value

if TYPE_CHECKING:
    from sourcemark.extract.spec import Field

_NOUNS = {"date": "date", "money": "amount of money", "quantity": "quantity", "number": "number"}
_SETTLED_BY = {
    "form": "from its form alone",
    "locale": "under the given locale",
    "document": "as the document writes its other dates and numbers",
    "language": "as is usual in the document's language",
}
_DIGIT = re.compile(r"\d")
_TIME = re.compile(
    r"\d{1,2}(?:[:h]\d\d|(?:\.\d\d)? ?(?:[ap]\.?m\b|h\b|uhr|uur))|(?<=\dT)\d+", re.IGNORECASE
)


def read(content: Content, field: "Field", claim: Claim) -> list[Statement]:
    text, kind = claim.page.text, cast(Kind, field.type)
    spans = whole_first(text, claim.spans())
    mentions = content.mentions(claim.page.number)
    readings = [
        (span, mention)
        for span in spans
        if (mention := read_as(kind, text, *span, content.conventions, mentions))
        and (mention.value or mention.candidates)
        # "€" or "March" alone points at no figure.
        and (_DIGIT.search(text, *span) or not _DIGIT.search(text, mention.start, mention.end))
    ]
    if not readings:
        raise Unproved(f"the value's words do not state one {_NOUNS[kind]}")
    # "250 €" in "1 250 €, of which tax 250 €" means the mention that is just those words.
    exact = [(span, mention) for span, mention in readings if span == (mention.start, mention.end)]
    return [_statement(field, text, span, mention) for span, mention in exact or readings]


def _statement(field: "Field", text: str, pointed: Span, mention: Mention) -> Statement:
    mention = _without_time(text, pointed, mention)
    values = [mention.value] if mention.value else list(mention.candidates)
    basis = f"Read as one {_NOUNS[field.type]}, {_SETTLED_BY[mention.basis]}"
    if mention.note:
        basis += f" ({mention.note})"
    if field.unit:
        values = [_converted(value, field.unit) for value in values]
        basis += f", and given in {field.unit}"
    statement = Statement(
        {value: value.to_json() for value in values},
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
    if mention.doubt:
        statement = statement.capped("to_verify", mention.doubt)
    if _DIGIT.search(text, mention.start, pointed[0]) or _DIGIT.search(
        text, pointed[1], mention.end
    ):
        statement = statement.capped("to_verify", "only some of its digits were pointed at")
    return statement


def _without_time(text: str, pointed: Span, mention: Mention) -> Mention:
    """A date and time as the date alone, if the words pointed at leave the time out."""
    time = mention.kind == "date" and _TIME.search(text, mention.start, mention.end)
    if not time:
        return mention
    if pointed[1] <= time.start():
        digits = _DIGIT.finditer(text, pointed[1], time.start())
        mention = replace(mention, end=max((digit.end() for digit in digits), default=pointed[1]))
    elif time.start() == mention.start and pointed[0] >= time.end():
        mention = replace(mention, start=pointed[0])
    else:
        return mention
    value = mention.value and _day(mention.value)
    return replace(mention, value=value, candidates=tuple(map(_day, mention.candidates)))


def _day(value: Value) -> Value:
    return Date(value.iso.partition("T")[0]) if isinstance(value, Date) else value


def _less_full(value: Value) -> Value | None:
    less = Money(value.amount, None) if isinstance(value, Money) else _day(value)
    return None if less == value else less


def _converted(value: Value, unit: str) -> Value:
    try:
        return convert(value, unit) if isinstance(value, Quantity) else value
    except ValueError:
        raise Unproved(f"the quantity has the wrong dimension to be given in {unit}") from None
