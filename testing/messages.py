"""Shapes a reply or an error into the body that a client receives, whole or as a stream."""

import math
from collections.abc import Iterator

import orjson

from sourcemark.testing.cache import CHARACTERS_PER_TOKEN, block_size, tokens_in
from sourcemark.testing.calls import Error, Json, Reply, blocks_of


def deliver(
    reply: Reply, *, name: str, max_tokens: int, room: int, think: bool
) -> tuple[Reply, int]:
    """The reply as blocks, cut to `max_tokens` and the `room` in the context, and its tokens.

    `name` is unique to the call, and makes the ids of its blocks.
    """
    given = blocks_of(reply.text or []) if reply.content is None else reply.content
    blocks = [
        {"id": f"toolu_{name}_{index}", **block} if block["type"] == "tool_use" else block
        for index, block in enumerate(given)
    ]
    tokens = reply.thinking_tokens + tokens_in(sum(map(block_size, blocks)))
    stop_reason = reply.stop_reason
    if tokens > (limit := min(max_tokens, room)):
        stop_reason = "max_tokens" if max_tokens <= room else "model_context_window_exceeded"
        characters = math.floor((limit - reply.thinking_tokens) * CHARACTERS_PER_TOKEN)
        blocks, tokens = list(_cut(blocks, characters)), limit
    has_thinking = any(block["type"] == "thinking" for block in blocks)
    if (think or reply.thinking_tokens) and max_tokens and not has_thinking:
        blocks.insert(0, {"type": "thinking", "thinking": "", "signature": f"sig_{name}"})
    return Reply(content=blocks, stop_reason=stop_reason), tokens


def _cut(blocks: list[Json], characters: int) -> Iterator[Json]:
    for block in blocks:
        if characters <= 0:
            return
        if block_size(block) <= characters:
            yield block
        elif block["type"] == "text":
            yield block | {"text": block["text"][:characters]}
        elif block["type"] == "tool_use":
            yield block | {"input": {}}
        characters -= block_size(block)


def message_body(name: str, model: str, reply: Reply, usage: Json | None) -> Json:
    refusal = {"type": "refusal", "category": None, "explanation": None}
    return {
        "id": f"msg_{name}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": reply.content,
        "stop_reason": reply.stop_reason,
        "stop_details": refusal if reply.stop_reason == "refusal" else None,
        "stop_sequence": None,
        "usage": usage,
    }


def error_body(error: Error) -> Json:
    inner: Json = {"type": error.type, "message": error.message}
    if error.error_code:
        inner["details"] = {"error_code": error.error_code}
    return {"type": "error", "error": inner, "request_id": None}


def event_stream(message: Json) -> bytes:
    return b"".join(
        b"event: %b\ndata: %b\n\n" % (event["type"].encode(), orjson.dumps(event))
        for event in _events(message)
    )


def _events(message: Json) -> Iterator[Json]:
    ending = {key: message[key] for key in ("stop_reason", "stop_details", "stop_sequence")}
    opening = {"content": [], "usage": message["usage"] | {"output_tokens": 0}}
    yield {"type": "message_start", "message": message | dict.fromkeys(ending) | opening}
    for index, block in enumerate(message["content"]):
        delta = None
        if block["type"] == "text":
            block, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        elif block["type"] == "tool_use":
            arguments = orjson.dumps(block["input"]).decode()
            delta = {"type": "input_json_delta", "partial_json": arguments}
            block = block | {"input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        if delta:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
