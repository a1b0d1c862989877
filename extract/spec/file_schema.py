"""The keys that each table of a spec's file may have, and the type of each."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from sourcemark.domain.spec import FieldType, Verdict
from sourcemark.domain.validation import as_list


def _lowered(value: object) -> object:
    return (value.strip().lower() or None) if isinstance(value, str) else value


def _with_spellings(value: Any) -> object:
    """A list of choices is a table of choices with no other spellings."""
    if isinstance(value, dict):
        return list(value.items())
    value = as_list(value)
    return [(name, []) for name in value] if isinstance(value, list) else value


def _one_or_several(value: Any) -> object:
    several = isinstance(value, list) and all(isinstance(item, list) and item for item in value)
    return value if several else [value]


_ANY_CASE = BeforeValidator(_lowered)
_Stripped = Annotated[str, StringConstraints(strip_whitespace=True)]
_Required = Annotated[_Stripped, StringConstraints(min_length=1)]
_Texts = Annotated[list[_Required], BeforeValidator(as_list)]
_Scope = Annotated[Literal["document", "case"] | None, _ANY_CASE]


class _Entries(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, defer_build=True)


class ColumnEntries(_Entries):
    type: Annotated[FieldType | None, _ANY_CASE] = None
    description: _Stripped = ""
    labels: _Texts = []
    rivals: _Texts = []
    unit: _Stripped = ""
    choices: Annotated[list[tuple[_Required, _Texts]], BeforeValidator(_with_spellings)] = []
    range: Annotated[Literal["start", "end"] | None, _ANY_CASE] = None


class FieldEntries(ColumnEntries):
    type: Annotated[Literal[FieldType, "table"] | None, _ANY_CASE] = None  # type: ignore[assignment]
    many: bool = False
    ask: bool = True
    scope: _Scope = None
    prefer: Annotated[Literal["latest", "earliest"] | None, _ANY_CASE] = None
    period: _Stripped = ""
    sum_of: Annotated[list[_Texts], BeforeValidator(_one_or_several)] = []
    columns: object = Field(default=None, validation_alias=AliasChoices("columns", "fields"))


class CheckEntries(_Entries):
    id: _Required
    message: _Required
    expression: _Required = Field(validation_alias=AliasChoices("expression", "sql", "expr"))
    scope: _Scope = None


class RequirementEntries(_Entries):
    id: _Stripped = ""
    message: _Stripped = ""
    kind: _Texts = Field(min_length=1, validation_alias=AliasChoices("kind", "kinds"))
    for_each: _Stripped = ""
    match: _Stripped = ""
    where: _Stripped = ""


class VerdictEntries(_Entries):
    question: _Stripped = ""
    choices: _Texts = list(Verdict().choices)


class KindEntries(_Entries):
    spec: _Stripped = ""
    description: _Stripped = ""
    labels: _Texts = []
    negative: _Texts = []
    fields: object = None


class SpecEntries(_Entries):
    """Its tables are checked one by one, so that a message can name the field or the check."""

    name: _Stripped = ""
    kind: _Stripped = ""
    policy: _Stripped = ""
    fields: object = None
    kinds: object = None
    pictures: Annotated[Literal["scans", "all", "none"] | None, _ANY_CASE] = None
    checks: object = []
    requires: object = []
    second_approval: _Texts = []
    verdict: object = None
