"""The grammar of quantities: a figure with one unit, or with several as in "5 ft 2 in"."""

import re
from decimal import Decimal

from sourcemark.domain.values import Mention, Parsed, Quantity
from sourcemark.normalize.amounts.numerals import Figure, read_number
from sourcemark.normalize.amounts.scale_words import mark_lower_end, short_scale
from sourcemark.normalize.amounts.signs import FigureKind, take_sign
from sourcemark.normalize.amounts.unit_expressions import Unit, read_unit, simple_unit, sizes_of
from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.passage import Passage

_TELLING_PAIR = re.compile(r"'[ -]?\d[\d./ ]{0,6}(?:\"|'')| ?st \d\d? ?lb")  # 5'2", 12 st 4 lb
_BETWEEN_PARTS = re.compile(r"[.-]?,? {0,2}")
_CLAUSE_ENDS = re.compile(r"[.,;)]?(?:\Z|[\t\n])|[.,;)] | (?:de|x) ")
_PER_SOMETHING = re.compile(r"/[a-z\d]")
_IMPLIED = {"hour": "minute", "meter": "centimeter", "foot": "inch"}  # "1h30", "1m80", "6 ft 2"
_PUNCTUATED = ("foot", "pound", "year", "hour", "minute")  # "5 ft. 2 in.", "1 year, 6 months"
_WORDS_TOO = ("in", "ha", "min", "bar", "mo", "go", "ko", "gal")


def read_quantity(passage: Passage, figure: Figure, previous: Mention | None) -> Mention | None:
    """The figure as a quantity, if a unit follows it."""
    unit, powers = _unit_after(passage, figure)
    if unit is None or not _is_measured(passage, figure, unit):
        return None
    unit, values = _with_smaller_units(passage, figure, unit)
    following, last = passage.at(unit.end), passage.at(unit.end - 1)
    if following.isdigit() or (following.isalpha() and following != "x" and last.isalnum()):
        return None
    if following == "-" and passage.lexicon.units.after(passage.folded, unit.end):
        return None  # "acre-feet" are no acres
    figure.values, figure.end = values, unit.end
    if powers:
        figure.scale(powers, unit.end)
    _add_half(passage, figure, unit)
    if unit.name == "working_day":
        figure.doubt = "these are working days"
    elif _PER_SOMETHING.match(passage.folded, figure.end):
        figure.doubt = "it is counted per something that is not a unit"
    mark_lower_end(passage, figure, measured=True)
    take_sign(passage, figure, _sort(unit), previous)
    sizes = sizes_of(passage, unit)
    if len(sizes) > 1:
        figure.note = "the size of this unit depends on the country"
    return figure.mention("quantity", in_sizes(list(figure.signed_values()), sizes))


def in_sizes(numbers: list[Decimal], sizes: list[tuple[Decimal, str]]) -> list[Parsed]:
    """Each number in each size that its unit may have."""
    return [
        Quantity(number if factor == 1 else times_ten_to(number * factor, 0), name)
        for number in numbers
        for factor, name in sizes
    ]


def _sort(unit: Unit) -> FigureKind:
    if unit.name.startswith("degree_"):
        return "temperature"
    return "percentage" if unit.name == "percent" else "measure"


def _unit_after(passage: Passage, figure: Figure) -> tuple[Unit | None, tuple[int, ...]]:
    """The unit, and the powers of any abbreviated scale before it: "5 Mio. t", "0.5k miles"."""
    folded, end = passage.folded, figure.end
    scale = short_scale(passage, figure)
    if scale and passage.at(scale[1]) == " ":
        after = passage.lexicon.of.skip(folded, scale[1])
        counted = read_unit(passage, after)
        direct = read_unit(passage, end)
        # "5 mm in" and "5 m cubed" start with their unit, but "5m tonnes" does not.
        starts = direct and counted and (counted.symbol or max(direct.end, after) > scale[1])
        if counted and not starts:
            return counted, scale[0]
    unit = read_unit(passage, end, asked=bool(_TELLING_PAIR.match(folded, end)))
    if unit is None and (figure.power or figure.values[0] < 1):  # "2 millions de tonnes"
        after = passage.lexicon.of.skip(folded, end)
        unit = read_unit(passage, after) if after > end else None
    return unit, ()


