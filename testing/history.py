"""Notices a conversation whose earlier turns were edited or dropped."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import orjson

from sourcemark.testing.calls import Json, blocks_of
from sourcemark.testing.refusals import Refusal


class History:
    """Binds each tool call and thinking block that was sent to the turns that led to it.

    A reply of plain text holds nothing to know it by, so edits before it go unnoticed.
    """

    def __init__(self) -> None:
        self._bound: defaultdict[str, set[bytes]] = defaultdict(set)

    def remember(self, messages: list[Json], reply: list[Json]) -> None:
        if any(map(_handle, reply)):
            *_, (_, digest) = _turns([*messages, {"role": "assistant", "content": reply}])
            for handle in filter(None, map(_handle, reply)):
                self._bound[handle].add(digest)

    def check(self, messages: list[Json]) -> None:
        if len(messages) == 1:
            return
        for index, (blocks, digest) in enumerate(_turns(messages)):
            for handle in filter(None, map(_handle, blocks)):
                if handle in self._bound and digest not in self._bound[handle]:
                    raise Refusal(
                        f"messages.{index}: a conversation is append-only, and this turn or an "
                        "earlier one was edited or dropped"
                    )


def _handle(block: Json) -> str | None:
    return block.get("id") if block["type"] == "tool_use" else block.get("signature")


def _turns(messages: list[Json]) -> Iterator[tuple[list[Json], bytes]]:
    """Each turn's blocks, with a digest of the conversation to its end."""
    digest = hashlib.sha256()
    for message in messages:
        blocks = blocks_of(message["content"])
        said = [_substance(block) for block in blocks]
        digest.update(orjson.dumps([message["role"], said], option=orjson.OPT_SORT_KEYS))
        yield blocks, digest.digest()


def _substance(block: Json) -> Json:
    """A block without what a client may change: its cache mark and its null fields."""
    return {k: v for k, v in block.items() if v is not None and k != "cache_control"}
