"""Give a bare value the currency, scale, unit or meaning that its table or key states."""

import re
from bisect import bisect_right
from dataclasses import replace
from decimal import Decimal

from sourcemark.normalize.conventions import Conventions
from sourcemark.normalize.folding import fold
from sourcemark.normalize.headings import (
    ScaleHeading,
    Surroundings,
    date_key,
    scale_headings,
    surroundings,
    table_at,
)
from sourcemark.normalize.measures import read_unit, regional_names
from sourcemark.normalize.numerals import times_ten_to
from sourcemark.normalize.passage import Passage
from sourcemark.normalize.times import from_serial, from_unix
from sourcemark.normalize.values import Date, Mention, Money, Number, Quantity, Value

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_MACHINE_DATE = re.compile(r"\d{5}(?:[.,]\d+)?|\d{8,13}(?:\.\d+)?")
_CURRENCY_KEY = re.compile(
    r"currenc|devise|wahrung|waehrung|moneda|divisa|valuta|moeda|munt|ccy|\bcur"
)
_UNIT_IN_HEADING = re.compile(r"[(\[_,]|\b(?:in|en|em)\b")
_SENTENCE = re.compile(r"(?:[^\W\d]+,? ){12}")
_TABLE_REACH = 6000  # characters below a heading within which its table is taken to lie


def magnitude(value: Value) -> Decimal:
    """The number in a value that is not a date."""
    match value:
        case Money(number) | Quantity(number) | Number(number):
            return number
        case _:
            raise TypeError("a date has no magnitude")


def readings(mention: Mention) -> tuple[Value, ...]:
    """A mention's value, or else its candidates."""
    return (mention.value,) if mention.value else mention.candidates


def with_readings(mention: Mention, values: list[Value]) -> Mention:
    """The mention with other values, and their kind."""
    kinds = {Date: "date", Money: "money", Quantity: "quantity", Number: "number"}
    distinct = tuple(dict.fromkeys(values))
    value, candidates = (distinct[0], ()) if len(distinct) == 1 else (None, distinct)
    return replace(mention, kind=kinds[type(values[0])], value=value, candidates=candidates)  # type: ignore[arg-type]


def machine_date(passage: Passage, start: int, end: int) -> Mention | None:
    """A Unix time, a spreadsheet's serial or 20260312, under a key that says it is a date."""
    written = passage.folded[start:end]
    if not _MACHINE_DATE.fullmatch(written):
        return None
    around = surroundings(passage.text, start, end)
    names = (around.heading,) if len(around.row) > 2 else (around.heading, around.label)
    keys = {date_key(name, passage.conventions.language) for name in names} - {None}
    if not keys:
        return None
    iso, note = from_unix(written), "a Unix time"
    if iso is None and "date" in keys:
        iso, note = from_serial(written), "a spreadsheet's serial date"
    return Mention("date", start, end, Date(iso), basis="document", note=note) if iso else None


def as_money(passage: Passage, mention: Mention) -> Mention:
    """Read a bare number as money."""
    around = surroundings(passage.text, mention.start, mention.end)
    currency = _currency_around(around, passage.conventions)
    money = with_readings(mention, [Money(magnitude(v), currency) for v in readings(mention)])
    return under_heading(passage, money)


def _currency_around(around: Surroundings, conventions: Conventions) -> str | None:
    in_column = [cell for heading, cell in around.row if _CURRENCY_KEY.search(fold(heading))]
    sources = [(cell, True) for cell in (*in_column[: len(in_column) == 1], *around.neighbours)]
    for source, whole in (*sources, (around.heading, False), (around.label, False)):
        if len(found := _currencies_in(source.strip(), conventions, whole=whole)) == 1:
            return found.pop()
    return conventions.currency


def _currencies_in(text: str, conventions: Conventions, *, whole: bool) -> set[str | None]:
    folded, codes, end = fold(text), set(), 0
    phrases = Passage(text, folded, conventions).currencies
    for token in _TOKEN.finditer(folded, 0, 1 if whole else len(text)):
        if token.start() >= end and (found := phrases.after(folded, token.start())):
            currency, start, end = found
            written = text[start:end]
            if whole:
                sure = end == len(text) and (
                    not currency.wordlike or len(written) == 3 and written.isupper()
                )
            else:
                priced = (
                    folded[end : end + 2].strip()[:1].isdigit()
                    or folded[:start].rstrip()[-1:].isdigit()
                )
                cased = currency.form != "code" or currency.any_case or written.isupper()
                sure = cased and not currency.wordlike and not (priced and currency.form != "code")
            if sure:
                codes.add(conventions.resolve(currency)[0])
    return codes


