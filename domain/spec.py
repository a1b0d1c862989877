"""A spec: the fields wanted and the policy."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal

from sourcemark.domain.documents import Page
from sourcemark.domain.keys import sha256

FieldType = Literal["text", "date", "money", "quantity", "number", "boolean", "choice"]
SUMMABLE: tuple[FieldType, ...] = ("money", "quantity", "number")

# These are stored only when set, so that a spec without them keeps its hashes and its paid work.
_STORED_WHEN_SET = (
    *("pictures", "kind", "range", "kinds", "settled"),
    *("negative", "requires", "unasked", "second_approval"),
)
# Under a spec with kinds: the field of each document's first finding, and the last of the kinds.
KIND, OTHER = "kind", "other"


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a choice field's values, and the other ways that documents write it."""

    name: str
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Field:
    """One fact wanted from each document, or one column of a table."""

    name: str
    type: str  # a `FieldType`, or "table"
    description: str = ""
    labels: tuple[str, ...] = ()
    rivals: tuple[str, ...] = ()  # labels that speak against a value
    scope: str = "document"
    prefer: str | None = None
    period: str | None = None  # the field that says which period the value is for
    unit: str | None = None  # pint's canonical name
    choices: tuple[Choice, ...] = ()
    many: bool = False
    columns: tuple["Field", ...] = ()
    # Sums that should give the value. A term is `net`, `-discount`, or a column, `lines.amount`.
    sum_of: tuple[tuple[str, ...], ...] = ()
    range: str | None = None  # which end of a range of dates it takes
    negative: bool = False  # an amount that counts against the rest, however it is printed
    unasked: bool = False  # no model hears of it; the rules answer it under every engine

    @property
    def leaves(self) -> tuple["Field", ...]:
        """The fields that findings name: this one, or a table's columns as `table.column`."""
        cells = (replace(column, name=f"{self.name}.{column.name}") for column in self.columns)
        return tuple(cells) or (self,)


@dataclass(frozen=True, slots=True)
class DocumentKind:
    """One of the things that a document can be, and all the fields that are then asked of it."""

    name: str
    fields: tuple[Field, ...] = ()
    description: str = ""
    labels: tuple[str, ...] = ()  # its titles
    like: str = ""  # the kind of the spec that it takes its fields from
    policy: str = ""  # that spec's


@dataclass(frozen=True, slots=True)
class Check:
    """A SQL expression that should hold over a document's or a case's fields."""

    id: str
    message: str
    expression: str
    scope: str = "document"


