"""Canonical values compared: which agree, which days a date covers, and how a person reads one."""

import calendar
import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Quantity, display
from sourcemark.exports import text
from sourcemark.normalize.typography import fold
from sourcemark.normalize.units import convert

shown, title = display, text.title

# Spacing, and stops and commas other than a number's, do not make two names differ.
_INESSENTIAL = re.compile(r"\s+|[.,](?!\d)|(?<!\d)[.,]")


def key(field: Field, value: Any) -> Hashable:
    """Equal for two values that say exactly the same. A list's or a table's order is ignored."""
    if value is None:
        return None
    if isinstance(value, list):
        return frozenset(key(field, each) for each in value)
    match field.type:
        case "table":
            return tuple(key(column, value.get(column.name)) for column in field.columns)
        case "money":
            return Decimal(value["amount"]), value["currency"]
        case "quantity":
            return Decimal(value["magnitude"]), value["unit"]
        case "number":
            return Decimal(value)
        case "text":
            return _INESSENTIAL.sub("", fold(value).casefold())
    return str(value)


def sides(field: Field, values: Sequence[Any]) -> list[int]:
    """For each value, the place of the most exact one that it agrees with.

    A year agrees with a day in it, and an amount with no currency with the same amount in one.
    """
    if field.type == "quantity" and not field.many:
        values = [_converted(value, values[0]["unit"]) for value in values]
    keys = [key(field, value) for value in values]
    first: dict[Hashable, int] = {}
    for place, each in enumerate(keys):
        first.setdefault(each, place)
    if len(first) > 1 and not field.many:
        finer: dict[Hashable, int] = {}
        for each in sorted(first, key=lambda each: -len(_vaguer(field, each))):
            for vaguer in _vaguer(field, each):
                finer.setdefault(vaguer, first[each])
        first |= finer
    return [first[each] for each in keys]


def _vaguer(field: Field, exact: Any) -> Sequence[Hashable]:
    if field.type == "date":
        return wider(exact)
    return [(exact[0], None)] if field.type == "money" and exact[1] else []


def wider(iso: str) -> list[str]:
    """The year, quarter, month and day that hold this date and are wider than it, widest first."""
    first, last = days(iso)
    day = first.isoformat()
    if iso.startswith("FY"):
        return [iso[:6]] if len(iso) > len("FY2025") else []
    holding = (day[:4], f"{day[:4]}-Q{(first.month + 2) // 3}", day[:7], day)
    return [each for each in holding if each != iso and days(each)[1] >= last]


def _converted(value: dict[str, str], unit: str) -> dict[str, str]:
    if value["unit"] != unit:
        with suppress(ValueError):
            return convert(Quantity(Decimal(value["magnitude"]), value["unit"]), unit).to_json()
    return value


def measures(field: Field, values: Sequence[Any]) -> list[str]:
    """The currencies of these values, or those of their units that do not convert."""
    if field.many:
        return []
    if field.type == "quantity":
        return sorted({_converted(value, values[0]["unit"])["unit"] for value in values})
    return sorted({value["currency"] for value in values} - {None}) if field.type == "money" else []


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
