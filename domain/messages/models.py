"""What is known of a model from its name, and the room that its replies need. Pure."""

import math
import re

from sourcemark.domain.spec import Spec

# Pointing is copying, and the proof checks it; thinking is billed as output on every document.
EXTRACTION_EFFORT = "low"
MOST_ROOM = 64_000
LEAST_ROOM = 4096

_THINKING_ROOM = {None: 0, "low": 4096, "medium": 8192, "high": 16_384}
_POINTER_ROOM = 80
_ROWS = 20
_NO_EFFORT = re.compile(r"claude-(\d|haiku-[34]|sonnet-4(?!-[6-9]\b)|opus-4(?!-[5-9]\b))")
_CACHE_MINIMUMS = {
    r"haiku-[34]|opus-4-[56]\b": 4096,
    r"opus-4-7\b": 2048,
    r"fable|opus-5|-5-[5-9]\b": 512,
}


def cache_minimum(model: str) -> int:
    """A shorter prefix is silently not cached. `/v1/models` does not give this."""
    return next(
        (least for names, least in _CACHE_MINIMUMS.items() if re.search(names, model)), 1024
    )


def default_effort(model: str) -> str | None:
    """Older models, and other makers', may refuse a request that names an effort."""
    return EXTRACTION_EFFORT if "claude-" in model and not _NO_EFFORT.search(model) else None


# Until the ledger has replies to go by: a pointer's tokens, and the rows of a list or table.
POINTER_TOKENS, USUAL_ROWS = 40, 5


def pointers(spec: Spec, rows: int) -> int:
    """How many a reply holds, if each list and table has that many rows."""
    if spec.sorts:
        return 1 + max(pointers(spec.of(kind.name), rows) for kind in spec.kinds)
    return sum(
        rows * max(len(field.columns), 1) if field.many or field.columns else 1
        for field in spec.fields
    )


def reply_room(spec: Spec, effort: str | None) -> int:
    """A `max_tokens` for the spec's answers and for the thinking, which counts toward it."""
    needed = pointers(spec, _ROWS) * _POINTER_ROOM + _THINKING_ROOM.get(effort, 32_768)
    return min(max(math.ceil(needed / 1024) * 1024, LEAST_ROOM), MOST_ROOM)
