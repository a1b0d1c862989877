"""Findings as flat rows with typed columns: one a finding, or one a document."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import groupby
from typing import Any, Literal

from sourcemark.domain.decisions import as_answered, is_added
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Date, Money, Number, Quantity, canonical, from_json
from sourcemark.ledger.records import Record

ColumnKind = Literal["text", "integer", "decimal", "date", "boolean"]

_TYPED: dict[str, ColumnKind] = {
    **{"date": "date", "amount": "decimal", "currency": "text", "magnitude": "decimal"},
    **{"unit": "text", "number": "decimal", "boolean": "boolean"},
}
# A person's decision, in a few words.
_DECIDED = ("decision_action", "decision_value", "decision_by")
LONG: dict[str, ColumnKind] = {
    **dict.fromkeys(("id", "document", "source_id", "case", "custom_id", "field"), "text"),
    "row": "integer",
    **dict.fromkeys(("status", "confidence", "answered_by", "value"), "text"),
    **_TYPED,
    "quote": "text",
    **dict.fromkeys(("page", "start", "end"), "integer"),
    **dict.fromkeys(("url", "published", "reason", "candidates", "decision", *_DECIDED), "text"),
    **dict.fromkeys(("machine", "kind"), "text"),
}
_DOCUMENT = ("document", "case", "source_id")
_MARKS: dict[str, ColumnKind] = dict.fromkeys(
    (*_DOCUMENT, "kind", "duplicate_of", "document.state"), "text"
)
# For each type: the typed column that holds its value, and any that goes with it.
_SPREAD = {
    "date": ("date", "iso"),
    "money": ("amount", "currency"),
    "quantity": ("magnitude", "unit"),
    "number": ("number", None),
    "boolean": ("boolean", None),
}


def value_text(value: Any) -> str | None:
    return None if value is None else dumps(value) if isinstance(value, list) else canonical(value)


def typed_cells(field: Field | None, stored: Any) -> Record:
    if stored is None or field is None or field.type not in _SPREAD:
        return {}
    match from_json(field, stored):
        case Money(amount, currency):
            return {"amount": amount, "currency": currency}
        case Quantity(magnitude, unit):
            return {"magnitude": magnitude, "unit": unit}
        case Number(number):
            return {"number": number}
        case bool():
            return {"boolean": stored}
        case Date(iso) if "W" not in iso:
            # A month or a year names no day, so it has only its text.
            with suppress(ValueError):
                return {"date": date.fromisoformat(iso[:10])}
    return {}


def long_rows(spec: Spec, findings: Iterable[Record]) -> Iterator[Record]:
    for finding in findings:
        value, candidates, decision = finding["value"], finding["candidates"], finding["decision"]
        yield {
            **finding,
            **typed_cells(spec.leaves.get(finding["field"]), value),
            "value": value_text(value),
            "candidates": dumps(candidates) if candidates else None,
            "decision": decision and dumps(decision),
            "decision_action": decision and decision["action"],
            "decision_value": decision and value_text(decision["value"]),
            "decision_by": decision and decision["by"],
            "machine": finding["machine"] and dumps(finding["machine"]),
        }


def by_document(findings: Iterable[Record]) -> Iterator[list[Record]]:
    groups = groupby(findings, lambda finding: [finding[key] for key in _DOCUMENT])
    return (list(group) for _, group in groups)


def wide_record(spec: Spec, findings: list[Record]) -> Record:
    """One document, with each field's value in its JSON form, and its standing."""
    by_field: dict[str, list[Record]] = {}
    for finding in findings:
        by_field.setdefault(finding["field"].partition(".")[0], []).append(finding)
    record = {key: findings[0][key] for key in _DOCUMENT}
    for field in spec.fields:
        own = by_field[field.name]
        after = _answer(field, own)
        record[field.name] = after["value"]
        cells = {name: after[name] for name in ("status", "confidence")}
        cells |= dict.fromkeys((*_DECIDED, "machine")) | _decided(field, own, after["value"])
        record |= {f"{field.name}.{name}": cell for name, cell in cells.items()}
    return record


def _answer(field: Field, findings: list[Record]) -> Record:
    return {
        "status": _least(findings, "status", _STATUSES),
        "confidence": _least(findings, "confidence", _CONFIDENCES),
        "value": _listed(field, findings) if _is_list(field) else findings[0]["value"],
    }