def _is_measured(passage: Passage, figure: Figure, unit: Unit) -> bool:
    """Tell a quantity from "one in", "a second", "Room 12 L" and the time "à 14 h"."""
    if passage.alone:
        return True
    folded = passage.folded
    written = folded[figure.end : unit.end].strip()
    if figure.spelled and unit.symbol:
        return written == "%" or (len(written) > 1 and written not in _WORDS_TOO)
    if figure.spelled:
        return not (unit.name == "second" and (figure.values[0] == 1 or written == "-second"))
    if passage.wanted:
        return True
    if not unit.symbol:
        return passage.text[figure.end : unit.end] != " Second"  # a street
    if unit.name == "hour" and figure.values[0] < 24:
        return not passage.lexicon.at.before(folded, figure.start)
    return not (len(written) == 1 and written.isalpha() and passage.follows_reference(figure.start))


def _with_smaller_units(
    passage: Passage, figure: Figure, unit: Unit
) -> tuple[Unit, tuple[Decimal, ...]]:
    """Add up "5 ft 2 in" or "1 h 30": in the first unit, or the last if that alone is exact."""
    sizes = next((sizes for sizes in table("units")["compounds"] if unit.name in sizes), None)
    if sizes is None or not figure.is_whole:
        return unit, figure.values
    total, last = figure.values[0] * sizes[unit.name], unit
    while found := _smaller_part(passage, last):
        count, smaller = found
        size = sizes.get(smaller.name, sizes[last.name])
        if size >= sizes[last.name] or count * size >= sizes[last.name]:
            break
        total, last = total + count * size, smaller
    if last is unit:
        return unit, figure.values
    exact = len((total / sizes[unit.name]).as_tuple().digits) < 20
    name = unit.name if exact else last.name
    return unit._replace(name=name, end=last.end), (total / sizes[name],)


def _smaller_part(passage: Passage, unit: Unit) -> tuple[Decimal, Unit] | None:
    folded = passage.folded
    between = _BETWEEN_PARTS.match(folded, passage.lexicon.conjunctions.skip(folded, unit.end))
    position = between.end() if between else unit.end
    part = read_number(passage, position) if passage.at(position).isalnum() else None
    if part is None or len(part.values) > 1:
        return None
    if folded[unit.end : position] in (". ", ", ") and unit.name not in _PUNCTUATED:
        return None
    smaller = simple_unit(passage, part.end, asked=True)
    rate = read_unit(passage, part.end)
    if rate and "/" in rate.name:
        return None  # "5 days 8 hours a day"
    fits = part.end - position == 2 or unit.name == "foot"
    if unit.name in _IMPLIED and fits and folded[unit.end : position] in ("", " "):
        if unit.name == "hour" and smaller and smaller.name == "meter":  # "1h 30m"
            smaller = smaller._replace(name="minute")
        closed = position == unit.end or _CLAUSE_ENDS.match(folded, part.end)
        if smaller is None and (closed or (unit.name == "hour" and unit.symbol)):
            smaller = Unit(_IMPLIED[unit.name], part.end)
    return (part.values[0], smaller) if smaller else None


def _add_half(passage: Passage, figure: Figure, unit: Unit) -> None:
    """Add the half in "deux heures et demie"."""
    for words in () if unit.symbol else passage.lexicon.numbers:
        half = words.added_fraction(passage.folded, figure.end)
        if half and half[0] == Decimal("0.5") and not read_unit(passage, half[1]):
            figure.add(*half)
            return
