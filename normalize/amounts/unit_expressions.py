"""The grammar of units: a name or a symbol, its power, and what it is multiplied or divided by."""

import re
from decimal import Decimal
from typing import NamedTuple

from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.lexicon.unit_names import asked_only, unit_symbols
from sourcemark.normalize.passage import Passage

_SYMBOL = re.compile(
    r"""(?P<gap>[ \xa0\u2009\u202f]{0,3}|-)
        (?:[\[{(](?P<bracketed>[^\W\d_]{2,4})[\]})]
          |(?P<symbol>M[23²³]|[^\W\d_²³]{1,6}+|''|[%％‰"″”'′’℃℉]))""",
    re.VERBOSE,
)
_DEGREE_SIGN = re.compile(r" ?°")
_SCALE_LETTER = re.compile(r" ?([cfk])(?![a-z0-9])")
_POWER = re.compile(r"(?:\^|\*\*)?([23²³])(?!\d|[.,]\d)")
_SLASH = re.compile(r"/| / ")
_HUNDRED = re.compile(r" ?100(?![\d.,])")
_CLOSES = re.compile(r"[.,;)\n\t]| ?[x×] ?\d| (?:long|wide|high|tall|thick|deep)\b|\Z")
_STREET = re.compile(r"\.? (?:[A-Z][a-z]|\d+(?:st|nd|rd|th))")
_TEMPERATURES = {"c": "degree_Celsius", "f": "degree_Fahrenheit", "k": "kelvin"}
_RAISED = ("meter", "mile", "yard", "foot", "inch", "second")
_COMMONWEALTH = ("GB", "IE", "CA", "AU", "NZ", "IN", "ZA", "MY", "SG")
_MOST_TERMS = 4


class Unit(NamedTuple):
    """A unit by pint's name, and where it ends."""

    name: str
    end: int
    symbol: bool = False
    factor: Decimal = Decimal(1)  # a hundredth in "l/100 km"


def read_unit(passage: Passage, position: int, *, asked: bool = False) -> Unit | None:
    """The unit that follows a number. If `asked` for, risky symbols such as "A" count too."""
    asked = asked or passage.wanted == "quantity"
    if temperature := _temperature(passage, position, asked=asked):
        return temperature
    unit = _with_power(passage, position, asked=asked)
    if unit is None or unit.name == "percent" or unit.name.startswith("degree_"):
        return unit
    for _ in range(_MOST_TERMS):
        if not (longer := _divided(passage, unit) or _multiplied(passage, unit)):
            break
        unit = longer
    return unit


def _divided(passage: Passage, unit: Unit) -> Unit | None:
    slash = _SLASH.match(passage.folded, unit.end)
    after = slash.end() if slash else passage.lexicon.per.skip(passage.folded, unit.end)
    if after == unit.end:
        return None
    hundred = _HUNDRED.match(passage.folded, after)
    per = _with_power(passage, hundred.end() if hundred else after, asked=bool(slash))
    if per is None or per.name.startswith("degree_") or "/" in per.name:
        return None
    if hundred and slash and slash[0] != "/":
        return None  # "50 kg / 100 kg"
    factor = unit.factor / 100 if hundred else unit.factor
    return Unit(f"{unit.name} / {per.name}", per.end, unit.symbol, factor)


def _multiplied(passage: Passage, unit: Unit) -> Unit | None:
    """A product such as "N·m", "ft-lb" or "kW h"."""
    mark = passage.at(unit.end)
    if mark not in "·⋅*- " or not unit.symbol or "/" in unit.name:
        return None
    other = _with_power(passage, unit.end + 1, asked=mark in "·⋅*")
    if other is None or not other.symbol or not passage.at(unit.end + 1).isalpha():
        return None
    if mark == " " and not (unit.name.endswith(("watt", "ampere")) and other.name == "hour"):
        return None
    return Unit(f"{unit.name} * {other.name}", other.end, symbol=True)


