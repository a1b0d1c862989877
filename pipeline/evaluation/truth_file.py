"""A truth file: documents, and the values that they are known to state."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, cast

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import KIND, Field, Spec
from sourcemark.domain.values import (
    Date,
    Money,
    Number,
    Parsed,
    Quantity,
    Value,
    decimal_text,
    to_json,
)
from sourcemark.extract.proof.fieldtypes import choice
from sourcemark.normalize import Ambiguous, parse_date, parse_money, parse_quantity
from sourcemark.normalize.context.conventions import check_locale
from sourcemark.normalize.parsers import parse_number
from sourcemark.normalize.units import check_unit, convert

_EXAMPLE = '{"file": "a.pdf", "fields": {"total": "12.50"}}'
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff]*")
_DECIMAL = re.compile(r"[-+]?\d+(?:\.\d+)?")
_YEAR = re.compile(r"\d{4}")
# No document writes a number with more places than this.
_MOST_PLACES = 100

# Values in a finding's JSON form, by the name that their findings have. A table has one of these
# for each row, a list one for each value, and a field that is not stated has none.
LabelledRow = dict[str, Value]


@dataclass(frozen=True, slots=True)
class Labelled:
    """One row of a truth file."""

    line: int
    file: str
    locale: str | None
    family: str | None
    fields: dict[str, list[LabelledRow]]
    unknown: tuple[str, ...]  # labels for fields that the spec lacks


def scored(spec: Spec) -> tuple[Field, ...]:
    """What a row can label."""
    return (spec.leaves[KIND], *spec.fields) if spec.kinds else spec.fields


def as_label(field: Field, rows: Sequence[LabelledRow]) -> Any:
    """The rows as a truth file has them."""
    plain = to_json(rows)
    if field.columns:
        return [{name.partition(".")[2]: cell for name, cell in row.items()} for row in plain]
    values = [row[field.name] for row in plain]
    return values if field.many else next(iter(values), None)


def load_truth(path: Path, spec: Spec) -> list[Labelled]:
    """The rows, with their labels in canonical form."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    rows = []
    for line, entries in _objects(text, path):
        try:
            rows.append(_row(line, entries, spec))
        except ValueError as error:
            raise ConfigError(f"{path}, line {line}: {error}") from None
    if not any(row.fields for row in rows):
        names = ", ".join(field.name for field in scored(spec))
        raise ConfigError(f"{path} labels none of the spec's fields, which are {names}")
    return rows


def _objects(text: str, path: Path) -> Iterator[tuple[int, object]]:
    """Each row and the line where it starts, be it on one line, on several or in a list."""
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=_without_repeats)
    body = text.rstrip()
    if body.lstrip().startswith("[") and body.endswith("]"):
        body = body[:-1].replace("[", " ", 1)
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_ROWS.match(body, end)) and gap.end() < len(body):
        line, counted = line + body.count("\n", counted, gap.end()), gap.end()
        try:
            entries, end = decoder.raw_decode(body, gap.end())
        except (ValueError, RecursionError) as error:
            why = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise ConfigError(
                f"{path}, line {line} is not valid JSON ({why}); write each row as {_EXAMPLE}"
            ) from None
        yield line, entries


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for written, value in pairs:
        if (key := _key(written)) in entries:
            raise ValueError(f'"{written}" is given twice')
        entries[key] = value
    return entries


def _key(name: str) -> str:
    return re.sub(r"[ -]", "_", name.strip().casefold())


def _row(line: int, entries: object, spec: Spec) -> Labelled:
    if isinstance(entries, dict) and spec.kinds and KIND in entries:
        entries.setdefault("fields", {})
    if not isinstance(entries, dict) or not isinstance(entries.get("fields"), dict):
        raise ValueError(f'a row needs an object called "fields", as in {_EXAMPLE}')
    file, labels, family = entries.get("file"), entries["fields"], entries.get("family")
    if not isinstance(file, str) or not file.strip() or "\0" in file:
        raise ValueError(f'a row needs a "file", as in {_EXAMPLE}')
    locale = None if _blank(entries.get("locale")) else check_locale(str(entries["locale"]).strip())
    fields = {}
    if spec.kinds:  # a row may give its kind beside "file", too
        labels.setdefault(KIND, entries.get(KIND))
    for field in scored(spec):
        if not _blank(label := labels.pop(_key(field.name), None)):
            fields[field.name] = _expected(field, label)
    family = None if _blank(family) else str(family)
    return Labelled(line, file.strip(), locale, family, fields, tuple(labels))


