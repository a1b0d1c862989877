"""A request's wire parameters, and the name that they give it. Pure."""

import math
from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import orjson

from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.pictures import Picture, pictures_in
from sourcemark.domain.requests import Envelope, Request

# Business text runs at about this rate. It serves estimates; a cap counts a token for each byte.
CHARACTERS_PER_TOKEN = 2.5


def envelope(
    system: str, schema: dict[str, Any], *, model: str, max_tokens: int, effort: str | None
) -> Envelope:
    output: dict[str, Any] = {"format": {"type": "json_schema", "schema": schema}}
    if effort:
        output["effort"] = effort
    # The lifetime is chosen at sending. This one is part of the name of every paid verdict.
    cached = {"type": "text", "text": system, "cache_control": {"type": "ephemeral", "ttl": "1h"}}
    params = dumps(
        {"model": model, "max_tokens": max_tokens, "system": [cached], "output_config": output}
    )
    return Envelope(digest(params), model, max_tokens, params)


def request(
    endpoint: str,
    shared: Envelope,
    text: str,
    *,
    repair: bool = False,
    pictures: tuple[Picture, ...] = (),
) -> Request:
    text = "".join(each.line for each in pictures) + text
    size = len(wire(shared, text)) + sum(4 * math.ceil(each.size / 3) for each in pictures)
    key = digest(endpoint, shared.key, text)
    return Request(key, shared, text, size, repair, pictures=pictures)


def wire(shared: Envelope, text: str, jpegs: Mapping[str, bytes] | None = None) -> bytes:
    """The request's `params`. `jpegs` has the pictures that it names."""
    named, rest = pictures_in(text)
    blocks: list[dict[str, Any]] = []
    for line, name in named:
        data = b64encode((jpegs or {}).get(name, b"")).decode()
        source = {"type": "base64", "media_type": "image/jpeg", "data": data}
        blocks += [{"type": "text", "text": line}, {"type": "image", "source": source}]
    content = [*blocks, {"type": "text", "text": rest}] if blocks else text
    messages = orjson.dumps([{"role": "user", "content": content}])
    return b'%b,"messages":%b}' % (shared.params[:-1].encode(), messages)


def message_tokens(asked: Request) -> int:
    """About how many tokens a request has beside those of its envelope."""
    return round(len(asked.text) / CHARACTERS_PER_TOKEN) + sum(p.tokens for p in asked.pictures)


def prefix_tokens(shared: Envelope) -> int:
    """About how many tokens every request in the envelope has in common."""
    params = orjson.loads(shared.params)
    length = len(params["system"][0]["text"]) + len(dumps(params["output_config"]["format"]))
    return round(length / CHARACTERS_PER_TOKEN)
