"""Counts a prompt's tokens and divides them among input, cache reads and cache writes."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from sourcemark.testing.calls import Json, blocks_of
from sourcemark.testing.images import image_tokens
from sourcemark.testing.models import cache_minimum
from sourcemark.testing.refusals import Refusal, output_schema

CHARACTERS_PER_TOKEN = 2.5
MAX_MARKS = 4
# How many blocks before a mark the service looks for a prefix that an earlier request wrote.
LOOKBACK = 20
_HOUR = 3600
_LIFETIMES = {"5m": 300, "1h": _HOUR}

Writes = tuple[tuple[bytes, int], ...]


def tokens_in(characters: int) -> int:
    return math.ceil(characters / CHARACTERS_PER_TOKEN)


def block_size(block: Json) -> int:
    """The characters that a block counts for."""
    if block.get("type") == "text":
        return len(block["text"])
    if block.get("type") == "thinking":
        return len(block.get("thinking", ""))
    if block.get("type") == "image":
        return math.floor(image_tokens(block) * CHARACTERS_PER_TOKEN)
    return len(orjson.dumps(block).decode())


@dataclass(frozen=True, slots=True)
class _Prefix:
    """A prompt up to the end of one block; `lifetime` is 0 unless that block is marked."""

    digest: bytes
    tokens: int
    lifetime: int


class Prompt:
    """A request's prefixes, in the order the cache sees them: tools, schema, system, messages."""

    def __init__(self, params: Json) -> None:
        blocks = list(_blocks(params))
        marks = [block.get("cache_control") for _, block in blocks]
        marks[-1] = marks[-1] or params.get("cache_control")
        lifetimes = [_lifetime(mark) for mark in marks]
        marked = [index for index, lifetime in enumerate(lifetimes) if lifetime]
        _check_marks([lifetimes[index] for index in marked])

        self.minimum = cache_minimum(params["model"])
        self.prefixes: list[_Prefix] = []
        digest, characters = hashlib.sha256(params["model"].encode()), 0
        for index, (role, block) in enumerate(blocks):
            bare = {key: value for key, value in block.items() if key != "cache_control"}
            characters += block_size(bare)
            if marked and index <= marked[-1]:
                # A text block is its text, whichever way the client spelled the block.
                digest.update(orjson.dumps([role, bare.get("text", bare)]))
                prefix = _Prefix(digest.digest(), tokens_in(characters), lifetimes[index])
                self.prefixes.append(prefix)
        self.tokens = tokens_in(characters)


def _blocks(params: Json) -> Iterator[tuple[str, Json]]:
    for tool in params.get("tools") or ():
        yield "tool", tool
    if (schema := output_schema(params)) is not None:
        yield "schema", {"schema": schema}
    for block in blocks_of(params.get("system") or []):
        yield "prompt", block
    for message in params["messages"]:
        for block in blocks_of(message["content"]):
            yield message["role"], block


def _lifetime(mark: object) -> int:
    if mark is None:
        return 0
    if isinstance(mark, dict) and mark.get("type") == "ephemeral":
        if lifetime := _LIFETIMES.get(str(mark.get("ttl", "5m"))):
            return lifetime
        raise Refusal("cache_control.ttl: Input should be '5m' or '1h'")
    raise Refusal("cache_control.type: Input should be 'ephemeral'")


def _check_marks(lifetimes: list[int]) -> None:
    if len(lifetimes) > MAX_MARKS:
        raise Refusal(f"At most {MAX_MARKS} blocks may have cache_control; found {len(lifetimes)}")
    if lifetimes != sorted(lifetimes, reverse=True):
        raise Refusal("A ttl='1h' cache_control block must not come after a ttl='5m' one")


class Cache:
    """The prefixes that are warm, each with its lifetime and the time it goes cold."""

    def __init__(self) -> None:
        self._warm: dict[bytes, tuple[int, float]] = {}

    def look_up(self, prompt: Prompt, now: float) -> tuple[Json, Writes]:
        """A prompt's input usage, and what to `store` once its request has succeeded."""
        prefixes = prompt.prefixes
        marks = [i for i, p in enumerate(prefixes) if p.lifetime and p.tokens >= prompt.minimum]
        reachable = {i for mark in marks for i in range(max(0, mark - LOOKBACK), mark + 1)}
        hits = [i for i in reachable if self._warm.get(prefixes[i].digest, (0, 0))[1] > now]
        writes = {prefixes[i].digest: prefixes[i].lifetime for i in marks}
        read = 0
        if hits:
            hit = prefixes[max(hits)]
            read, writes[hit.digest] = hit.tokens, self._warm[hit.digest][0]
        cached = max([read, *(prefixes[i].tokens for i in marks)])
        hour = max([read, *(prefixes[i].tokens for i in marks if prefixes[i].lifetime == _HOUR)])
        usage = {
            "input_tokens": prompt.tokens - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "cache_creation": {
                "ephemeral_1h_input_tokens": hour - read,
                "ephemeral_5m_input_tokens": cached - hour,
            },
        }
        return usage, tuple(writes.items())

    def store(self, writes: Writes, now: float) -> None:
        for digest, lifetime in writes:
            self._warm[digest] = (lifetime, now + lifetime)

    def age(self, seconds: float) -> None:
        self._warm = {key: (life, end - seconds) for key, (life, end) in self._warm.items()}
