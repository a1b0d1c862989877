"""A person's decision, which finding it is about, and what it makes of that finding."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import orjson

from sourcemark.domain.anchors import Rows
from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.spec import KIND, Field, Spec
from sourcemark.domain.values import display, from_json, restored

Action = Literal["accept", "pick", "select", "enter", "reject"]
PERSON = "a person"  # who answered, where the finding is a kind or a row that a person gave
BY_HAND = "entered by hand"

_SHOWN = ("action", "by", "at", "reason", "value", "quote", "page", "start", "end")


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision:
    id: int = 0  # until it is stored
    case: str
    kind: Literal["finding", "conflict", "check", "cuts"]
    subject: str
    topic: str
    about: dict[str, Any]
    action: Action
    by: str
    at: str
    reason: str
    value: Any = None  # as JSON, since it outlives the spec that gave its type
    quote: str | None = None
    page: int | None = None
    start: int | None = None
    end: int | None = None

    @classmethod
    def from_row(cls, row: Mapping[Any, Any]) -> "Decision":
        """From the ledger or a bundle, where `about` and `value` are JSON."""
        entries = {name: value for name, value in row.items() if name != "seal"}
        return cls(**entries | {name: orjson.loads(row[name]) for name in ("about", "value")})

    @property
    def approval(self) -> dict[str, Any]:
        """If it needs a second person: the `name` that its parts share, and its `state`.

        That is `pending`, or, in a later copy of it, `approved` or `declined` with who said so.
        """
        return dict(self.about.get("approval", {}))

    @property
    def stands(self) -> bool:
        return bool(self.approval.get("state", "approved") == "approved")

    def shown(self) -> dict[str, Any]:
        """A finding's `decision`."""
        second = {key: said for key, said in self.approval.items() if key in _SHOWN}
        own = {name: getattr(self, name) for name in _SHOWN}
        return own | {"approved": second} if second else own

    def is_of(self, finding_id: str) -> bool:
        """Whether it holds for that finding's document, among the copies of its file.

        One from the first release names no `copy`. It held for them all, and still does.
        """
        made_on: str = self.about["finding"]["id"]
        return "copy" not in self.about or made_on.split("-")[::2] == finding_id.split("-")[::2]


def applied(spec: Spec, finding: Finding, decision: Decision, text_sha256: str) -> Finding:
    """The finding after the decision."""
    blank = Finding(finding.field, "rejected", finding.row)
    if decision.value is None:
        return replace(blank, reason=decision.reason)
    cited, quote, page = finding.citation, decision.quote, decision.page
    if quote and page is not None:
        if decision.about["text_sha256"] == text_sha256:
            cited = Citation(page, decision.start, decision.end, quote)
        elif not cited or cited.quote != quote:
            # A newer reader has changed the text, so the offsets would point at other words.
            cited = Citation(page, None, None, quote)
    value = from_json(spec.leaves[finding.field], decision.value)
    found = replace(blank, status="found", confidence="established", value=value, citation=cited)
    if decision.action == "enter":
        return replace(found, confidence="inferred", citation=None, reason=BY_HAND)
    return found


def is_added(answered_by: str | None, row: int | None) -> bool:
    """Whether a finding is in a row that a person added, of which the machine said nothing."""
    return answered_by == PERSON and row is not None


def as_answered(exported: Mapping[str, Any]) -> dict[str, Any]:
    """A finding's JSON as the machine left it, with any decision only beside it."""
    return {**exported, **(exported["machine"] or {})}


def meaning(spec: Spec, field: Field) -> dict[str, Any]:
    """What a field asks for. A decision does not pass to another that only shares its name."""
    return {
        "spec": spec.name,
        "description": field.description,
        "shape": [field.type, field.unit, field.many],
    }


def field_named(spec: Spec, name: str) -> Field | None:
    """A field, a column, or a table as a whole."""
    return spec.leaves.get(name) or next((f for f in spec.fields if f.name == name), None)


def display_stored(spec: Spec, name: str, stored: Any) -> str:
    """The JSON of that field's value, for a person. The spec says what type it has."""
    return display(restored(field_named(spec, name), stored))


def by_finding(
    spec: Spec, findings: Mapping[str, Finding], text_sha256: str, made: Iterable[Decision]
) -> dict[str, list[Decision]]:
    """Decisions under the ids of one document's findings that they are now about."""
    single = {finding.field: name for name, finding in findings.items() if finding.row is None}
    listed = Rows({k: f for k, f in findings.items() if not is_added(f.answered_by, f.row)})
    found: dict[str, list[Decision]] = {}
    for decision in made:
        if not applies(spec, decision):
            continue
        if "added" in decision.about:
            name = own if (own := decision.about["finding"]["id"]) in findings else None
        elif anchor := decision.about["anchor"]:
            same_text = decision.about["text_sha256"] == text_sha256
            name = listed.find(decision.topic, anchor, same_text=same_text)
        else:
            name = single.get(decision.topic)
        # To accept a kind asks nothing again, so it holds only while the machine gives that kind.
        if name and spec.kinds and (decision.topic, decision.action) == (KIND, "accept"):
            name = name if findings[name].value == decision.value else None
        if name:
            found.setdefault(name, []).append(decision)
    return found


def history(
    spec: Spec, findings: Mapping[str, Finding], text_sha256: str, made: Iterable[Decision]
) -> dict[str, list[Decision]]:
    """As `by_finding`, less the decisions that were made on another copy of the file."""
    first = next(iter(findings), "")
    return by_finding(spec, findings, text_sha256, [each for each in made if each.is_of(first)])


def applies(spec: Spec, decision: Decision) -> bool:
    field = field_named(spec, decision.topic)
    if field is None or not decision.stands:
        return False
    if spec.kinds and field.name == KIND and decision.about["meaning"]["spec"] != spec.name:
        return False
    then, now = decision.about["meaning"], meaning(spec, field)
    if field.choices and decision.value not in (None, *(choice.name for choice in field.choices)):
        return False
    described = now["description"] and then["description"] == now["description"]
    return then["shape"] == now["shape"] and bool(then["spec"] == now["spec"] or described)
