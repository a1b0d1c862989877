"""A request that the server accepted, and the outcomes it can have."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import orjson

Json = dict[str, Any]

_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "api_error": 500,
    "timeout_error": 504,
    "overloaded_error": 529,
}


@dataclass(frozen=True, slots=True)
class Reply:
    """A message: `answer` is its text, or a value to send as JSON; or give `content` blocks.

    `thinking_tokens` are billed as output and use up `max_tokens` before the answer starts.
    """

    answer: Any = None
    stop_reason: str = "end_turn"
    _: KW_ONLY
    content: list[Json] | None = None
    thinking_tokens: int = 0

    def __post_init__(self) -> None:
        if (self.answer is None) == (self.content is None):
            raise ValueError("a Reply takes either an answer or content blocks")

    @property
    def text(self) -> str:
        """The text that the client reads."""
        if self.content is not None:
            return "".join(block["text"] for block in self.content if block["type"] == "text")
        return self.answer if isinstance(self.answer, str) else orjson.dumps(self.answer).decode()


@dataclass(frozen=True, slots=True)
class Error:
    """An `errored` result in a batch, and an HTTP error elsewhere.

    `status` replaces the one that goes with `type`, as for a gateway's 502.
    """

    type: str = "api_error"
    message: str = "The test server was asked to fail here."
    error_code: str | None = None
    retry_after: float | None = None
    status: int | None = None

    def __post_init__(self) -> None:
        if self.status is None and self.type not in _STATUSES:
            raise ValueError(
                f'error type "{self.type}" needs a status; or choose from {", ".join(_STATUSES)}'
            )


@dataclass(frozen=True, slots=True)
class Expired:
    """The request was not reached within its batch's 24 hours."""


@dataclass(frozen=True, slots=True)
class Canceled:
    """The request's batch was canceled before it was reached."""


Outcome = Reply | Error | Expired | Canceled


@dataclass(slots=True, eq=False)
class Call:
    """One request, in a batch or direct.

    `seen` counts the earlier calls with the same `params`. `outcome` is None until the request
    ends. `usage` is the reply's, as on the wire, and None unless the call is `billed`.
    """

    custom_id: str | None
    params: Json = field(repr=False)
    seen: int = 0
    batch_id: str | None = None
    outcome: Outcome | None = None
    usage: Json | None = None

    @property
    def billed(self) -> bool:
        """Whether the request succeeded, which is what costs money, usable or not."""
        return isinstance(self.outcome, Reply)

    @property
    def text(self) -> str:
        """The text of the user's messages, tool results included."""
        return "\n".join(
            text
            for message in self.params.get("messages", ())
            if message["role"] == "user"
            for text in _texts(message["content"])
        )

    @property
    def images(self) -> list[Json]:
        """The image blocks of its messages."""
        return images_of(self.params)


def images_of(params: Json) -> list[Json]:
    blocks = (block for each in params.get("messages", ()) for block in blocks_of(each["content"]))
    return [block for block in blocks if block["type"] == "image"]


def blocks_of(content: str | list[Json]) -> list[Json]:
    """Content as blocks: a string is short for one text block."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _texts(content: str | list[Json]) -> list[str]:
    texts = []
    for block in blocks_of(content):
        if block["type"] == "text":
            texts.append(block["text"])
        elif block["type"] == "tool_result":
            texts += _texts(block.get("content") or [])
    return texts


def error_status(error: Error) -> int:
    return error.status or _STATUSES[error.type]
