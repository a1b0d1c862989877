"""A model's reply, held to the run's schema and turned into pointers."""

import json
from collections.abc import Sequence
from typing import Any

from sourcemark.domain.findings import Answer, Pointer, Row
from sourcemark.domain.spec import Field, Spec


class OffSchema(ValueError):
    """The reply is not what the schema asks for. The message holds none of its text."""


def parse_reply(text: str, spec: Spec, *, answered_by: str, custom_id: str | None) -> Answer:
    """The reply's pointers. A missing field is a fault, never "not stated"."""
    try:
        reply = json.loads(text, object_pairs_hook=_without_repeats)
    except OffSchema:
        raise
    except (ValueError, RecursionError):
        raise OffSchema("the reply is not one complete JSON value") from None
    lists = _lists(reply, spec.fields, "the reply")
    return Answer(
        pointers={
            f.name: _pointers(lists[f.name], f, f.name) for f in spec.fields if not f.columns
        },
        tables={f.name: [_row(row, f) for row in lists[f.name]] for f in spec.fields if f.columns},
        answered_by=answered_by,
        custom_id=custom_id,
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise OffSchema("the reply gives a key twice in one object")
    return entries


def _lists(entries: object, fields: Sequence[Field], subject: str) -> dict[str, list[Any]]:
    if not isinstance(entries, dict):
        raise OffSchema(f"{subject} is not a JSON object")
    for field in fields:
        if not isinstance(entries.get(field.name), list):
            raise OffSchema(f'{subject} has no list for "{field.name}"')
    if len(entries) > len(fields):
        raise OffSchema(f"{subject} has a key that the schema does not")
    return entries


def _row(row: object, table: Field) -> Row:
    lists = _lists(row, table.columns, f'a row of "{table.name}"')
    return {c.name: _pointers(lists[c.name], c, f"{table.name}.{c.name}") for c in table.columns}


def _pointers(items: list[Any], field: Field, name: str) -> list[Pointer]:
    pointers = []
    for item in items:
        if not isinstance(item, dict) or item.keys() != {"page", "quote", "value"}:
            raise OffSchema(f'a pointer for "{name}" is not an object of page, quote and value')
        page, quote, value = item["page"], item["quote"], item["value"]
        if field.type == "boolean" and isinstance(value, bool):
            value = json.dumps(value)
        if type(page) is not int or not isinstance(quote, str) or not isinstance(value, str):
            raise OffSchema(
                f'a pointer for "{name}" needs an integer for page, and text for quote and value'
            )
        pointers.append(Pointer(page, quote, value))
    return pointers
