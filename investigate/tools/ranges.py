"""The ranges of amounts and dates that an agent asks for, and which values lie in them. Pure."""

import re
from datetime import date
from decimal import Decimal

from sourcemark.cases.claims.figures import amount_of
from sourcemark.investigate.tools.tool import ToolError
from sourcemark.normalize.compare import days


class AmountFilter:
    # Most totals have no currency beside them, so bare numbers count too.
    kinds = ("money", "number")

    def __init__(self, low: str | None, high: str | None, currency: str | None) -> None:
        self._low, self._high = self._bound(low or "0"), self._bound(high) if high else None
        self._currency = currency and currency.upper()

    @staticmethod
    def _bound(text: str) -> Decimal:
        if not re.fullmatch(r"\d+(\.\d+)?", text):
            raise ToolError("write a bound as 1250.50, with no sign", category="validation")
        return Decimal(text)

    def hold(self, value: str) -> bool:
        amount, currency = amount_of(value) or (Decimal(0), None)
        if self._currency and currency not in (None, self._currency):
            return False
        size = amount.copy_abs()
        return self._low <= size and (self._high is None or size <= self._high)


class DateFilter:
    kinds = ("date",)

    def __init__(self, low: str | None, high: str | None) -> None:
        try:
            self._low = days(low)[0] if low else date.min
            self._high = days(high)[1] if high else date.max
        except ValueError:
            raise ToolError("write a date as 2026-03-31", category="validation") from None

    def hold(self, value: str) -> bool:
        try:
            first, last = days(value)
        except ValueError:  # a quarter or a half: its year stands for it
            first, last = days(value[:4]) if value[:4].isdigit() else (date.min, date.max)
        return first <= self._high and self._low <= last
