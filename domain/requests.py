"""A request to a model, and what comes of it."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from sourcemark.domain.pictures import Picture

Category = Literal["transient", "validation", "business", "permission"]


@dataclass(frozen=True, slots=True)
class Failure:
    """Why something has no usable result. The reason holds no document text."""

    category: Category
    reason: str
    retryable: bool


@dataclass(frozen=True, slots=True)
class Reply:
    """A message that was paid for, usable or not."""

    text: str
    stop_reason: str | None

    @classmethod
    def of(cls, message: dict[str, Any]) -> "Reply":
        # A thinking block may come first, so blocks are chosen by their type.
        texts = (block["text"] for block in message["content"] if block["type"] == "text")
        return cls("".join(texts), message.get("stop_reason"))


@dataclass(frozen=True, slots=True)
class Outcome:
    """Where a request stands, once a run has no more to do for it."""

    result: Reply | Failure
    custom_id: str | None
    attempts: int
    max_tokens: int = 0  # the request's
    lowered: bool = False  # it was sent with less, since the model allows no more


@dataclass(frozen=True, slots=True)
class Envelope:
    """Every wire parameter but the messages. `params` is a JSON object."""

    key: str
    model: str
    max_tokens: int
    params: str


@dataclass(frozen=True, slots=True)
class Request:
    """One user message in one envelope, for one endpoint."""

    key: str
    envelope: Envelope
    text: str
    size: int
    repair: bool
    # For a document's request: what it is about, and the keys of the outcomes known on that.
    subject: str = ""
    background: str = ""
    seen: tuple[str, ...] = ()
    affordable: bool = True  # if not, it is only looked for among earlier requests
    pictures: tuple[Picture, ...] = ()

    @property
    def most_tokens(self) -> int | None:
        """With pictures: a token for each byte of the rest, and theirs by their pixels."""
        saved = sum(4 * each.size // 3 - each.tokens for each in self.pictures)
        return self.size - saved if self.pictures else None


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True, slots=True)
class AttemptResult:
    """What came of one attempt."""

    outcome: Literal["succeeded", "errored", "expired", "canceled", "lost", "gone", "stuck"]
    body: str | None = None
    failure: Failure | None = None
    usage: Usage = Usage()
    nanousd: int | None = 0
    excused: bool = False  # the account is at fault: the run pauses, and no try is used
    retry_after: float = 0


_TOO_LONG = re.compile(
    r"too long|too large|request_too_large|context (window|limit)", re.IGNORECASE
)
# "The compiled grammar is too large" is about the reply's schema: a shorter document cannot help.
_OF_THE_SCHEMA = re.compile(r"grammar|schema is too", re.IGNORECASE)


def too_long(failure: Failure) -> bool:
    said = _TOO_LONG.search(failure.reason) and not _OF_THE_SCHEMA.search(failure.reason)
    return failure.category == "validation" and bool(said)


def closed_object(**properties: Any) -> dict[str, Any]:
    """The schema of an object in a reply: it has each of these keys, and no other."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}