def _blank(label: object) -> bool:
    """Spreadsheets and data frames write what is unknown as null, NaN or an empty string."""
    if isinstance(label, dict):
        return all(map(_blank, label.values()))
    return label is None or label != label or (isinstance(label, str) and not label.strip())


def _expected(field: Field, label: object) -> list[LabelledRow]:
    items = label if isinstance(label, list) else [label]
    if not field.columns:
        if len(items) > 1 and not field.many:
            raise ValueError(f'"{field.name}" has several values, but the spec asks for one')
        return [{field.name: _value(field, item)} for item in items]
    columns = {_key(c.name): leaf for c, leaf in zip(field.columns, field.leaves, strict=True)}
    rows = []
    for item in items:
        if not isinstance(item, dict) or item.keys() - columns.keys():
            raise ValueError(f'each row of "{field.name}" is an object of {", ".join(columns)}')
        cells = ((columns[key], cell) for key, cell in item.items() if not _blank(cell))
        rows.append({leaf.name: _value(leaf, cell) for leaf, cell in cells})
    return rows


def _value(field: Field, label: object) -> Value:
    try:
        return _READERS[field.type](field, label)
    except Ambiguous as error:
        # Whoever typed the label need not share the document's locale, so that settles nothing.
        readings = cast("Iterable[Parsed]", error.candidates)
        options = " or ".join(json.dumps(each.to_json()) for each in readings)
        raise ValueError(f'"{field.name}" is ambiguous; write {options}') from None
    except ValueError as error:
        raise ValueError(f'"{field.name}" cannot be read as {field.type}: {error}') from None


def _text(field: Field, label: object) -> str:
    if isinstance(label, Decimal) and abs(label.adjusted()) < _MOST_PLACES:
        return decimal_text(label)
    if type(label) not in (str, int):
        raise ValueError("it must be a string or an ordinary number")
    return str(label).strip().encode(errors="replace").decode()


def _date(field: Field, label: object) -> Date:
    text = _text(field, label)
    if _YEAR.fullmatch(text):
        return Date(text)
    if text.isdigit() and len(text) != len("20260312"):
        raise ValueError(f"{text} is a count of days or seconds; write it as in 2026-03-12")
    # A spreadsheet adds midnight to every date.
    return Date(re.sub(r"T00:00(?::00(?:\.0+)?)?(?:Z|\+00:00)?\Z", "", parse_date(text).iso))


def _number(field: Field, label: object) -> Number:
    text = _text(field, label)
    return Number(Decimal(text)) if _DECIMAL.fullmatch(text) else parse_number(text)


def _money(field: Field, label: object) -> Money:
    amount, currency = _pair(label, "amount", "currency")
    text = _text(field, amount)
    money = Money(Decimal(text), None) if _DECIMAL.fullmatch(text) else parse_money(text)
    if currency:
        named = parse_money(f"{currency.upper()} 1").currency
        if money.currency and named and money.currency != named:
            raise ValueError(f"it names both {money.currency} and {named}")
        money = Money(money.amount, named)
    return money


def _quantity(field: Field, label: object) -> Quantity:
    magnitude, unit = _pair(label, "magnitude", "unit")
    text, unit = _text(field, magnitude), unit or field.unit
    if unit and not any(map(str.isalpha, text)):
        quantity = Quantity(_number(field, text).value, check_unit(unit))
    else:
        quantity = parse_quantity(text)
    return convert(quantity, field.unit) if field.unit else quantity


def _pair(label: object, figure: str, unit: str) -> tuple[object, str | None]:
    if not isinstance(label, dict):
        return label, None
    if figure not in label or label.keys() - {figure, unit}:
        raise ValueError(f'it must have the keys "{figure}" and "{unit}"')
    return label[figure], None if _blank(label.get(unit)) else str(label[unit]).strip()


def _choice(field: Field, label: object) -> str | bool:
    chosen = choice.meaning(field, str(label))
    if chosen is None:
        raise ValueError(f"choose from {', '.join(choice.names(field))}")
    return chosen


_READERS: dict[str, Callable[[Field, object], Value]] = {
    "text": _text,
    "date": _date,
    "number": _number,
    "money": _money,
    "quantity": _quantity,
    "boolean": _choice,
    "choice": _choice,
}
