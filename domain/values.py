"""Canonical values, and the mentions that carry them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

Kind = Literal["date", "money", "quantity", "number"]

# What settled a reading: its form alone, the given locale, the document's other dates and
# numbers, or only the document's language.
Basis = Literal["form", "locale", "document", "language"]


def decimal_text(number: Decimal) -> str:
    """Write a decimal in full, never with an exponent."""
    return format(number, "f")


@dataclass(frozen=True, slots=True)
class Date:
    """An ISO 8601 date or time at the precision written, or a period such as FY2025."""

    iso: str

    def to_json(self) -> str:
        return self.iso


@dataclass(frozen=True, slots=True)
class Money:
    """An amount, with its ISO 4217 currency where the text names just one."""

    amount: Decimal
    currency: str | None

    def to_json(self) -> dict[str, str | None]:
        return {"amount": decimal_text(self.amount), "currency": self.currency}


@dataclass(frozen=True, slots=True)
class Quantity:
    """A magnitude, with a unit name that pint reads."""

    magnitude: Decimal
    unit: str

    def to_json(self) -> dict[str, str]:
        return {"magnitude": decimal_text(self.magnitude), "unit": self.unit}


@dataclass(frozen=True, slots=True)
class Number:
    """A number with neither currency nor unit."""

    value: Decimal

    def to_json(self) -> str:
        return decimal_text(self.value)


Value = Date | Money | Quantity | Number


@dataclass(frozen=True, slots=True)
class Mention:
    """A span of text that reads as a value. When it is ambiguous, `value` is None."""

    kind: Kind
    start: int
    end: int
    value: Value | None
    candidates: tuple[Value, ...] = ()
    basis: Basis = "form"
    note: str | None = None  # how it was read, or why it is ambiguous
    doubt: str | None = None  # why a person should check it
