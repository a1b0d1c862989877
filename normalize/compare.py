"""Whether values agree, and which days a date covers."""

import calendar
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from math import isclose
from typing import Any, Literal

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Money, Quantity, Value, measured
from sourcemark.normalize import names
from sourcemark.normalize.typography import evened
from sourcemark.normalize.units import convert

Agreement = Literal[
    "equal",  # but for letter case, spacing, trailing zeros or the unit
    "punctuation",  # `Acme, Inc.` and `Acme Inc`
    "spelling",  # `Société Acme Limited` and `Societe Acme Ltd`
    "rounding",  # quantities that differ only past the ninth digit
    "no_currency",  # the same amount, and one of the two names no currency
    "no_time",  # the second is the day of the first
    "wider",  # the second is a month, quarter or year that holds the first
    "different",
]

# Spacing, and stops and commas other than a number's, do not make two names differ.
_INESSENTIAL = re.compile(r"\s+|[.,](?!\d)|(?<!\d)[.,]")


def compare(field: Field, one: Value, other: Value) -> Agreement:
    """How closely two of a field's values agree. Each caller names the grades that it accepts."""
    match one, other:
        case str(first), str(second) if field.type == "text":
            ours, theirs = evened(first).casefold(), evened(second).casefold()
            if "".join(ours.split()) == "".join(theirs.split()):
                return "equal"
            if _INESSENTIAL.sub("", ours) == _INESSENTIAL.sub("", theirs):
                return "punctuation"
            return "spelling" if names.spellings(first) & names.spellings(second) else "different"
        case Quantity() as quantity, Quantity(magnitude, unit):
            with suppress(ValueError):
                alike = convert(quantity, unit).magnitude
                if isclose(alike, magnitude):
                    return "equal" if alike == magnitude else "rounding"
        case Money(), Money() if one in _less_exact(other) or other in _less_exact(one):
            return "no_currency"
        case Date(iso), Date(holding) if iso != holding:
            if iso.partition("T")[0] == holding:
                return "no_time"
            return "wider" if holding in wider(iso) else "different"
    return "equal" if one == other else "different"


def key(field: Field, value: Any) -> Hashable:
    """Equal for values that differ at most in spelling. A list's or table's order is ignored."""
    if isinstance(value, list):
        return frozenset(key(field, each) for each in value)
    if isinstance(value, dict):
        return tuple(key(column, value.get(column.name)) for column in field.columns)
    if field.type == "text" and value is not None:
        return names.name_of(value).key
    same: Hashable = value
    return same


def sides(field: Field, values: Sequence[Any]) -> list[int]:
    """For each value, the place of the most exact one that it agrees with.

    A year agrees with a day in it, and an amount with no currency with the same amount in one.
    """
    keys = [key(field, value) for value in _in_one_unit(values)]
    first: dict[Hashable, int] = {}
    for place, each in enumerate(keys):
        first.setdefault(each, place)
    if len(first) > 1:
        finer: dict[Hashable, int] = {}
        for each in sorted(first, key=lambda each: -len(_less_exact(each))):
            for vaguer in _less_exact(each):
                finer.setdefault(vaguer, first[each])
        first |= finer
        for value, own in zip(values, keys, strict=True):
            if isinstance(value, str) and field.type == "text":
                first |= dict.fromkeys(names.spellings(value), first[own])
    return [first[each] for each in keys]


def measures(values: Sequence[Any]) -> list[str]:
    """The currencies of these values, or those of their units that do not convert."""
    measurable = (each for each in _in_one_unit(values) if isinstance(each, Money | Quantity))
    return sorted({unit for _, unit in map(measured, measurable) if unit})


def _less_exact(value: object) -> Sequence[Value]:
    if isinstance(value, Date):
        return [Date(each) for each in wider(value.iso)]
    return [Money(value.amount, None)] if isinstance(value, Money) and value.currency else []


def _in_one_unit(values: Sequence[Any]) -> list[Any]:
    """Quantities in the first one's unit, where they convert; other values as they are."""
    alike = list(values)
    for place, value in enumerate(values):
        if isinstance(value, Quantity) and value.unit != values[0].unit:
            with suppress(ValueError):
                alike[place] = convert(value, values[0].unit)
    return alike


def wider(iso: str) -> list[str]:
    """The year, quarter, month and day that hold this date and are wider than it, widest first."""
    first, last = days(iso)
    day = first.isoformat()
    if iso.startswith("FY"):
        return [iso[:6]] if len(iso) > len("FY2025") else []
    holding = (day[:4], f"{day[:4]}-Q{(first.month + 2) // 3}", day[:7], day)
    return [each for each in holding if each != iso and days(each)[1] >= last]


def days(iso: str) -> tuple[date, date]:
    """A date's first and last day. For a fiscal or split year, the furthest that they could be."""
    if iso.startswith("FY"):  # named for the year in which it ends, or for that in which it starts
        first_day, last_day = days(iso[2:])
        year = first_day.year
        return first_day.replace(year=year - 1), last_day.replace(year=year + 1)
    year, part = int(iso[:4]), iso[5:]
    if iso[4:5] == "/":
        return date(year, 1, 1), date(year + 1, 12, 31)
    if len(iso) > 7:
        day = date.fromisoformat(iso[:10])
        return day, day + timedelta(6 if part.startswith("W") else 0)
    if months := {"Q": 3, "H": 6}.get(part[:1]):
        first, last = months * (int(part[1]) - 1) + 1, months * int(part[1])
    else:
        first, last = int(part or 1), int(part or 12)
    return date(year, first, 1), date(year, last, calendar.monthrange(year, last)[1])
