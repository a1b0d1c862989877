"""Build and rework mentions, whether they have one reading or several."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal

from sourcemark.domain.values import Date, Kind, Mention, Money, Number, Parsed, Quantity, measured

KINDS: dict[type, Kind] = {Date: "date", Money: "money", Quantity: "quantity", Number: "number"}


def magnitudes(mention: Mention) -> list[Decimal]:
    """The number in each reading of a mention that is not a date."""
    return [measured(value)[0] for value in mention.readings if not isinstance(value, Date)]


def iso_dates(mention: Mention) -> list[str]:
    """Each reading of a mention that is a date."""
    return [value.iso for value in mention.readings if isinstance(value, Date)]


def with_readings(mention: Mention, values: Iterable[Parsed], note: str | None = None) -> Mention:
    """The mention with other values, and their kind."""
    distinct = tuple(dict.fromkeys(values))
    value, candidates = (distinct[0], ()) if len(distinct) == 1 else (None, distinct)
    kind = KINDS[type(distinct[0])]
    return replace(
        mention, kind=kind, value=value, candidates=candidates, note=note or mention.note
    )


def doubted(mention: Mention, why: str) -> Mention:
    """The mention, with a reason for a person to check it."""
    return mention if mention.doubt else replace(mention, doubt=why)


def times_ten_to(number: Decimal, power: int) -> Decimal:
    """Scale a number, without the exponent or trailing zeros that would come of it."""
    product = number.scaleb(power)
    return Decimal(int(product)) if product == product.to_integral_value() else product.normalize()


def scaled(value: Parsed, power: int) -> Parsed:
    """A value times a power of ten."""
    match value:
        case Money(amount, currency):
            return Money(times_ten_to(amount, power), currency)
        case Quantity(magnitude, unit):
            return Quantity(times_ten_to(magnitude, power), unit)
        case Number(number):
            return Number(times_ten_to(number, power))
    return value
