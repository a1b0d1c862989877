"""Read a text that is one value and nothing else."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import localcontext
from functools import lru_cache
from typing import TypeVar

from sourcemark.domain.errors import Ambiguous
from sourcemark.domain.values import Date, Kind, Mention, Money, Number, Quantity
from sourcemark.normalize.amounts import read_amount
from sourcemark.normalize.amounts.lone_money import plain_money
from sourcemark.normalize.amounts.numerals import VULGAR
from sourcemark.normalize.candidates import magnitudes, with_readings
from sourcemark.normalize.context.conventions import Conventions, survey
from sourcemark.normalize.dates import NotADate, read_date, with_time
from sourcemark.normalize.dates.times import read_clock
from sourcemark.normalize.dates.timestamps import from_compact, from_rarer_iso, from_unix
from sourcemark.normalize.lexicon.folds import Index, fold
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.lexicon.vocabulary import Lexicon, lexicon_for
from sourcemark.normalize.passage import ARITHMETIC, Passage
from sourcemark.normalize.units import unit_in_full

V = TypeVar("V", Date, Money, Quantity, Number)

LONGEST_VALUE = 1000  # characters; the longest amount in words is far shorter

_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x061C, 0xFEFF])  # marks of width and direction
_OPENING = re.compile(rf"(?<![a-z])[a-z]|(?<![\da-z.,€])[.,]\d|(?<!\d)\d|[{VULGAR}]")
_AFTER_LEAD = re.compile(r"[ .,]*")
_BEFORE_AMOUNT = ("", "a ", "an ")
_NUMBER_AND_UNIT = re.compile(r"([^a-zA-Z]*\d) ?([^\W\d].*)")


def parse_date(text: str, locale: str | None = None) -> Date:
    """Read a date, at the precision written. Raises ValueError, or its subclass Ambiguous."""
    passage = _passage(text, locale, "date")
    folded, why = passage.folded, "is not a date with a year"
    if folded[:9].isdigit():
        with localcontext(ARITHMETIC):
            if moment := from_unix(folded) or from_compact(folded):
                return Date(moment)
    if moment := from_rarer_iso(passage.text):
        return Date(moment)
    for position, time in _date_starts(passage):
        found = read_date(passage, position, timed=not time)
        if isinstance(found, NotADate):
            why = found.why
        elif found and not folded[found.end :].strip(" .,;"):
            return _value(with_time(passage, found, time, found.end) if time else found, Date, text)
    raise ValueError(f"{_shown(text)} {why}")


def _date_starts(passage: Passage) -> Iterator[tuple[int, str]]:
    """Where the date may start, past a weekday, "on the" or a time, with that time."""
    position, time = 0, ""
    while position < len(passage.folded):
        yield position, time
        if lead := passage.lexicon.date_leads.after(passage.folded, position):
            end = lead[2]
        elif not time and (clock := read_clock(passage, position, announced=False)):
            time, end = clock
        else:
            return
        gap = _AFTER_LEAD.match(passage.folded, end)
        position = gap.end() if gap else end


def parse_money(text: str, locale: str | None = None) -> Money:
    """Read an amount of money. Its currency is None unless the text or locale settles one."""
    if len(text) <= LONGEST_VALUE and (plain := plain_money(fold(text), *_customary(locale))):
        return plain
    found = _amount(_passage(text, locale, "money"))
    if found and found.kind == "number":
        found = with_readings(found, [Money(amount, None) for amount in magnitudes(found)])
    if not found or found.kind != "money":
        raise ValueError(f"{_shown(text)} is not one amount of money")
    return _value(found, Money, text)


def parse_quantity(text: str, locale: str | None = None) -> Quantity:
    """Read a number with its unit. Raises ValueError, or its subclass Ambiguous."""
    passage = _passage(text, locale, "quantity")
    found = _amount(passage)
    if not found or found.kind != "quantity":
        found = _in_rarer_unit(passage.text, locale)
    if not found:
        raise ValueError(f"{_shown(text)} is not one number with a known unit")
    return _value(found, Quantity, text)


def _in_rarer_unit(text: str, locale: str | None) -> Mention | None:
    """A quantity in a unit that only pint knows, such as "5 furlongs" or "3 meter ** 2"."""
    parts = _NUMBER_AND_UNIT.fullmatch(text)
    number = parts and _amount(_passage(parts[1], locale, "number"))
    if not parts or not number or number.kind != "number" or not (unit := unit_in_full(parts[2])):
        return None
    return with_readings(number, [Quantity(magnitude, unit) for magnitude in magnitudes(number)])


def parse_number(text: str, locale: str | None = None) -> Number:
    """Read a number in digits or words. Raises ValueError, or its subclass Ambiguous."""
    found = _amount(_passage(text, locale, "number"))
    if not found or found.kind != "number":
        raise ValueError(f"{_shown(text)} is not one number")
    return _value(found, Number, text)


@lru_cache(maxsize=256)
def _customary(locale: str | None) -> tuple[Conventions, Lexicon]:
    conventions = survey([], locale)
    return conventions, lexicon_for(conventions.language, conventions.locale, every=True)


def _passage(text: str, locale: str | None, wanted: Kind) -> Passage:
    if len(text) > LONGEST_VALUE:
        raise ValueError(f"{_shown(text)} is over {LONGEST_VALUE} characters; use find_mentions")
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    return Passage(Index(" ".join(text.split())), _customary(locale)[0], wanted, alone=True)


def _amount(passage: Passage) -> Mention | None:
    folded = passage.folded
    with localcontext(ARITHMETIC):
        for opening in _OPENING.finditer(folded):
            found = read_amount(passage, opening.start(), None)
            if found and folded[: found.start] in _BEFORE_AMOUNT:
                rest = folded[found.end :].strip(" .,;")
                if not rest or rest in in_any_language("money", "qualifiers"):
                    return found
            if folded[opening.start()].isdigit():
                break
    return None


def _value(mention: Mention, kind: type[V], text: str) -> V:
    if isinstance(mention.value, kind):
        return mention.value
    raise Ambiguous(f"{_shown(text)} is ambiguous: {mention.note}", mention.candidates)


def _shown(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:60] + "…")
