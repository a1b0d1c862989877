"""What a tool is: a function, the schema of its arguments, and the raw result that it gives."""

import inspect
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import Any, TypeVar, get_args, get_type_hints, overload

import orjson
from pydantic import BaseModel, ConfigDict, PydanticUserError, ValidationError, create_model

from sourcemark.domain.documents import decimal_point
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json
from sourcemark.domain.requests import Category
from sourcemark.normalize.context.conventions import check_locale

Codes = Mapping[str, Mapping[str, str]]  # by field, what each code means
T = TypeVar("T")

# Every raw result is logged, so one call must not be able to fill the ledger.
MAX_RAW_BYTES = 16_000_000
NOTHING = "none"  # the id of an empty result's record

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")


class ToolError(Exception):
    """Raise it in a tool to tell the agent what went wrong, and what it could do instead.

    `category` is transient, validation, business or permission. A transient fault is tried again.
    """

    def __init__(
        self, message: str, *, category: Category = "business", alternatives: Iterable[str] = ()
    ) -> None:
        if category not in get_args(Category):
            raise ValueError(f"a category is one of {', '.join(get_args(Category))}")
        super().__init__(message)
        self.category, self.alternatives = category, list(alternatives)

    def to_json(self, attempts: int = 1) -> Json:
        return {
            "category": self.category,
            "message": str(self),
            "attempts": attempts,
            "alternatives": self.alternatives,
        }


def invalid(message: str) -> ToolError:
    """The fault of a call that the agent can mend itself."""
    return ToolError(message, category="validation")


@dataclass(frozen=True, slots=True)
class ToolResult:
    """A raw result, as it is logged.

    A record has an `id` and its `fields`, which are the evidence. It may also have the `document`
    and `page` that it is from (or several `documents`), the `source_ids` that it depends on, its
    `figures`, a `ceiling` on the confidence of claims that cite it, fields to `keep` beside the
    result's, and labels `about` it that are no evidence.
    """

    records: Sequence[Json] = ()
    notes: Sequence[str] = ()
    error: Json | None = None
    keep: Sequence[str] = ()  # the fields to show; without any, the first few
    codes: Codes = field(default_factory=dict)
    locale: str | None = None
    part: Json | None = None  # set when this is an earlier call's result, opened again


@dataclass(frozen=True)
class Tool:
    """A function that the agent can call. Make one with `tool`; it can still be called itself."""

    function: Callable[..., Any]
    name: str
    description: str
    timeout: float | None  # None for one that keeps its own
    _arguments: type[BaseModel]
    _shape: Json

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)

    def definition(self) -> Json:
        schema = lean(_schema(self._arguments))
        del schema["additionalProperties"]
        return {"name": self.name, "description": self.description, "input_schema": schema}

    def run(self, case: str, arguments: object) -> ToolResult:
        """One try. Whatever goes wrong is a `ToolError`."""
        try:
            given = dict(self._arguments.model_validate(arguments))
        except ValidationError as error:
            raise invalid(_faults(error)) from None
        if "case" in inspect.signature(self.function).parameters:
            given["case"] = case
        try:
            return within(self.timeout, lambda: self._result(self.function(**given)))
        except ToolError:
            raise
        except (TimeoutError, ConnectionError) as error:
            raise ToolError(str(error) or type(error).__name__, category="transient") from error
        except PermissionError as error:
            raise ToolError(str(error), category="permission") from error
        except Exception as error:
            if self.timeout is None:
                raise  # the agent's own machinery failed, not a tool
            raise ToolError(f"{type(error).__name__}: {error}") from error

    def _result(self, returned: object) -> ToolResult:
        if isinstance(returned, ToolResult):
            return returned
        encoded = orjson.dumps(returned, default=_plain, option=orjson.OPT_NON_STR_KEYS)
        if len(encoded) > MAX_RAW_BYTES:
            raise invalid(f"its result is over the limit of {MAX_RAW_BYTES:,} bytes; ask for less")
        value = orjson.loads(encoded)
        rows = value if isinstance(value, list) else [] if value is None else [value]
        return ToolResult(_records(rows) or [nothing("it returned nothing")], **self._shape)


