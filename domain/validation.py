"""Checking what a user wrote against a Pydantic model, with a message that says what to do.

Pydantic is slow to import, so nothing that a worker loads may import this module.
"""

import re
from collections.abc import Mapping
from typing import Any, TypeVar, get_args

from pydantic import AliasChoices, BaseModel, ValidationError

from sourcemark.domain.errors import ConfigError, did_you_mean, nearest, suggest

Model = TypeVar("Model", bound=BaseModel)

_ABSENT = 'has no {key}; add {key} = "…"'
_LIST = 'needs a list of texts, none empty, for "{key}", as in ["a", "b"]'
# Pydantic's faults in the words of a TOML file.
_PROBLEMS = {
    "missing": _ABSENT,
    "string_too_short": _ABSENT,
    "string_type": 'needs text in quotes for "{key}", as in {key} = "…"',
    "bool_type": 'needs true or false, without quotes, for "{key}"',
    "list_type": _LIST,
}


def checked(model: type[Model], entries: object, subject: str = "") -> Model:
    """Raises the first fault. `subject` is the file or table, as in `kyc.toml: field "dob"`."""
    try:
        return model.model_validate(entries)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the news.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    option = None if subject or not fault["loc"] else str(fault["loc"][0])
    if problem := _problem(model, fault):
        raise ConfigError(f"{subject or 'the command'} {problem}", option=option)
    message = fault["msg"].removeprefix("Value error, ")
    place = ": ".join(filter(None, (subject, ".".join(map(str, fault["loc"])))))
    raise ConfigError(f"{place}: {message[0].lower()}{message[1:]}", option=option)


def _problem(model: type[BaseModel], fault: Mapping[str, Any]) -> str | None:
    kind, path, given = fault["type"], fault["loc"], fault["input"]
    key = ".".join(part for part in path if isinstance(part, str))
    if kind == "model_type" and not path:
        return f"must be a table, with keys from {', '.join(model.model_fields)}"
    if kind == "literal_error":
        allowed = re.findall("'(.*?)'", fault["ctx"]["expected"])
        return f'has {key} "{given}"; {suggest(str(given), allowed)}'
    if kind == "extra_forbidden":
        keys = _keys(model)
        if keys.get(key) in model.model_fields:  # only one of a key's aliases is taken
            return f'has "{key}" and another name for "{keys[key]}"; keep one'
        advice = did_you_mean([keys[near] for near in nearest(str(path[-1]), keys)])
        if not advice and len(path) == 1:
            advice = f"; choose from {', '.join(model.model_fields)}"
        return f'has an unknown key "{key}"{advice}'
    in_list = kind.startswith("string") and isinstance(path[-1], int)
    return (_LIST if in_list else _PROBLEMS.get(kind, "")).format(key=key)


def _keys(model: type[BaseModel]) -> dict[str, str]:
    """Each key that the model or its tables take, and its full name."""
    keys: dict[str, str] = {}
    for name, field in model.model_fields.items():
        alias = field.validation_alias
        spellings = alias.choices if isinstance(alias, AliasChoices) else [name]
        keys |= dict.fromkeys(map(str, spellings), name)
        for table in (field.annotation, *get_args(field.annotation)):
            for key in getattr(table, "model_fields", ()):
                keys.setdefault(key, f"{name}.{key}" if table is field.annotation else key)
    return keys


def as_list(value: object) -> object:
    """One text, where a list of them may stand, is a list of one."""
    return [value] if isinstance(value, str) else value
