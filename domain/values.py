"""Typed values, their JSON and their text, and the mentions that carry them."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from sourcemark.domain.spec import Field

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


Parsed = Date | Money | Quantity | Number  # what the normaliser gives
Value = Parsed | str | bool  # a text and a choice are both `str`
FieldValue = Value | dict[str, Value] | list["FieldValue"]  # or a table's row, a list or a table


@dataclass(frozen=True, slots=True)
class Mention:
    """A span of text that reads as a value. When it is ambiguous, `value` is None."""

    kind: Kind
    start: int
    end: int
    value: Parsed | None
    candidates: tuple[Parsed, ...] = ()
    basis: Basis = "form"
    note: str | None = None  # how it was read, or why it is ambiguous
    doubt: str | None = None  # why a person should check it

    @property
    def readings(self) -> tuple[Parsed, ...]:
        """Its value, or else its candidates."""
        return self.candidates if self.value is None else (self.value,)


def to_json(value: Any) -> Any:
    """The stored and exported form of a value, or of a list or a table of them."""
    if isinstance(value, Parsed):
        return value.to_json()
    if isinstance(value, list | tuple):
        return [to_json(each) for each in value]
    return {k: to_json(v) for k, v in value.items()} if isinstance(value, dict) else value


def from_json(field: Field, stored: Any) -> Any:
    """The field's value, list or table again. JSON alone does not tell a date from a text."""
    if stored is None:
        return None
    if isinstance(stored, list):
        return [from_json(field, each) for each in stored]
    match field.type:
        case "date":
            return Date(stored)
        case "money":
            return Money(Decimal(stored["amount"]), stored["currency"])
        case "quantity":
            return Quantity(Decimal(stored["magnitude"]), stored["unit"])
        case "number":
            return Number(Decimal(stored))
        case "table":
            columns = {column.name: column for column in field.columns}
            return {n: from_json(columns[n], cell) for n, cell in stored.items() if n in columns}
    return stored


def restored(field: Field | None, stored: Any) -> Any:
    """As `from_json`, for what may have outlived its field. What does not fit stays as it is."""
    try:
        return from_json(field, stored) if field else stored
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError):
        return stored


def measured(value: Value | None) -> tuple[Decimal, str | None]:
    """A number, and its currency or unit if it has one. Raises TypeError for another value."""
    match value:
        case Money(number, unit) | Quantity(number, unit):
            return number, unit
        case Number(number):
            return number, None
    raise TypeError(f"a {type(value).__name__} is no number")


def canonical(value: Any) -> str:
    """A value, or its JSON, for a program or a model: `2026-03-01`, `1250.00 EUR`, `true`."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        return " ".join([canonical(part) for part in value.values() if part is not None])
    if isinstance(value, Parsed):
        return canonical(value.to_json())
    return str(value).lower() if isinstance(value, bool) else str(value)


def display(value: Any) -> str:
    """A typed value, list or table, for a person: `EUR 4,200,000,000`, `yes`."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list() | tuple():
            return "; ".join(map(display, value))
        case Money(amount, currency):
            return f"{currency or ''} {amount:,f}".strip()
        case Quantity(magnitude, unit):
            return f"{magnitude:,f} {unit}"
        case dict():
            cells = ((name, cell) for name, cell in value.items() if cell is not None)
            return ", ".join(f"{name.replace('_', ' ')}: {display(cell)}" for name, cell in cells)
    return str(to_json(value))
