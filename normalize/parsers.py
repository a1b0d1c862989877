"""Read a text that is one value and nothing else."""

import re
import unicodedata
from decimal import localcontext
from functools import lru_cache
from typing import TypeVar

from sourcemark.normalize.amounts import read_amount
from sourcemark.normalize.conventions import Conventions, survey
from sourcemark.normalize.dates import Refused, read_date
from sourcemark.normalize.errors import Ambiguous
from sourcemark.normalize.folding import fold
from sourcemark.normalize.numerals import VULGAR
from sourcemark.normalize.passage import ARITHMETIC, Passage
from sourcemark.normalize.tables import magnitude, readings, with_readings
from sourcemark.normalize.times import from_unix
from sourcemark.normalize.values import Date, Kind, Mention, Money, Number, Quantity

V = TypeVar("V", Date, Money, Quantity, Number)

LONGEST_VALUE = 1000  # characters; the longest amount in words is far shorter

_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x061C, 0xFEFF])  # marks of width and direction
_OPENING = re.compile(rf"(?<![a-z])[a-z]|(?<![\da-z.,])[.,]\d|(?<!\d)\d|[{VULGAR}]")
_AFTER_LEAD = re.compile(r"[ .,]*(?:-feira,? *)?")
_AROUND = re.compile(r"(?:an? )?|[ .,;]*(?:only\.?)?")


def parse_date(text: str, locale: str | None = None) -> Date:
    """Read a date, at the precision written. Raises ValueError, or its subclass Ambiguous."""
    passage = _passage(text, locale, "date")
    folded, position = passage.folded, 0
    if folded[:9].isdigit():
        with localcontext(ARITHMETIC):
            if moment := from_unix(folded):
                return Date(moment)
    while position < len(folded):
        found = read_date(passage, position)
        if isinstance(found, Mention) and not folded[found.end :].strip(" .,;"):
            return _value(found, Date, text)
        lead = passage.lexicon.date_leads.after(folded, position)
        if not lead or not (gap := _AFTER_LEAD.match(folded, lead[2])):
            if isinstance(found, Refused):
                raise ValueError(f"{_shown(text)} names a day that does not exist")
            break
        position = gap.end()
    raise ValueError(f"{_shown(text)} is not a date with a year")


def parse_money(text: str, locale: str | None = None) -> Money:
    """Read an amount of money. Its currency is None unless the text or locale settles one."""
    found = _amount(_passage(text, locale, "money"))
    if found and found.kind == "number":
        found = with_readings(found, [Money(magnitude(value), None) for value in readings(found)])
    if not found or found.kind != "money":
        raise ValueError(f"{_shown(text)} is not one amount of money")
    return _value(found, Money, text)


def parse_quantity(text: str, locale: str | None = None) -> Quantity:
    """Read a number with its unit. Raises ValueError, or its subclass Ambiguous."""
    found = _amount(_passage(text, locale, "quantity"))
    if not found or found.kind != "quantity":
        raise ValueError(f"{_shown(text)} is not one number with a known unit")
    return _value(found, Quantity, text)


def parse_number(text: str, locale: str | None = None) -> Number:
    """Read a number in digits or words. Raises ValueError, or its subclass Ambiguous."""
    found = _amount(_passage(text, locale, "number"))
    if not found or found.kind != "number":
        raise ValueError(f"{_shown(text)} is not one number")
    return _value(found, Number, text)


@lru_cache(maxsize=256)
def _conventions(locale: str | None) -> Conventions:
    return survey([], locale)


def _passage(text: str, locale: str | None, wanted: Kind) -> Passage:
    if len(text) > LONGEST_VALUE:
        raise ValueError(f"{_shown(text)} is over {LONGEST_VALUE} characters; use find_mentions")
    text = " ".join(unicodedata.normalize("NFC", text).translate(_INVISIBLE).split())
    return Passage(text, fold(text), _conventions(locale), wanted, alone=True)


def _amount(passage: Passage) -> Mention | None:
    folded = passage.folded
    with localcontext(ARITHMETIC):
        for opening in _OPENING.finditer(folded):
            found = read_amount(passage, opening.start(), None)
            if (
                found
                and _AROUND.fullmatch(folded, 0, found.start)
                and _AROUND.fullmatch(folded, found.end)
            ):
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