@dataclass(frozen=True, slots=True)
class Requirement:
    """A document that each case must have."""

    id: str
    message: str
    kinds: tuple[str, ...]  # any of them will do
    for_each: str = ""  # a field; there must be one for each of its values
    match: str = ""  # the document's field that gives that value, or else its holder's name does
    where: str = ""  # a check that the document must pass


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judgement asked about each case."""

    question: str = "Does this case meet the policy?"
    choices: tuple[str, ...] = ("pass", "fail", "refer")


@dataclass(frozen=True)
class Spec:
    """Everything that a spec's file and its policy say, and nothing of where they are."""

    name: str
    fields: tuple[Field, ...]
    policy: str = ""
    checks: tuple[Check, ...] = ()
    verdict: Verdict | None = None
    kind: str = ""  # of the documents that it is for; its name, unless it says otherwise
    kinds: tuple[DocumentKind, ...] = ()  # with any, `fields` holds those of them all
    settled: bool = False  # it was narrowed to one of its kinds
    pictures: str = ""  # the pages that a model is shown: "all" or "none", or else the scanned
    requires: tuple[Requirement, ...] = ()
    second_approval: tuple[str, ...] = ()  # the fields and checks on which two people must agree

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", self.kind or self.name)

    @cached_property
    def leaves(self) -> dict[str, Field]:
        """Every field and column that holds a value, in order, by the name its findings have."""
        choices = tuple(Choice(kind.name) for kind in self.kinds)
        kind = [Field(KIND, "choice", "What the document is", choices=choices)] if choices else []
        return {leaf.name: leaf for field in (*kind, *self.fields) for leaf in field.leaves}

    @cached_property
    def for_engines(self) -> "Spec":
        """The spec as an engine sees it: without the fields that have `ask = false`."""

        def kept(fields: tuple[Field, ...]) -> tuple[Field, ...]:
            return tuple(field for field in fields if not field.unasked)

        kinds = tuple(replace(kind, fields=kept(kind.fields)) for kind in self.kinds)
        asked = replace(self, fields=kept(self.fields), kinds=kinds)
        return self if asked == self else asked

    @property
    def sorts(self) -> bool:
        """Whether each document's kind is still to be found."""
        return bool(self.kinds) and not self.settled

    @cached_property
    def asked(self) -> "Spec":
        """What an engine is given: no kinds, where they differ in nothing but their titles."""
        shared = self.of(OTHER).fields
        if not self.kinds or (not shared and self.kinds[1:]):
            return self
        if any(kind.fields != shared or kind.description or kind.policy for kind in self.kinds):
            return self
        return replace(self, fields=shared, kinds=(), settled=False)

    @cached_property
    def _by_kind(self) -> dict[str, "Spec"]:
        return {
            kind.name: replace(
                self,
                fields=kind.fields,
                policy="\n\n".join(filter(None, (self.policy, kind.policy))),
                kind=kind.name,
                settled=True,
            )
            for kind in self.kinds
        }

    def of(self, kind: str) -> "Spec":
        """The spec for the documents of one kind."""
        return self._by_kind.get(kind, self)

    def kind_named(self, value: object) -> str:
        """A document's kind, given the value of its first finding."""
        return str(value or OTHER) if self.sorts else self.kind

    @property
    def first_asked(self) -> tuple[Field, ...]:
        """What a document has findings for while its kind is not known."""
        return (self.leaves[KIND], *self.of(OTHER).fields) if self.sorts else self.fields

    def shows(self, page: Page) -> bool:
        """Whether the page's picture goes to a model with its text."""
        if page.scanned:
            return self.pictures != "none"
        return self.pictures == "all" and bool(page.boxes)

    @property
    def compares(self) -> bool:
        """Whether a case's documents can conflict."""
        return any(field.scope == "case" for field in self.fields)

    @cached_property
    def version(self) -> str:
        return sha256(self.to_json())

    @cached_property
    def fields_version(self) -> str:
        """A hash of only what can change a prompt or a finding."""
        fields = tuple(replace(f, scope="document", prefer=None, period=None) for f in self.fields)
        return sha256(Spec("", fields, self.policy, kinds=self.kinds).to_json())

    def to_json(self) -> str:
        stored = asdict(self, dict_factory=_without_unset)
        if self.kind == self.name:
            stored.pop("kind", None)
        return json.dumps(stored, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Spec":
        stored = json.loads(text, object_hook=lambda o: {k: _frozen(v) for k, v in o.items()})
        return cls(
            name=stored["name"],
            fields=tuple(map(_stored_field, stored["fields"])),
            policy=stored["policy"],
            checks=tuple(Check(**check) for check in stored["checks"]),
            verdict=stored["verdict"] and Verdict(**stored["verdict"]),
            kind=stored.get("kind", ""),
            requires=tuple(Requirement(**each) for each in stored.get("requires", ())),
            pictures=stored.get("pictures", ""),
            second_approval=stored.get("second_approval", ()),
            kinds=tuple(
                DocumentKind(**kind | {"fields": tuple(map(_stored_field, kind["fields"]))})
                for kind in stored.get("kinds", ())
            ),
        )


def _without_unset(entries: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in entries if value or key not in _STORED_WHEN_SET}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _stored_field(stored: dict[str, Any]) -> Field:
    return replace(
        Field(**stored),
        choices=tuple(Choice(**choice) for choice in stored["choices"]),
        columns=tuple(map(_stored_field, stored["columns"])),
    )
