"""The grammar of units, and of quantities written in several: "5 ft 2 in"."""

import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from sourcemark.normalize.languages import table
from sourcemark.normalize.numerals import Figure, read_numeral, read_spelled
from sourcemark.normalize.passage import Passage

_SYMBOL = re.compile(
    r"([ \xa0\u2009\u202f]{0,3}|-)(?:([\[{(])([^\W\d_]{1,4})[\]})]|(M[23²³]|[^\W\d_²³]{1,5}+|''|[%％‰\"″”'′’℃℉]))"
)
_DEGREE_SIGN = re.compile(r" ?°")
_SCALE_LETTER = re.compile(r" ?([cfk])(?![a-z0-9])")
_POWER = re.compile(r"(?:\^|\*\*)?([23²³])(?!\d|[.,]\d)")
_SPACES = re.compile(r",? {0,2}")
_CLOSES = re.compile(r"[.,;)\n\t]| ?[x×] ?\d| (?:long|wide|high|tall|thick|deep)\b|\Z")
_TEMPERATURES = {"c": "degree_Celsius", "f": "degree_Fahrenheit", "k": "kelvin"}
_LENGTHS = ("meter", "mile", "yard", "foot", "inch")
_COMMONWEALTH = ("GB", "IE", "CA", "AU", "NZ", "IN", "ZA", "MY", "SG")


class Unit(NamedTuple):
    """A unit by pint's name, and where it ends."""

    name: str
    end: int
    symbol: bool = False


@cache
def _symbols() -> dict[str, str]:
    units = table("units")["units"]
    listed = {s: name for name, (_, symbols) in units.items() for s in symbols.split("|") if s}
    return listed | {"''": "inch"}


@cache
def _asked_only() -> frozenset[str]:
    return frozenset(table("units")["asked_only"].split("|"))


def read_unit(passage: Passage, position: int, *, asked: bool = False) -> Unit | None:
    """The unit that follows a number, with its power and what it is counted per."""
    asked = asked or passage.wanted == "quantity"
    unit = _temperature(passage, position) or _with_power(passage, position, asked=asked)
    if unit is None or unit.name == "percent" or unit.name.startswith("degree_"):
        return unit
    slash = passage.at(unit.end) == "/"
    after = unit.end + 1 if slash else passage.lexicon.per.skip(passage.folded, unit.end)
    if after > unit.end and (per := _with_power(passage, after, asked=slash)):
        if not per.name.startswith("degree_") and "/" not in per.name + unit.name:
            return Unit(f"{unit.name} / {per.name}", per.end, unit.symbol)
    return unit


def _temperature(passage: Passage, position: int) -> Unit | None:
    folded = passage.folded
    sign = _DEGREE_SIGN.match(folded, position)
    after = sign.end() if sign else passage.lexicon.degree.skip(folded, position)
    if after == position:
        return None
    name = passage.lexicon.units.after(folded, after)
    if name and name[0] in _TEMPERATURES.values():
        return Unit(name[0], name[2])
    letter = _SCALE_LETTER.match(folded, after)
    return Unit(_TEMPERATURES[letter[1]], letter.end()) if letter else None


def _with_power(passage: Passage, position: int, *, asked: bool) -> Unit | None:
    folded, lexicon = passage.folded, passage.lexicon
    before = lexicon.power_before.after(folded, position)
    unit = _simple(passage, before[2] if before else position, asked=asked or bool(before))
    if unit is None:
        return None
    if unit.name.endswith(_LENGTHS):
        if before:
            return Unit(f"{unit.name} ** {before[0]}", unit.end)
        if (raised := _POWER.match(folded, unit.end)) and passage.text[unit.end - 1].isalpha():
            return Unit(
                f"{unit.name} ** {2 if raised[1] in '2²' else 3}", raised.end(), unit.symbol
            )
        if after := lexicon.power_after.after(folded, unit.end):
            return Unit(f"{unit.name} ** {after[0]}", after[2])
    return None if before else unit


