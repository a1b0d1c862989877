"""A run's findings as instances of a Pydantic model, each with its evidence."""

import re
import weakref
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.findings import Confidence, Status, place_json
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import Date, Number, Value, canonical
from sourcemark.extract.spec.from_model import ModelField, fields_of
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, documents
from sourcemark.ledger.store import runs
from sourcemark.normalize.units import check_unit

M = TypeVar("M", bound=BaseModel)

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)(T[^/]*)?")
_UNANSWERED = ("unreadable", "failed", "pending")
_EMPTY = ("not_stated", "rejected")


@dataclass(frozen=True, slots=True)
class CitedValue:
    """The finding behind one value of a record, after people's decisions."""

    id: str
    status: Status
    confidence: Confidence | None
    value: Value | None
    candidates: tuple[Value, ...]
    reason: str | None
    decision: dict[str, Any] | None
    quote: str | None
    page: int | None
    start: int | None
    end: int | None


@dataclass(frozen=True, slots=True)
class RecordEvidence:
    """A record's document. Index it by a field's name, or by a list's name and a position."""

    document: str
    source_id: str
    case: str
    kind: str | None
    duplicate_of: str | None
    findings: dict[str | tuple[str, int], CitedValue] = field(default_factory=dict)

    def __getitem__(self, key: str | tuple[str, int]) -> CitedValue:
        return self.findings[key]


@dataclass(frozen=True, slots=True)
class RecordGap:
    """Why a document has no record, or a record lacks a value."""

    document: str
    source_id: str | None
    field: str | None
    reason: str


class Records(list[M]):
    """The instances, in the run's order, and what is not in them."""

    def __init__(self) -> None:
        self.missing: list[RecordGap] = []  # the documents that have no instance
        self.withheld: list[RecordGap] = []  # each None that does not mean "not stated"


class _Unfit(Exception):
    """Its arguments are a field's name or None, and why no instance can hold it."""


# Beside the instances, so that they dump and compare as the user's own do.
_evidence: dict[int, RecordEvidence] = {}


def evidence(record: BaseModel) -> RecordEvidence:
    """Where each value of a record, or of a table's row, is stated."""
    if id(record) not in _evidence:
        raise ValueError("only an instance that `records()` gave has evidence, and no copy of it")
    return _evidence[id(record)]


def of_run(db: Db, run: runs.Run, model: type[M]) -> Records[M]:
    fields, records = fields_of(model), Records[M]()
    _check_fit(model, fields, runs.spec_of(db, run))
    copied = {e["document"]: e["duplicate_of"] for e in documents.of_run(db, run, pages=False)}
    for source in cases.of_documents(db, run):
        origin = RecordEvidence(
            source.path, source.source_id, source.case, source.kind, copied[source.path]
        )
        withheld: list[RecordGap] = []
        try:
            if all(each.current.status in _UNANSWERED for each in source.findings):
                raise _Unfit(None, ": ".join(filter(None, (source.state, source.reason))))
            records.append(_instance(model, fields, origin, source.findings, withheld))
            records.withheld += withheld
        except _Unfit as unfit:
            records.missing.append(RecordGap(source.path, source.source_id, *unfit.args))
    return records


def _check_fit(model: type[BaseModel], fields: tuple[ModelField, ...], spec: Spec) -> None:
    wanted = {f"{each.name}.{cell.name}": cell for each in fields for cell in each.columns}
    for name, each in (wanted | {each.name: each for each in fields if not each.columns}).items():
        leaf, unit = spec.leaves.get(name), each.entries.get("unit")
        alike = leaf and (leaf.type, leaf.many) == (each.entries["type"], each.many)
        if not (leaf and alike) or (unit and check_unit(unit) != leaf.unit):
            raise ConfigError(
                f'{model.__name__}: the run did not ask for "{name}" with that type and unit; '
                "run again with this model as the spec"
            )


def _instance(
    model: type[M],
    fields: tuple[ModelField, ...],
    source: RecordEvidence,
    findings: list[CaseFinding],
    withheld: list[RecordGap],
    table: str = "",
) -> M:
    cited, values = replace(source, findings={}), {}
    for each in fields:
        name, value = table + each.name, None
        own = [f for f in findings if f"{f.current.field}.".startswith(f"{name}.")]
        if whole := [f for f in own if table or f.current.row is None]:
            cited.findings[each.name] = _cited(whole[0])
        try:
            if not own:
                raise _Unfit(name, "it is not asked of this kind of document")
            value = _list(each, source, own, cited, withheld) if each.many else _value(each, own[0])
        except _Unfit as unfit:
            if not each.optional:
                raise
            withheld.append(RecordGap(source.document, source.source_id, *unfit.args))
        if value is None and not each.optional:
            raise _Unfit(name, f"{_why(own[0])}, and the model does not let it be None")
        values[each.name] = value  # always given, since a default is no proved value
    try:
        record = model.model_validate(values, by_alias=False, by_name=True)
    except ValidationError as error:
        fault = error.errors()[0]
        place = f"{table}{fault['loc'][0]}" if fault["loc"] else table[:-1] or None
        raise _Unfit(place, f"the model refuses it: {fault['msg']}") from None
    _evidence[id(record)] = cited
    weakref.finalize(record, _evidence.pop, id(record), None)
    return record


def _list(
    wanted: ModelField,
    source: RecordEvidence,
    own: list[CaseFinding],
    cited: RecordEvidence,
    withheld: list[RecordGap],
) -> list[Any] | None:
    """Whole or not at all, since a shorter list would look complete."""
    rows: dict[int | None, list[CaseFinding]] = {}
    for finding in own:
        rows.setdefault(finding.current.row, []).append(finding)
    items: list[Any] = []
    for number, cells in rows.items():
        if all(each.current.status in _EMPTY for each in cells):
            continue
        if not wanted.columns:
            cited.findings[wanted.name, len(items)] = _cited(cells[0])
            items.append(_value(wanted, cells[0]))
        elif number is None:
            raise _Unfit(wanted.name, _why(cells[0]))
        else:
            table = f"{wanted.name}."
            items.append(_instance(wanted.type, wanted.columns, source, cells, withheld, table))
    return items if items or not wanted.optional else None


def _value(wanted: ModelField, finding: CaseFinding) -> Any:
    name, value = finding.current.field, finding.current.value
    if finding.current.status == "not_stated":
        return None
    if finding.current.status != "found":
        raise _Unfit(name, _why(finding))
    if isinstance(value, Date) and wanted.type is date:
        if not (day := _DAY.fullmatch(value.iso)):
            raise _Unfit(name, f"{value.iso} is not one day; sourcemark.Date can hold it")
        return date.fromisoformat(day[1])
    if isinstance(value, Number):
        if wanted.type is int and value.value != int(value.value):
            raise _Unfit(name, f"{canonical(value)} is not a whole number")
        return wanted.type(value.value)
    if wanted.choices and value not in wanted.choices:
        raise _Unfit(name, f'"{value}" is not among the model\'s choices')
    return wanted.choices[str(value)] if wanted.choices else value


def _why(finding: CaseFinding) -> str:
    now = finding.current
    return f"it is {now.status.replace('_', ' ')}" + (f" ({now.reason})" if now.reason else "")


def _cited(finding: CaseFinding) -> CitedValue:
    now, decision = finding.current, finding.decision.shown() if finding.decision else None
    told = (now.status, now.confidence, now.value, now.candidates, now.reason, decision)
    return CitedValue(finding.id, *told, **place_json(now.citation))
