"""The checks by which the real service refuses a batch or a request's parameters."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from sourcemark.testing.calls import Error, Json, blocks_of, images_of
from sourcemark.testing.images import check_images

MAX_UNION_PROPERTIES = 16
MAX_OPTIONAL_PROPERTIES = 24
# The real limit is not published: 68 properties have been seen to compile, and 80 not to.
MAX_GRAMMAR_PROPERTIES = 72

_NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_PARAMETERS = {
    *("model", "max_tokens", "messages", "system", "tools", "tool_choice", "output_config"),
    *("cache_control", "container", "diagnostics", "inference_geo", "metadata", "service_tier"),
    *("speed", "stop_sequences", "stream", "thinking"),
}
EFFORTS = ("low", "medium", "high", "xhigh", "max")
_BOUNDS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "maxItems"),
}


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The account's limits. Lower one to meet it with a small test."""

    batch_requests: int = 100_000
    batch_bytes: int = 256_000_000
    queued_requests: int = 200_000
    context_tokens: int = 1_000_000
    schemas: int | None = None
    """How many different output schemas are compiled before new ones are throttled."""


class Refusal(Exception):
    """The server will not do what was asked."""

    def __init__(
        self, message: str, type: str = "invalid_request_error", status: int | None = None
    ) -> None:
        super().__init__(message)
        self.error = Error(type, message, status=status)


def check_batch(body: Json, limits: Limits) -> list[Json]:
    """The requests of a create. Their `params` are checked later, each failing alone."""
    requests = body.get("requests")
    if not isinstance(requests, list) or not requests:
        raise Refusal("requests: List should have at least 1 item")
    if len(requests) > limits.batch_requests:
        raise Refusal(f"requests: List should have at most {limits.batch_requests} items")
    ids = set()
    for index, request in enumerate(requests):
        if not isinstance(request, dict) or not isinstance(request.get("params"), dict):
            raise Refusal(f"requests.{index}.params: Field required")
        custom_id = request.get("custom_id")
        if not isinstance(custom_id, str) or not _NAME.fullmatch(custom_id):
            raise Refusal(f"requests.{index}.custom_id: should match '^{_NAME.pattern}$'")
        if custom_id in ids:
            raise Refusal(f"requests.{index}.custom_id: must be unique within a batch")
        ids.add(custom_id)
    return requests


def check_params(params: Json) -> None:
    try:
        _check_settings(params)
        _check_blocks(blocks_of(params.get("system") or []), "system")
        _check_messages(params["messages"])
        _check_tools(params)
        _check_output(params)
        check_images(images_of(params))
    except ValueError as error:
        raise Refusal(f"messages: {error}") from error
    except KeyError as error:
        raise Refusal(f"{error.args[0]}: Field required") from error
    except (TypeError, AttributeError) as error:
        raise Refusal(f"A parameter has the wrong type: {error}") from error


def output_schema(params: Json) -> Json | None:
    schema: Json | None = ((params.get("output_config") or {}).get("format") or {}).get("schema")
    return schema


def resolve(schema: Json, root: Json) -> Json:
    """The schema that a `$ref` names, or the schema itself."""
    while "$ref" in schema:
        schema = _target(schema["$ref"], root)
    return schema


def _target(reference: str, root: Json) -> Json:
    target = root
    for step in reference.split("/")[1:]:
        target = target.get(step, {})
    if not reference.startswith("#") or not target:
        raise Refusal(f"schema: the reference {reference} is not defined in this schema")
    return target


def _check_settings(params: Json) -> None:
    if unknown := params.keys() - _PARAMETERS:
        raise Refusal(f"{min(unknown)}: Extra inputs are not permitted")
    if not isinstance(params["model"], str) or not params["model"]:
        raise Refusal("model: Input should be a model's name")
    if type(params["max_tokens"]) is not int or params["max_tokens"] < 0:
        raise Refusal("max_tokens: Input should be an integer, 0 or more")


def _check_blocks(blocks: list[Json], where: str) -> None:
    for block in blocks:
        if block["type"] == "text" and (not block["text"] or block["text"].isspace()):
            raise Refusal(f"{where}: text content blocks must contain non-whitespace text")
        if block["type"] == "tool_result":
            _check_blocks(blocks_of(block.get("content") or []), where)