def _simple(passage: Passage, position: int, *, asked: bool) -> Unit | None:
    text = passage.text
    if name := passage.lexicon.units.after(passage.folded, position):
        unit, start, end = name
        gap = passage.folded[position:start]
        # On the next line or across a wide gap, a capital starts a label: "12\nDays overdue".
        if ("\n" not in gap and len(gap) < 3) or text[start].islower():
            return Unit(unit, end)
    found = _SYMBOL.match(text, position)
    if found is None:
        return None
    symbol = found[3] or found[4]
    if symbol not in _symbols() or (found[2] and len(symbol) == 1):
        return None
    if not asked and not _is_safe(passage, found, symbol):
        return None
    return Unit(_symbols()[symbol], found.end(), symbol=True)


def _is_safe(passage: Passage, found: re.Match[str], symbol: str) -> bool:
    """Whether a symbol can be trusted in running text."""
    gap, start, end = found[1], found.start(), found.end()
    if symbol in _asked_only() or symbol == "’":
        return False
    if symbol in ('"', "”"):  # not a closing quotation mark
        return passage.behind(start, 300).count('"') % 2 == 0 and not passage.at(end).isalnum()
    if symbol == "in":
        return not gap or bool(_CLOSES.match(passage.folded, end))
    if len(symbol) == 1 and symbol.isalpha():
        if len(gap) > 1 or gap == "-" or passage.at(end) in "'&" or (symbol in "sK" and not gap):
            return False
        return not (passage.at(end) in ".-" and passage.at(end + 1).isalpha())
    return True


def add_smaller_units(passage: Passage, figure: Figure, unit: Unit) -> Unit:
    """Add the rest of "5 ft 2 in" or "1 h 30" to the figure, in the first unit."""
    sizes = next((sizes for sizes in table("units")["compounds"] if unit.name in sizes), None)
    if sizes is None or len(figure.values) > 1 or figure.values[0] != int(figure.values[0]):
        return unit
    last = unit.name
    while True:
        position = passage.lexicon.conjunctions.skip(passage.folded, unit.end)
        spaces = _SPACES.match(passage.folded, position + (passage.at(position) in ".-"))
        position = spaces.end() if spaces else position
        read = read_numeral if passage.at(position).isdigit() else read_spelled
        part = read(passage, position) if passage.at(position).isalnum() else None
        if part is None or len(part.values) > 1:
            break
        smaller = _simple(passage, part.end, asked=True)
        if (
            last == "hour"
            and unit.symbol
            and part.end - part.start == 2
            and position <= unit.end + 1
        ):
            if smaller is None or smaller.name == "meter":  # "1h30", "1h 30m"
                smaller = Unit("minute", smaller.end if smaller else part.end)
        if smaller is None or not sizes.get(smaller.name, sizes[last]) < sizes[last]:
            break
        if part.values[0] * sizes[smaller.name] >= sizes[last]:
            break
        figure.values = (
            figure.values[0] + part.values[0] * sizes[smaller.name] / sizes[unit.name],
        )
        unit, last = unit._replace(end=smaller.end), smaller.name
    return unit


def add_half(passage: Passage, figure: Figure, unit: Unit) -> Unit:
    """Add the half in "deux heures et demie"."""
    for words in () if unit.symbol else passage.lexicon.numbers:
        half = words.added_fraction(passage.folded, unit.end)
        if half and half[0] == Decimal("0.5") and not read_unit(passage, half[1]):
            figure.values = tuple(value + half[0] for value in figure.values)
            return unit._replace(end=half[1])
    return unit


def regional_names(passage: Passage, unit: str) -> list[str]:
    """The units that a name such as "gallon" or "ton" may mean in the document's country."""
    head, slash, rest = unit.partition(" / ")
    regional: dict[str, list[str]] = table("units")["regional"]
    customs = passage.conventions.customs
    territory = customs.territory if customs else None

    def meant(name: str) -> list[str]:
        choices = regional.get(name, [name])
        if territory == "US" or (name != "any_ton" and territory not in _COMMONWEALTH):
            return choices[:1]
        return choices[1:] if territory == "GB" and choices[1:] else choices

    return [first + slash + second for first in meant(head) for second in meant(rest)]