@overload
def tool(function: Callable[..., Any], /) -> Tool: ...
@overload
def tool(
    *,
    keep: Sequence[str] = (),
    codes: Codes | None = None,
    locale: str | None = None,
    timeout: float = 60,
) -> Callable[[Callable[..., Any]], Tool]: ...
def tool(
    function: Callable[..., Any] | None = None,
    /,
    *,
    keep: Sequence[str] = (),
    codes: Codes | None = None,
    locale: str | None = None,
    timeout: float = 60,
) -> Tool | Callable[[Callable[..., Any]], Tool]:
    """Make a function a tool. The agent sees its name, its docstring and its typed parameters.

    It returns a dict or a list of them. A parameter named `case` is given the case's name, out of
    the agent's reach. `keep` names the fields that the agent is shown, `codes` says what a field's
    codes mean, `locale` how its dates and amounts are written, and `timeout` is in seconds.
    """
    if not 0 < timeout < threading.TIMEOUT_MAX:
        raise ConfigError("a tool's timeout is a number of seconds, above 0")
    meanings = {name: {str(k): v for k, v in each.items()} for name, each in (codes or {}).items()}
    shape = dict(
        keep=[keep] if isinstance(keep, str) else list(keep),
        codes=meanings,
        locale=locale and check_locale(locale),
    )

    def make(function: Callable[..., Any]) -> Tool:
        name, description = function.__name__, " ".join((function.__doc__ or "").split())
        if not _NAME.fullmatch(name):
            raise ConfigError(f'the tool "{name}" needs a name of ASCII letters, digits and _')
        if not description:
            raise ConfigError(f'the tool "{name}" needs a docstring, to tell the agent its use')
        if inspect.iscoroutinefunction(function):
            raise ConfigError(f'the tool "{name}" is async; give a plain function')
        return Tool(function, name, description, timeout, _arguments(function), shape)

    return make if function is None else make(function)


def nothing(outcome: str, source_ids: Sequence[str] = ()) -> Json:
    """The record of an empty result, so that an absence can be cited."""
    return {
        "id": NOTHING,
        "fields": {"outcome": outcome},
        "figures": [],
        "source_ids": list(source_ids),
        "ceiling": ("inferred", "it rests on a search that found nothing"),
    }


def within(seconds: float | None, work: Callable[[], T]) -> T:
    """Raise TimeoutError if the work takes longer. A thread cannot be stopped, so it is left."""
    if seconds is None:
        return work()
    outcome: Future[T] = Future()

    def do() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=do, daemon=True)
    thread.start()
    thread.join(seconds)
    if not outcome.done():
        raise TimeoutError(f"it gave no answer within {seconds:g} seconds")
    return outcome.result()


def _arguments(function: Callable[..., Any]) -> type[BaseModel]:
    try:
        hints = get_type_hints(function, include_extras=True)
        parameters: dict[str, Any] = {
            name: (hints.get(name, str), ... if each.default is each.empty else each.default)
            for name, each in inspect.signature(function).parameters.items()
            if name not in ("self", "case")
            and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }
        config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        model: type[BaseModel] = create_model("Arguments", __config__=config, **parameters)
        _schema(model)
    except (NameError, PydanticUserError) as error:
        raise ConfigError(
            f'the tool "{function.__name__}" has a parameter whose type JSON cannot give: {error}'
        ) from error
    return model


@lru_cache
def _schema(arguments: type[BaseModel]) -> Json:
    return arguments.model_json_schema()


def lean(schema: Json) -> Json:
    """A schema without the titles, empty defaults and null options that only cost tokens."""
    kept = {key: value for key, value in schema.items() if key != "title"}
    if not kept.get("default"):
        kept.pop("default", None)
    if len(options := kept.get("anyOf", ())) == 2 and options[1] == {"type": "null"}:
        del kept["anyOf"]
        return lean(kept | options[0])
    for key in kept.keys() & {"properties", "$defs"}:
        kept[key] = {name: lean(each) for name, each in kept[key].items()}
    if isinstance(kept.get("items"), dict):
        kept["items"] = lean(kept["items"])
    return kept


def _faults(error: ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, fault['loc'])) or 'the arguments'}: {fault['msg']}"
        for fault in error.errors()[:5]
    )


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return decimal_point(f"{value:f}")
    if isinstance(value, BaseModel | Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    return str(value)


def _records(rows: list[Any]) -> list[Json]:
    """A row's `id` is its record's if all have distinct ones; otherwise they are numbered."""
    fields = [row if isinstance(row, dict) else {"value": row} for row in rows]
    ids = [str(each.get("id", "")) for each in fields]
    if len(set(ids)) < len(ids) or not all(map(_NAME.fullmatch, ids)):
        ids = [f"r{number}" for number in range(1, len(rows) + 1)]
    return [{"id": name, "fields": each} for name, each in zip(ids, fields, strict=True)]
