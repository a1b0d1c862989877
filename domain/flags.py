"""Conflicts, checks' results and duplicates, and their JSON in the ledger and in a report.

A class's fields are its JSON's keys, in order. A flag is named by that JSON, so keep the order.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import ClassVar, Self

from sourcemark.domain.decisions import Decision, field_named
from sourcemark.domain.keys import Json, digest, dumps
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import FieldValue, Value, restored, to_json

ACCOUNT = "bank_account"  # the topic when one invoice is to be paid into two accounts


@dataclass(frozen=True, kw_only=True)
class ConflictSide:
    """What one document's findings say."""

    value: FieldValue
    source_id: str
    published: str | None
    document: str
    period: Value | None
    quote: str | None
    page: int | None
    finding_ids: list[str]
    decided: bool
    by_hand: bool | None = None  # here and below, None if the first release stored it

    @property
    def name(self) -> str:
        """Its `source_id` and, for a copy of a file, its number."""
        return "-".join(self.finding_ids[0].split("-")[::2])

    @property
    def members(self) -> list[FieldValue]:
        """A list's values, a table's rows, or the one value."""
        return self.value if isinstance(self.value, list) else [self.value]


@dataclass(frozen=True, kw_only=True)
class Conflict:
    """Documents of a case that disagree about a field, for one period."""

    kind: ClassVar = "conflict"

    case: str
    topic: str
    period: Value | None = None
    number: str | None = None  # the one that the documents share, if that is why they should agree
    status: str
    values: list[ConflictSide]
    preferred: str | None = None  # the `source_id` that `rule` chose
    rule: str | None = None
    reason: str
    near_match: bool | None = None
    decision: Decision | None = None  # only a report looks it up

    @property
    def outcome(self) -> str:
        return self.status

    @property
    def finding_ids(self) -> list[str]:
        return [name for side in self.values for name in side.finding_ids]

    @cached_property
    def subject(self) -> str:
        """Names it for as long as the same documents say the same."""
        said = {dumps([each.source_id, None, to_json(each.value)]) for each in self.values}
        return digest(self.case, [self.topic, to_json(self.period)], sorted(said))[:32]

    def to_json(self) -> Json:
        sides = [_json(each, "by_hand") for each in self.values]
        return _json(self, "number", "near_match") | {"values": sides}

    @classmethod
    def from_json(cls, spec: Spec, stored: Json) -> Self:
        field = disputed_field(spec, stored["topic"], stored.get("number"))

        def dated(own: Json) -> Json:
            return own | {"period": restored(spec.leaves.get(field.period or ""), own["period"])}

        sides = (dated(e) | {"value": restored(field, e["value"])} for e in stored["values"])
        return replace(cls(**dated(stored)), values=[ConflictSide(**each) for each in sides])


@dataclass(frozen=True, kw_only=True)
class CheckedFinding:
    """A finding as a check was given it."""

    id: str
    field: str
    status: str
    value: Value | None
    quote: str | None = None
    page: int | None = None
    source_id: str
    document: str
    decided: bool
    by_hand: bool | None = None

    def to_json(self) -> Json:
        return _json(self, "quote", "page", "by_hand") if self.by_hand is None else _json(self)


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """One check's outcome for a case, or for the one of its documents that is named."""

    kind: ClassVar = "check"

    case: str
    id: str
    message: str
    expression: str
    scope: str
    document: str | None
    source_id: str | None
    outcome: str
    confidence: str | None  # of its weakest finding
    reason: str | None
    findings: list[CheckedFinding]
    decision: Decision | None = None  # only a report looks it up

    @property
    def topic(self) -> str:
        return self.id

    @cached_property
    def subject(self) -> str:
        """Names it for as long as the same documents say the same."""
        said = {dumps([each.source_id, each.field, to_json(each.value)]) for each in self.findings}
        return digest(self.case, [self.id, self.expression, self.source_id], sorted(said))[:32]

    def to_json(self) -> Json:
        return _json(self) | {"findings": [each.to_json() for each in self.findings]}

    @classmethod
    def from_json(cls, spec: Spec, stored: Json) -> Self:
        used = [
            CheckedFinding(**e | {"value": restored(spec.leaves.get(e["field"]), e["value"])})
            for e in stored["findings"]
        ]
        return replace(cls(**stored), findings=used)


@dataclass(frozen=True, kw_only=True)
class Duplicate:
    """A later copy of one of a case's documents."""

    kind: ClassVar = "duplicate"
    outcome: ClassVar = "duplicate"

    case: str
    document: str
    source_id: str
    duplicate_of: str
    near_match: str | None

    def to_json(self) -> Json:
        return _json(self)

    @classmethod
    def from_json(cls, spec: Spec, stored: Json) -> Self:
        return cls(**stored)


Decidable = Conflict | CheckResult
Flag = Decidable | Duplicate


def disputed_field(spec: Spec, topic: str, number: str | None) -> Field:
    """The field that a conflict is about. An account is read from the pages, so it is none."""
    named = None if number and topic == ACCOUNT else field_named(spec, topic)
    return named or Field(topic, "text")


def _json(record: Flag | ConflictSide | CheckedFinding, *optional: str) -> Json:
    """Its fields, less those that are kept beside it, and the `optional` ones that are None."""
    own = ((each.name, getattr(record, each.name)) for each in fields(record))
    return {
        name: to_json(value)
        for name, value in own
        if name not in ("case", "decision") and not (value is None and name in optional)
    }
