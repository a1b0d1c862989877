"""The text of a conversation's opening message, and of the rounds that it carries over."""

from collections.abc import Sequence

from sourcemark.domain.keys import Json, dumps
from sourcemark.investigate.budget import ContextBudget
from sourcemark.investigate.context import summary
from sourcemark.investigate.markup import clipped, data, last_that_fit, one_line, size, tag
from sourcemark.investigate.state import AgentState, PendingRound, Turn
from sourcemark.investigate.tools import scratchpad

# Of a round carried over: what the agent said, and each call's arguments.
_SAID_BYTES, _ARGUMENT_BYTES = 600, 400
_INDEX_BYTES = 110


def opening(
    state: AgentState,
    budget: ContextBudget,
    about: str,
    recent: Sequence[Turn],
    task: Sequence[str],
) -> str:
    """The key findings first, the bulk in the middle, and the instruction last."""
    bulk = [tag("scratchpad", *scratchpad.for_prompt(state.notes, budget.share("scratchpad")))]
    if state.summary:
        bulk.append(tag("summary", *summary.lines(state.summary)))
    if state.index:
        older = state.calls - len(state.index)
        bulk.append(tag("earlier_calls", *state.index.values(), not_listed=older or None))
    return "\n".join(
        [
            tag("facts", about, *scratchpad.fact_lines(state.notes.facts)),
            tag("data", *bulk, *(turn.text for turn in recent)),
            tag("task", tag("question", data(state.task)), *task),
        ]
    )


def calls_in(content: Sequence[Json]) -> list[Json]:
    return [block for block in content if block["type"] == "tool_use"]


def index_line(call_id: str, use: Json, *, failed: bool) -> str:
    said = one_line(f"{use['name']} {dumps(use['input'])}")
    return f"{call_id}{' failed' * failed} {clipped(said, _INDEX_BYTES)}"


def as_turn(pending: PendingRound, most: int) -> Turn:
    """A finished round in at most `most` bytes. What does not fit is left to `recall`."""
    said = "".join(block["text"] for block in pending.content if block["type"] == "text").strip()
    pairs = list(zip(calls_in(pending.content), pending.answered, strict=False))
    room = most - size(tag("round", "…" * 30, number=pending.round))
    results = last_that_fit((answered.text for _, answered in pairs), room)
    room -= sum(size(each) + 1 for each in results)
    lines = []
    for use, answered in pairs[len(pairs) - len(results) :]:
        arguments = clipped(dumps(use["input"]), _ARGUMENT_BYTES)
        call = tag("call", arguments, call_id=answered.call_id)
        if size(call) < room:
            room -= size(call) + 1
            lines.append(call)
        lines.append(answered.text)
    if len(results) < len(pairs):
        lines.insert(0, f"The results from {pairs[0][1].call_id} on are not all here; see recall.")
    if said and room > size(tag("said", "…" * 10)):
        lines.insert(0, tag("said", clipped(said, min(room - 20, _SAID_BYTES))))
    return Turn(text=tag("round", *lines, number=pending.round))


def can_go_back(content: Sequence[Json], earlier: Sequence[Json]) -> bool:
    """Whether the API would take this reply as the conversation's next turn, untouched."""
    ids = [use["id"] for use in calls_in(content)]
    used = {use["id"] for message in earlier for use in calls_in(message["content"])}
    texts = [block["text"] for block in content if block["type"] == "text"]
    return (
        bool(ids or texts)
        and all(text.strip() for text in texts)
        and all(isinstance(use["input"], dict) for use in calls_in(content))
        and len(set(ids) - used) == len(ids)
    )
