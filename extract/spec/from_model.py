"""A Pydantic model as the entries that a spec's file would have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, PydanticUndefinedAnnotation, RootModel
from pydantic.alias_generators import to_snake
from pydantic.fields import FieldInfo

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.values import Date, Money, Quantity

_TYPES: dict[object, str] = {
    str: "text",
    **dict.fromkeys((Decimal, int, float), "number"),
    **dict.fromkeys((date, Date), "date"),
    bool: "boolean",
    Money: "money",
    Quantity: "quantity",
}
_USABLE = (
    "use str, Decimal, int, float, date, bool, a Literal, an Enum, sourcemark's Money, Quantity or "
    "Date, or a list of one of these or of a model; each may be `| None`"
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Hints:
    """A field's keys in a spec, as in `Annotated[Quantity, Hints(unit="kg")]`."""

    labels: Sequence[str] | None = None
    rivals: Sequence[str] | None = None
    unit: str | None = None
    range: Literal["start", "end"] | None = None
    spellings: Mapping[Any, Sequence[str]] | None = None  # how documents write each choice
    sum_of: Sequence[str] | Sequence[Sequence[str]] | None = None
    scope: Literal["document", "case"] | None = None
    period: str | None = None
    prefer: Literal["latest", "earliest"] | None = None
    ask: bool | None = None


@dataclass(frozen=True)
class ModelField:
    """One of a model's fields, with its type taken apart."""

    name: str
    type: Any  # of one value, or a row's model
    optional: bool
    many: bool
    choices: dict[str, Any]  # each choice's member, by its name in the spec
    columns: tuple["ModelField", ...]
    entries: dict[str, Any]


def entries_of(model: type[BaseModel]) -> dict[str, Any]:
    """A model's `__sourcemark__` gives the top-level keys."""
    fields = {each.name: each.entries for each in fields_of(model)}
    top = getattr(model, "__sourcemark__", {})
    if not isinstance(top, dict) or top.keys() & {"fields", "kinds"}:
        raise ConfigError(
            f"{model.__name__}: __sourcemark__ must be a dict of a spec's top-level keys, "
            'other than "fields" and "kinds"'
        )
    return {"name": to_snake(model.__name__), **top, "fields": fields}


def fields_of(model: type[BaseModel], table: str = "") -> tuple[ModelField, ...]:
    if not _is_model(model):
        raise ConfigError("a spec is a built-in name, a path, or a subclass of pydantic.BaseModel")
    try:
        if not model.__pydantic_complete__:
            model.model_rebuild()
    except PydanticUndefinedAnnotation as error:
        raise ConfigError(f"{model.__name__}: {error.message}") from None
    if not model.model_fields:
        raise ConfigError(f"{model.__name__} has no fields; add one, as in `total: Money`")
    return tuple(
        _field(name, info, f'{model.__name__}: field "{name}"', table)
        for name, info in model.model_fields.items()
    )


def _field(name: str, info: FieldInfo, subject: str, table: str) -> ModelField:
    notes = [info, *info.metadata]
    kind, optional = _unwrapped(info.annotation, notes)
    if many := get_origin(kind) is list:
        if table:
            raise ConfigError(f'{subject} is a list, which a row of "{table}" cannot hold')
        kind, _ = _unwrapped(next(iter(get_args(kind)), Any), notes)
    described = (each.description for each in notes if isinstance(each, FieldInfo))
    entries: dict[str, Any] = {"description": next(filter(None, described), "")}
    for hints in (each for each in notes if isinstance(each, Hints)):
        entries |= {key: _listed(value) for key, value in vars(hints).items() if value is not None}
    members = get_args(kind) if get_origin(kind) is Literal else ()
    members = tuple(kind) if isinstance(kind, type) and issubclass(kind, Enum) else members
    choices = {_choice(each): each for each in members}
    columns = fields_of(kind, name) if many and _is_model(kind) else ()
    spellings = {_choice(k): _listed(v) for k, v in entries.pop("spellings", {}).items()}
    if unknown := spellings.keys() - choices.keys():
        raise ConfigError(f'{subject} has spellings for "{min(unknown)}", which is no choice of it')
    if columns:
        entries |= {"type": "table", "columns": {each.name: each.entries for each in columns}}
    elif choices:
        entries |= {"type": "choice", "choices": {c: spellings.get(c, []) for c in choices}}
    elif isinstance(kind, type) and kind in _TYPES:
        entries["type"] = _TYPES[kind]
    else:
        shown = kind.__name__ if isinstance(kind, type) else kind
        raise ConfigError(f"{subject} has the type {shown}; {_USABLE}")
    entries |= {"many": True} if many and not columns else {}
    return ModelField(name, kind, optional, many, choices, columns, entries)


def _unwrapped(kind: Any, notes: list[Any]) -> tuple[Any, bool]:
    """The type within, and whether it may be None. What `Annotated` says is added to `notes`."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Annotated:
        notes += inner[1:]
        return _unwrapped(inner[0], notes)
    if origin in (Union, UnionType) and len(inner) == 2 and NoneType in inner:
        return _unwrapped(inner[inner[0] is NoneType], notes)[0], True
    if origin is Literal and None in inner:
        return Literal[tuple(each for each in inner if each is not None)], True
    if aliased := getattr(kind, "__supertype__", None) or getattr(kind, "__value__", None):
        return _unwrapped(aliased, notes)  # a `NewType`, or a `type` statement
    return kind, False


def _is_model(kind: object) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel) and RootModel not in kind.__mro__


def _choice(member: object) -> str:
    if isinstance(member, Enum):
        return member.value if isinstance(member.value, str) else member.name
    return str(member)


def _listed(value: Any) -> Any:
    return [_listed(each) for each in value] if isinstance(value, list | tuple) else value