def _temperature(passage: Passage, position: int, *, asked: bool) -> Unit | None:
    folded = passage.folded
    sign = _DEGREE_SIGN.match(folded, position)
    after = sign.end() if sign else passage.lexicon.degree.skip(folded, position)
    if after == position:
        return None
    name = passage.lexicon.units.after(folded, after)
    if name and name[0] in _TEMPERATURES.values():
        return Unit(name[0], name[2])
    if letter := _SCALE_LETTER.match(folded, after):
        return Unit(_TEMPERATURES[letter[1]], letter.end())
    return Unit("degree", after) if asked and passage.text[after - 1] != "º" else None


def _with_power(passage: Passage, position: int, *, asked: bool) -> Unit | None:
    folded, lexicon = passage.folded, passage.lexicon
    before = lexicon.power_before.after(folded, position)
    unit = simple_unit(passage, before[2] if before else position, asked=asked or bool(before))
    if unit is None or not unit.name.endswith(_RAISED):
        return None if before else unit
    if before:
        return Unit(f"{unit.name} ** {before[0]}", unit.end)
    if (raised := _POWER.match(folded, unit.end)) and passage.text[unit.end - 1].isalpha():
        return Unit(f"{unit.name} ** {2 if raised[1] in '2²' else 3}", raised.end(), unit.symbol)
    if after := lexicon.power_after.after(folded, unit.end):
        return Unit(f"{unit.name} ** {after[0]}", after[2])
    return unit


def simple_unit(passage: Passage, position: int, *, asked: bool) -> Unit | None:
    """One unit's name or symbol."""
    if name := passage.lexicon.units.after(passage.folded, position):
        unit, start, end = name
        gap = passage.folded[position:start]
        # On the next line or across a wide gap, a capital starts a label: "12\nDays overdue".
        near = ("\n" not in gap and len(gap) < 3) or passage.text[start].islower()
        if near and (asked or passage.folded[start:end] not in asked_only()):
            return Unit(unit, end)
    found = _SYMBOL.match(passage.text, position)
    symbol = found and (found["bracketed"] or found["symbol"])
    if not found or not symbol or symbol not in unit_symbols():
        return None
    if not asked and not _is_safe(passage, found, symbol):
        return None
    return Unit(unit_symbols()[symbol], found.end(), symbol=True)


def _is_safe(passage: Passage, found: re.Match[str], symbol: str) -> bool:
    """Whether a symbol can be trusted in running text."""
    gap, (start, end) = found["gap"], found.span()
    if symbol in asked_only():
        return False
    if symbol in ('"', "”"):  # not a closing quotation mark
        quoting = passage.behind(start, 300).count('"') % 2 or passage.at(end).isalnum()
        return not quoting and (not gap or bool(_CLOSES.match(passage.folded, end)))
    if symbol == "in":
        return not gap or bool(_CLOSES.match(passage.folded, end))
    if len(symbol) == 1 and symbol.isalpha():
        if len(gap) > 1 or gap == "-" or passage.at(end) in "'&" or (symbol in "sK" and not gap):
            return False
        if symbol == "W" and gap and _STREET.match(passage.text, end):
            return False
        return not (passage.at(end) in ".-" and passage.at(end + 1).isalpha())
    return True


def sizes_of(passage: Passage, unit: Unit) -> list[tuple[Decimal, str]]:
    """What a unit may mean in the document's country, as multiples of units that pint knows."""
    sizes = [(unit.factor, "")]
    for term in unit.name.split(" "):
        sizes = [
            (factor * Decimal(multiple or 1), f"{name} {meant}".strip())
            for factor, name in sizes
            for multiple, _, meant in (size.rpartition(" ") for size in _regional(passage, term))
        ]
    return sizes


def _regional(passage: Passage, name: str) -> list[str]:
    choices: list[str] = table("units")["regional"].get(name, [name])
    customs = passage.conventions.customs
    territory = customs.territory if customs else None
    if territory == "US" or len(choices) == 1:
        return choices[:1]
    if name == "any_pound":
        return choices[:1] if territory in _COMMONWEALTH else choices
    return choices[1:] if territory == "GB" else choices
