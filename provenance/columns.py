"""Findings as flat rows with typed columns: one a finding, or one a document."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import Any, Literal

from sourcemark.extract.spec import Field, Spec
from sourcemark.ledger.encoding import dumps

Kind = Literal["text", "integer", "decimal", "date", "boolean"]
Record = dict[str, Any]

_TYPED: dict[str, Kind] = {
    **{"date": "date", "amount": "decimal", "currency": "text", "magnitude": "decimal"},
    **{"unit": "text", "number": "decimal", "boolean": "boolean"},
}
# A person's decision, in a few words. It stands beside the machine's answer, never in its place.
_DECIDED = ("decision_action", "decision_value", "decision_by")
LONG: dict[str, Kind] = {
    **dict.fromkeys(("id", "document", "source_id", "case", "custom_id", "field"), "text"),
    "row": "integer",
    **dict.fromkeys(("status", "confidence", "answered_by", "value"), "text"),
    **_TYPED,
    "quote": "text",
    **dict.fromkeys(("page", "start", "end"), "integer"),
    **dict.fromkeys(("url", "published", "reason", "candidates", "decision", *_DECIDED), "text"),
}
_DOCUMENT = ("document", "case", "source_id")
# For each type: the typed column that holds its value, and any that goes with it.
_SPREAD = {
    "date": ("date", "iso"),
    "money": ("amount", "currency"),
    "quantity": ("magnitude", "unit"),
    "number": ("number", None),
    "boolean": ("boolean", None),
}


def value_text(value: Any) -> str | None:
    """A value's JSON form in a few words, such as `4200000000 EUR`."""
    if isinstance(value, dict):
        return " ".join(filter(None, value.values()))
    return value if value is None or isinstance(value, str) else dumps(value)


def _typed(field_type: str | None, value: Any) -> Record:
    if value is None:
        return {}
    match field_type:
        case "money":
            return {"amount": Decimal(value["amount"]), "currency": value["currency"]}
        case "quantity":
            return {"magnitude": Decimal(value["magnitude"]), "unit": value["unit"]}
        case "number":
            return {"number": Decimal(value)}
        case "boolean":
            return {"boolean": value}
        case "date" if "W" not in value:
            # A month or a year names no day, so it has only its text.
            with suppress(ValueError):
                return {"date": date.fromisoformat(value[:10])}
    return {}


def long_rows(spec: Spec, findings: Iterable[Record]) -> Iterator[Record]:
    types = {name: leaf.type for name, leaf in spec.leaves.items()}
    for finding in findings:
        value, candidates, decision = finding["value"], finding["candidates"], finding["decision"]
        yield {
            **finding,
            **_typed(types.get(finding["field"]), value),
            "value": value_text(value),
            "candidates": dumps(candidates) if candidates else None,
            "decision": decision and dumps(decision),
            "decision_action": decision and decision["action"],
            "decision_value": decision and value_text(decision["value"]),
            "decision_by": decision and decision["by"],
        }


def wide_records(spec: Spec, findings: Iterable[Record]) -> Iterator[Record]:
    """A record for each document, with each field's value in its JSON form, and its standing."""
    for names, group in groupby(findings, lambda finding: [finding[key] for key in _DOCUMENT]):
        by_field: dict[str, list[Record]] = {}
        for finding in group:
            by_field.setdefault(finding["field"].partition(".")[0], []).append(finding)
        record = dict(zip(_DOCUMENT, names, strict=True))
        for field in spec.fields:
            own = by_field[field.name]
            record[field.name] = _listed(field, own) if _is_list(field) else own[0]["value"]
            record[f"{field.name}.status"] = _least(own, "status", _STATUSES)
            record[f"{field.name}.confidence"] = _least(own, "confidence", _CONFIDENCES)
            decided = zip(_DECIDED, _decided(field, own), strict=True)
            record |= {f"{field.name}.{name}": cell for name, cell in decided}
        yield record


def _decided(field: Field, findings: list[Record]) -> tuple[Any, Any, Any]:
    """What was done, the field's value after it, and by whom. A list may have had several."""
    made = [finding["decision"] for finding in findings if finding["decision"]]
    if not made:
        return None, None, None
    action, by = (", ".join(dict.fromkeys(each[key] for each in made)) for key in ("action", "by"))
    if not _is_list(field):
        return action, made[0]["value"], by
    after = [each | {"value": (each["decision"] or each)["value"]} for each in findings]
    if field.columns:
        return action, _listed(field, after), by
    return action, [each["value"] for each in after if each["value"] is not None] or None, by


# A list stands no higher than its weakest member. An empty cell weakens nothing.
_STATUSES = ("pending", "failed", "unreadable", "unverified", "ambiguous", "found", "not_stated")
_CONFIDENCES = ("to_verify", "inferred", "established")


def _least(findings: list[Record], key: str, order: tuple[str, ...]) -> str | None:
    present = {finding[key] for finding in findings}
    return next((each for each in order if each in present), None)


def _is_list(field: Field) -> bool:
    return bool(field.many or field.columns)


def _listed(field: Field, findings: list[Record]) -> list[Any] | None:
    rows: dict[int, Record] = {}
    for finding in findings:
        if finding["row"] is not None:
            column = finding["field"].partition(".")[2]
            rows.setdefault(finding["row"], {})[column] = finding["value"]
    return [row if field.columns else row[""] for row in rows.values()] or None


def wide_columns(spec: Spec) -> dict[str, Kind]:
    columns: dict[str, Kind] = dict.fromkeys(_DOCUMENT, "text")
    for field in spec.fields:
        main, beside = _spread(field)
        columns[field.name] = _TYPED[main] if main else "text"
        for suffix in filter(None, (beside, "status", "confidence", *_DECIDED)):
            columns[f"{field.name}.{suffix}"] = "text"
    return columns


def _spread(field: Field) -> tuple[str | None, str | None]:
    return (None, None) if _is_list(field) else _SPREAD.get(field.type, (None, None))


def wide_rows(spec: Spec, findings: Iterable[Record]) -> Iterator[Record]:
    for record in wide_records(spec, findings):
        for field in spec.fields:
            decided = f"{field.name}.decision_value"
            record[decided] = value_text(record[decided])
            value, (main, beside) = record[field.name], _spread(field)
            if main is None:
                record[field.name] = value_text(value)
                continue
            typed = _typed(field.type, value) | {"iso": value}
            record[field.name] = typed.get(main)
            if beside:
                record[f"{field.name}.{beside}"] = typed.get(beside)
        yield record
