"""A request's wire parameters, and the name that they give it. Pure."""

from typing import Any

import orjson

from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.requests import Envelope, Request

# Business text runs at about this rate. It serves estimates; a cap counts a token for each byte.
CHARACTERS_PER_TOKEN = 2.5


def envelope(
    system: str, schema: dict[str, Any], *, model: str, max_tokens: int, effort: str | None
) -> Envelope:
    output: dict[str, Any] = {"format": {"type": "json_schema", "schema": schema}}
    if effort:
        output["effort"] = effort
    # A batch can outlast the five-minute cache, and `direct` must send the very same request.
    cached = {"type": "text", "text": system, "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    params = dumps(
        {"model": model, "max_tokens": max_tokens, "system": [cached], "output_config": output}
    )
    return Envelope(digest(params), model, max_tokens, params)


def request(endpoint: str, shared: Envelope, text: str, *, repair: bool = False) -> Request:
    size = len(wire(shared, text))
    return Request(digest(endpoint, shared.key, text), shared, text, size, repair)


def wire(shared: Envelope, text: str) -> bytes:
    """The request's `params`, exactly as sent."""
    messages = orjson.dumps([{"role": "user", "content": text}])
    return b'%b,"messages":%b}' % (shared.params[:-1].encode(), messages)


def prefix_tokens(shared: Envelope) -> int:
    """About how many tokens every request in the envelope has in common."""
    params = orjson.loads(shared.params)
    length = len(params["system"][0]["text"]) + len(dumps(params["output_config"]["format"]))
    return round(length / CHARACTERS_PER_TOKEN)


def cache_minimum(model: str) -> int:
    """A shorter prefix is silently not cached."""
    return 4096 if model.startswith("claude-haiku-4-5") else 512