def as_quantity(passage: Passage, mention: Mention) -> Mention | None:
    """Read a bare number with the unit in the next cell, its column's heading or its label."""
    around = surroundings(passage.text, mention.start, mention.end)
    following = around.neighbours[:1] if passage.at(mention.end) == "\t" else ()
    places = [(cell.strip(), 0) for cell in following]
    for name in (around.heading, around.label):
        places += [(name, cue.end()) for cue in _UNIT_IN_HEADING.finditer(name)]
    for text, position in places:
        words = Passage(text, fold(text), passage.conventions)
        unit = read_unit(words, position, asked=True)
        if unit and not text[unit.end :].strip(" )]:.="):
            names = regional_names(words, unit.name)
            return with_readings(
                mention, [Quantity(magnitude(v), n) for v in readings(mention) for n in names]
            )
    return None


def under_heading(passage: Passage, mention: Mention) -> Mention:
    """Apply a heading such as "in thousands" to an amount, or say that it may apply."""
    stated = passage.conventions.scale_heading
    if stated is None or _has_own_scale(passage, mention):
        return mention
    around = surroundings(passage.text, mention.start, mention.end)
    for name in (around.heading, around.label):
        if len(own := scale_headings.__wrapped__(name)) == 1:
            return _scaled(mention, own[0], sure=not own[0].has_exceptions)
    headings = scale_headings(passage.text)
    index = bisect_right(headings, mention.start, key=lambda heading: heading.start) - 1
    if index >= 0:
        heading, stated = headings[index], headings[index].words
        if _governs(passage, heading, mention):
            return _scaled(mention, heading, sure=not heading.has_exceptions)
    return replace(mention, doubt=mention.doubt or f"the heading {stated!r} may scale this amount")


def _has_own_scale(passage: Passage, mention: Mention) -> bool:
    written, lexicon = passage.folded[mention.start : mention.end], passage.lexicon
    for token in _TOKEN.finditer(written):
        marker = passage.currencies.after(written, token.start())
        if marker and marker[0].power:
            return True
        if lexicon.scales.after(token[0], 0) or lexicon.short_scales.after(token[0], 0):
            return True
    return False


def _governs(passage: Passage, heading: ScaleHeading, mention: Mention) -> bool:
    """Whether the amount is in a row of the table that the heading stands over."""
    text = passage.text
    if rows := table_at(text, mention.start):
        if heading.start >= rows[0]:  # in the table: it covers all only from the first column
            line = text.rfind("\n", rows[0], heading.start) + 1 or rows[0]
            first_row = line == rows[0] and "\t" not in text[line : heading.start]
            return first_row and text.find("\n", heading.end, mention.start) >= 0
        between = text[heading.end : rows[0]] if rows[0] - heading.end < _TABLE_REACH else "\t"
        rest_of_line, _, below = between.partition("\n")
        return (
            "\t" not in between
            and below.count("\n") <= 3
            and not _SENTENCE.search(rest_of_line + below)
        )
    if mention.start - heading.end > _TABLE_REACH:
        return False
    between = text[heading.end : mention.start]
    ends_row = re.match(r"[ \d.,()%$€£-]*(?:\n|\Z)", text[mention.end : mention.end + 200])
    return (
        "\n" in between
        and bool(ends_row)
        and not _SENTENCE.search(between)
        and "\n\n\n" not in between
    )


def _scaled(mention: Mention, heading: ScaleHeading, *, sure: bool) -> Mention:
    values: list[Value] = [
        replace(value, amount=times_ten_to(value.amount, heading.power))
        for value in readings(mention)
        if isinstance(value, Money)
    ]
    doubt = None if sure else f"the heading {heading.words!r} has exceptions"
    note = f"scaled by the heading {heading.words!r}"
    return replace(with_readings(mention, values), note=note, doubt=mention.doubt or doubt)
