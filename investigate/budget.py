"""The context budget: how it is shared out, and how a request is known to fit before it is sent.

What the API has counted is taken from its reported usage. Whatever was added since counts as one
token a byte, which no text exceeds. So the shares below are both tokens and bytes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import orjson

from sourcemark.domain.keys import Json
from sourcemark.domain.messages.wire import CHARACTERS_PER_TOKEN
from sourcemark.domain.requests import Usage

# The reply's room, thinking included: this share of the budget, within these bounds.
RESERVE_SHARE, LEAST_RESERVE, MOST_RESERVE = 0.16, 2000, 16_000
# With less, a round's results could not hold one passage of a page.
LEAST_ROOM = 5000
# One tool's result, however large the budget: about 3,200 tokens of business text.
MOST_RESULT = 8000
# What the API adds to a prompt by itself, to explain tools or a schema.
OVERHEAD = 700
# The tags and reminders of an opening message.
_FRAME = 600
# No tokeniser packs a whole prompt tighter than this, so a server that says so is not counting.
_MOST_BYTES_PER_TOKEN = 8

Share = Literal["facts", "scratchpad", "summary", "index", "recent", "results"]
_SHARES: dict[Share, float] = {
    # A new conversation opens with these five, which together take no more than the room.
    "facts": 0.30,
    "scratchpad": 0.12,
    "summary": 0.14,
    "index": 0.12,
    "recent": 0.32,
    "results": 0.26,  # all of one round's; they fit in `recent`, with the calls that led to them
}


@dataclass(frozen=True, slots=True)
class ContextBudget:
    total: int
    prefix: int  # the tools and the rules
    task: int  # the question, the instruction and the lines on the case

    @property
    def reserve(self) -> int:
        return min(max(int(self.total * RESERVE_SHARE), LEAST_RESERVE), MOST_RESERVE)

    @property
    def limit(self) -> int:
        """The longest prompt."""
        return self.total - self.reserve

    @property
    def room(self) -> int:
        return self.limit - self.prefix - self.task - _FRAME

    def share(self, part: Share) -> int:
        return int(self.room * _SHARES[part])

    def least(self) -> int:
        """The smallest total that works, to the next hundred."""
        total = (self.prefix + self.task + LEAST_ROOM) // 100 * 100
        while replace(self, total=total).room < LEAST_ROOM:
            total += 100
        return total


def bytes_of(value: object) -> int:
    return len(orjson.dumps(value))


def prefix_tokens(params: Json) -> int:
    """A bound for the tools and the rules, which are prose and schemas: two letters a token."""
    encoded = orjson.dumps(params)
    plain = len(encoded.decode().encode("ascii", "ignore"))
    return plain // 2 + len(encoded) - plain + OVERHEAD


def reply_tokens(content: Sequence[Json], usage: Usage) -> int:
    """What a reply takes when it is sent back: its output, and its calls' ids."""
    ids = sum(len(block["id"]) for block in content if block["type"] == "tool_use")
    return max(usage.output_tokens + ids, round(_visible(content) / CHARACTERS_PER_TOKEN))


def by_part(params: Json, messages: Sequence[Json], usage: Usage) -> dict[str, int]:
    """The prompt's reported tokens, divided among its parts by their size."""
    blocks = [block for message in messages for block in message["content"]]
    sizes = {
        "system": bytes_of(params["system"]),
        "tools": bytes_of(params["tools"]),
        "results": _visible([each for each in blocks if each["type"] == "tool_result"]),
        "history": _visible([each for each in blocks if each["type"] != "tool_result"]),
    }
    whole = sum(sizes.values())
    total = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
    if total * _MOST_BYTES_PER_TOKEN < whole:
        total = round(whole / CHARACTERS_PER_TOKEN)
    parts = {name: total * each // whole for name, each in sizes.items()}
    parts["history"] += total - sum(parts.values())
    return parts | {"total": total}


def _visible(blocks: Sequence[Json]) -> int:
    # A thinking block's size is mostly its signature, which says nothing of its tokens.
    return sum(bytes_of(each) for each in blocks if "thinking" not in each["type"])