def _decided(field: Field, findings: list[Record], value: Any) -> Record:
    """What was done, by whom, and what the machine had said. A list may have had several."""
    made = [finding["decision"] for finding in findings if finding["decision"]]
    if not made:
        return {}
    action, by = (", ".join(dict.fromkeys(each[key] for each in made)) for key in ("action", "by"))
    answered = [as_answered(e) for e in findings if not is_added(e["answered_by"], e["row"])]
    machine = _answer(field, answered)
    machine["status"] = machine["status"] or "not_stated"
    return dict(zip(_DECIDED, (action, value, by), strict=True)) | {"machine": machine}


# A list stands no higher than its weakest member. An empty or rejected one weakens nothing.
_VALUELESS = ("pending", "failed", "unreadable", "unverified", "ambiguous")
_STATUSES = (*_VALUELESS, "found", "rejected", "not_stated")
_CONFIDENCES = ("to_verify", "inferred", "established")


def _least(findings: list[Record], key: str, order: tuple[str, ...]) -> str | None:
    present = {finding[key] for finding in findings}
    return next((each for each in order if each in present), None)


def _is_list(field: Field) -> bool:
    return bool(field.many or field.columns)


def _listed(field: Field, findings: list[Record]) -> list[Any] | None:
    if not field.columns:
        kept = (each for each in findings if each["status"] != "rejected")
        return [e["value"] for e in kept if e["row"] is not None or e["status"] == "found"] or None
    rows: dict[int, list[Record]] = {}
    for finding in findings:
        if finding["row"] is not None:
            rows.setdefault(finding["row"], []).append(finding)
    return [
        {cell["field"].partition(".")[2]: cell["value"] for cell in row}
        for row in rows.values()
        if not _is_rejected(row)
    ] or None


def _is_rejected(row: list[Record]) -> bool:
    return {cell["status"] for cell in row} - {"not_stated"} == {"rejected"}


def wide_columns(spec: Spec) -> dict[str, ColumnKind]:
    columns = _columns(spec.fields, ("status", "confidence", *_DECIDED, "machine"))
    # A spec of one kind keeps its columns where programs find them.
    return _MARKS | columns if spec.kinds else columns | _MARKS | columns


def table_columns(table: Field) -> dict[str, ColumnKind]:
    cells = _columns(_named_apart(table), ("status", "confidence", "decision_action"))
    return {**_MARKS, "row": "integer", **cells}


def _columns(fields: Iterable[Field], suffixes: tuple[str, ...]) -> dict[str, ColumnKind]:
    columns: dict[str, ColumnKind] = dict.fromkeys(_DOCUMENT, "text")
    for field in fields:
        main, beside = _spread(field)
        columns[field.name] = _TYPED[main] if main else "text"
        for suffix in filter(None, (beside, *suffixes)):
            columns[f"{field.name}.{suffix}"] = "text"
    return columns


def _named_apart(table: Field) -> list[Field]:
    """A column takes its table's name too, where its own is that of another on the sheet."""
    pairs = zip(table.columns, table.leaves, strict=True)
    return [leaf if column.name in (*_MARKS, "row") else column for column, leaf in pairs]


def _spread(field: Field) -> tuple[str | None, str | None]:
    return (None, None) if _is_list(field) else _SPREAD.get(field.type, (None, None))


def _cells(field: Field, value: Any) -> Record:
    main, beside = _spread(field)
    if main is None:
        return {field.name: value_text(value)}
    typed = typed_cells(field, value) | {"iso": value}
    return {field.name: typed.get(main), f"{field.name}.{beside}": typed.get(beside or "")}


def wide_row(spec: Spec, findings: list[Record]) -> Record:
    record = wide_record(spec, findings)
    for field in spec.fields:
        decided = f"{field.name}.decision_value"
        record[decided] = value_text(record[decided])
        machine = f"{field.name}.machine"
        record[machine] = record[machine] and dumps(record[machine])
        record |= _cells(field, record[field.name])
    return record


def table_rows(table: Field, findings: list[Record]) -> Iterator[Record]:
    """One document's rows of a table, less any that a person rejected whole."""
    names = (leaf.name for leaf in table.leaves)
    columns = dict(zip(names, _named_apart(table), strict=True))
    cells = (each for each in findings if each["field"] in columns and each["row"] is not None)
    for number, group in groupby(cells, lambda each: each["row"]):
        row, own = {key: findings[0][key] for key in _DOCUMENT} | {"row": number}, list(group)
        for cell in own:
            column = columns[cell["field"]]
            row |= _cells(column, cell["value"])
            row |= {f"{column.name}.{key}": cell[key] for key in ("status", "confidence")}
            row[f"{column.name}.decision_action"] = cell["decision"] and cell["decision"]["action"]
        if not _is_rejected(own):
            yield row
