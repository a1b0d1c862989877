"""The ranges of amounts and dates that an agent asks for, and which values lie in them. Pure."""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal

from sourcemark.domain.values import Date, Money, Number, Parsed, measured
from sourcemark.investigate.tools.tool import invalid
from sourcemark.normalize.compare import days


def amount_range(
    low: str | None, high: str | None, currency: str | None
) -> Callable[[Parsed], bool]:
    if not all(re.fullmatch(r"\d+(\.\d+)?", bound) for bound in (low, high) if bound):
        raise invalid("write a bound as 1250.50, with no sign")
    least, most = Decimal(low or 0), Decimal(high or "Infinity")

    def holds(value: Parsed) -> bool:
        # Most totals have no currency beside them, so bare numbers count too.
        if not isinstance(value, Money | Number):
            return False
        amount, own = measured(value)
        other_currency = currency and own and own != currency.upper()
        return not other_currency and least <= amount.copy_abs() <= most

    return holds


def date_range(low: str | None, high: str | None) -> Callable[[Parsed], bool]:
    try:
        first, last = days(low)[0] if low else date.min, days(high)[1] if high else date.max
    except ValueError:
        raise invalid("write a date as 2026-03-31") from None

    def holds(value: Parsed) -> bool:
        if not isinstance(value, Date):
            return False
        start, end = days(value.iso)
        return start <= last and first <= end

    return holds