def _check_messages(messages: list[Json]) -> None:
    if not messages:
        raise Refusal("messages: at least one message is required")
    unanswered: set[str] = set()
    used: set[str] = set()
    previous_role = None
    for index, message in enumerate(messages):
        where, role, blocks = f"messages.{index}", message["role"], blocks_of(message["content"])
        if role not in ("user", "assistant", "system"):
            raise Refusal(f"{where}.role: Input should be 'user', 'assistant' or 'system'")
        if not blocks:
            raise Refusal(f"{where}: all messages must have non-empty content")
        _check_blocks(blocks, where)
        for block in blocks:
            if block["type"] == "tool_result":
                if role != "user" or block["tool_use_id"] not in unanswered:
                    raise Refusal(
                        f"{where}: unexpected `tool_use_id` {block['tool_use_id']}: each "
                        "`tool_result` must answer a `tool_use` of the previous message"
                    )
                unanswered.remove(block["tool_use_id"])
            elif unanswered and (role != "assistant" or previous_role != "assistant"):
                raise _unanswered(where, unanswered)
            elif block["type"] == "tool_use":
                if role != "assistant" or block["id"] in used:
                    raise Refusal(f"{where}: `tool_use` ids must be unique, and the assistant's")
                used.add(block["id"])
                unanswered.add(block["id"])
            previous_role = role
    if unanswered:
        raise _unanswered("messages", unanswered)


def _unanswered(where: str, ids: set[str]) -> Refusal:
    return Refusal(
        f"{where}: `tool_use` ids were found without `tool_result` blocks immediately after: "
        + ", ".join(sorted(ids))
    )


def _check_tools(params: Json) -> None:
    choice = (params.get("tool_choice") or {}).get("type")
    if choice in ("any", "tool") and "haiku" not in params["model"]:
        raise Refusal(f'tool_choice: type "{choice}" is not supported for this model')
    names = set()
    for index, tool in enumerate(params.get("tools") or ()):
        if not _NAME.fullmatch(tool["name"]) or tool["name"] in names:
            raise Refusal(f"tools.{index}.name: should be unique and match '^{_NAME.pattern}$'")
        names.add(tool["name"])
        if tool.get("type") in (None, "custom") and tool["input_schema"]["type"] != "object":
            raise Refusal(f"tools.{index}.input_schema.type: Input should be 'object'")
        if tool.get("strict"):
            _check_schema(orjson.dumps(tool["input_schema"]))


def _check_output(params: Json) -> None:
    config = params.get("output_config") or {}
    if config.get("effort") not in (None, *EFFORTS):
        raise Refusal("output_config.effort: Input should be low, medium, high, xhigh or max")
    if not (form := config.get("format")):
        return
    if form["type"] != "json_schema":
        raise Refusal("output_config.format.type: Input should be 'json_schema'")
    _check_schema(orjson.dumps(form["schema"]))
    for message in params["messages"]:
        for block in blocks_of(message["content"]):
            if block["type"] != "text" and (block.get("citations") or {}).get("enabled"):
                raise Refusal("Citations cannot be combined with output_config.format")


@lru_cache(maxsize=64)
def _check_schema(encoded: bytes) -> None:
    root = orjson.loads(encoded)
    unions = optional = 0
    for schema in _walk(root, root, (), set()):
        bounds = schema.keys() & _BOUNDS
        if bounds or schema.get("minItems", 0) > 1:
            raise Refusal(f"schema: '{min(bounds, default='minItems')}' is not supported")
        is_object = "properties" in schema or "object" in _types(schema)
        if is_object and schema.get("additionalProperties") is not False:
            raise Refusal("schema: every object must set 'additionalProperties' to false")
        for name, member in schema.get("properties", {}).items():
            optional += name not in schema.get("required", ())
            unions += "anyOf" in member or len(_types(member)) > 1
    if unions > MAX_UNION_PROPERTIES:
        raise Refusal(f"schema: {unions} union-typed properties; at most {MAX_UNION_PROPERTIES}")
    if optional > MAX_OPTIONAL_PROPERTIES:
        raise Refusal(f"schema: {optional} optional properties; at most {MAX_OPTIONAL_PROPERTIES}")
    if _properties(root, root) > MAX_GRAMMAR_PROPERTIES:
        raise Refusal("The compiled grammar is too large. Simplify your schema.")


def _properties(schema: Json, root: Json) -> int:
    """How many there are, with those of a shared definition counted at each use."""
    schema = resolve(schema, root)
    return len(schema.get("properties", ())) + sum(_properties(m, root) for m in _members(schema))


def _members(schema: Json) -> list[Json]:
    members = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    return [*members, *schema.get("allOf", ()), *([schema["items"]] if "items" in schema else ())]


def _types(schema: Json) -> list[Any]:
    kind = schema.get("type")
    return kind if isinstance(kind, list) else [kind]


def _walk(schema: Json, root: Json, within: tuple[str, ...], done: set[str]) -> Iterator[Json]:
    """Every schema in use, a shared definition once."""
    yield schema
    if reference := schema.get("$ref"):
        if reference in within:
            raise Refusal(f"schema: {reference} is recursive, which is not supported")
        if reference not in done:
            done.add(reference)
            yield from _walk(_target(reference, root), root, (*within, reference), done)
    for member in _members(schema):
        yield from _walk(member, root, within, done)
