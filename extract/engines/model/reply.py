"""A model's reply: its schema, which is the same for every spec, and the pointers in it."""

import json
from collections import defaultdict
from dataclasses import replace
from typing import Any

from sourcemark.domain.findings import Answer, Pointer, Row
from sourcemark.domain.requests import closed_object
from sourcemark.domain.spec import KIND, Field, Spec

_TEXT, _INTEGER = {"type": "string"}, {"type": "integer"}
_TEXTS = {"type": "array", "items": _TEXT}
_ANSWER = closed_object(field=_TEXT, row=_INTEGER, page=_INTEGER, quote=_TEXTS, value=_TEXT)
# It names no field, since the API refuses a schema of more than about 70 properties.
SCHEMA = closed_object(answers={"type": "array", "items": _ANSWER}, not_stated=_TEXTS)

_BOTH = "the reply also lists it as not stated"


class OffSchema(ValueError):
    """The reply is not what the schema asks for. The message holds none of its text."""


def parse_reply(text: str, spec: Spec, *, answered_by: str, custom_id: str | None) -> Answer:
    """The reply's pointers. A field that it leaves out is unanswered, never "not stated"."""
    reply, first_format = _loaded(text, spec)
    known = {*spec.leaves, *(field.name for field in spec.fields)}
    by_case = {name.casefold(): name for name in sorted(known)}

    def named(given: str) -> str:
        return given if given in known else by_case.get(given.strip().casefold(), given)

    silent = set(map(named, reply["not_stated"]))
    pointers: dict[str, list[Pointer]] = {f.name: [] for f in spec.fields if not f.columns}
    pointers |= {KIND: []} if spec.sorts else {}
    tables = {f.name: defaultdict[int, Row](dict) for f in spec.fields if f.columns}
    answered, unplaced = set(), set()
    for entry in reply["answers"]:
        name, row, pointer = _entry(entry)
        name = named(name)
        field, _, column = name.partition(".")
        if field in silent or name in silent:
            pointer = replace(pointer, ceiling="to_verify", note=_BOTH)
        if name in pointers:
            pointers[name].append(pointer)
        elif column and name in known and row > 0:
            tables[field][row].setdefault(column, []).append(pointer)
        else:  # no field's; if a table's, then one of its cells may be missing
            unplaced.add(named(field))
        answered.add(name)
    left_out = {
        leaf.name
        for field in spec.fields
        for leaf in field.leaves
        if leaf.name not in answered and silent.isdisjoint((leaf.name, field.name))
    }
    rows = {name: [each[row] for row in sorted(each)] for name, each in tables.items()}
    unanswered = frozenset(left_out | unplaced & {*rows})
    return Answer(pointers, rows, answered_by, custom_id, unanswered, first_format=first_format)


def _loaded(text: str, spec: Spec) -> tuple[dict[str, Any], bool]:
    try:
        reply = json.loads(text, object_pairs_hook=_without_repeats)
    except OffSchema:
        raise
    except (ValueError, RecursionError):
        raise OffSchema("the reply is not one complete JSON value") from None
    if not isinstance(reply, dict):
        raise OffSchema("the reply is not a JSON object")
    if first_format := not reply.keys() >= {"answers", "not_stated"}:
        reply = _from_first_format(reply, spec.fields)
    if reply.keys() - SCHEMA["properties"].keys():
        raise OffSchema("the reply has a key that the schema does not")
    if not isinstance(reply["answers"], list) or not _are_texts(reply["not_stated"]):
        raise OffSchema('"answers" must be a list, and "not_stated" a list of names')
    return dict(reply), first_format


def _from_first_format(reply: dict[str, Any], fields: tuple[Field, ...]) -> dict[str, Any]:
    """Replies stored by the first release have a list of pointers, or of rows, for each field."""
    answers, names = [], []
    try:
        for field in fields:
            rows = reply[field.name] if field.columns else [reply]
            names += [leaf.name for leaf in field.leaves]
            for number, row in enumerate(rows, 1):
                for leaf, key in zip(field.leaves, field.columns or [field], strict=True):
                    answers += [p | {"field": leaf.name, "row": number} for p in row[key.name]]
    except (KeyError, TypeError):
        raise OffSchema('the reply needs the lists "answers" and "not_stated"') from None
    return {"answers": answers, "not_stated": list({*names} - {a["field"] for a in answers})}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        raise OffSchema("the reply gives a key twice in one object")
    return entries


def _are_texts(given: object) -> bool:
    return isinstance(given, list) and all(isinstance(each, str) for each in given)


def _entry(entry: Any) -> tuple[str, int, Pointer]:
    if not isinstance(entry, dict) or not entry.keys() >= {"field", "page", "quote", "value"}:
        raise OffSchema("an answer is not an object of field, row, page, quote and value")
    name, page, quote, value = (entry[key] for key in ("field", "page", "quote", "value"))
    row = entry.get("row", 0)
    quote = [quote] if isinstance(quote, str) else quote
    value = json.dumps(value) if isinstance(value, bool) else value
    if {type(row), type(page)} != {int} or not _are_texts(quote) or not _are_texts([name, value]):
        raise OffSchema("an answer needs integers for row and page, and text for the rest")
    pieces = tuple(filter(str.strip, quote))
    return name, row, Pointer(page, " ".join(pieces), value, pieces=pieces if pieces[1:] else ())
