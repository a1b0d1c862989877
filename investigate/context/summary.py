"""The summary that a cheaper model writes, and what code lets through of it."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel, ConfigDict, ValidationError

from sourcemark.cases.claims import citations, figures
from sourcemark.data import built_in_prompt
from sourcemark.domain.documents import CELL
from sourcemark.domain.keys import Json
from sourcemark.domain.values import canonical
from sourcemark.exports.text import counted
from sourcemark.investigate.budget import OVERHEAD, ContextBudget, bytes_of
from sourcemark.investigate.markup import data, head, one_line, size, tag
from sourcemark.investigate.model_client import AgentStopped, ModelClient, ModelRequest
from sourcemark.investigate.state import AgentState, RoundsSummary, Turn
from sourcemark.investigate.tools.scratchpad import Scratchpad, cite
from sourcemark.investigate.tools.tool import NOTHING, lean

MASK = "[figure]"
# An investigation can go on without a summary, so it does not wait long for one.
_ATTEMPTS = 2
_ITEM_BYTES, _MOST_ITEMS = 300, 40
# Facts from summaries fill no more of the facts block than this, to leave the agent its room.
_SHARE_OF_FACTS = 0.6
_INSTRUCTION = "Bring the summary up to date with these rounds."
_BREAK = re.compile(r"\n|(?<=[a-z]{3}[.!?]) (?=[A-Z])")  # the end of a line or a sentence
_WORD = re.compile(r"\w+")


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Decision(_Closed):
    decision: str
    reason: str


class _Fact(_Closed):
    text: str
    tool: str
    call_id: str
    record_id: str


class _Written(_Closed):
    goal: str
    decisions: list[_Decision]
    verified_facts: list[_Fact]
    open_gaps: list[str]
    failed_attempts: list[str]
    next_steps: list[str]


class Summariser:
    def __init__(
        self,
        state: AgentState,
        budget: ContextBudget,
        client: ModelClient,
        model: str,
        log: citations.ToolCallLog,
    ) -> None:
        self._state, self._budget, self._client, self._log = state, budget, client, log
        schema = lean(_Written.model_json_schema())
        rules = {"type": "text", "text": built_in_prompt("investigation-summary")}
        self._params = {
            "model": model,
            "max_tokens": budget.reserve,
            "system": [rules],
            "output_config": {"format": {"type": "json_schema", "schema": schema}},
        }

    def fold_in(self, round: int, deadline: float | None) -> Iterator[str]:
        """Add the state's new turns to its summary, in steps that each keep within the budget.

        Yields what each step did. After one that fails, the rest of the turns stay unsummarised.
        """
        waiting = [turn for turn in self._state.turns if not turn.summarised]
        while waiting:
            room = self._budget.limit - self._tokens(self._message([]))
            step = [waiting.pop(0)]
            room -= size(step[0].text) + 1
            while waiting and (room := room - size(waiting[0].text) - 1) >= 0:
                step.append(waiting.pop(0))
            try:
                written = self._ask(step, round, deadline)
            except AgentStopped as error:
                yield f"no summary of {len(step) + len(waiting)} rounds: {error}"
                return
            self._state.summary = self._checked(written)
            for turn in step:
                turn.summarised = True
            yield f"summarised {counted(len(step), 'round')}"

    def _message(self, turns: Sequence[Turn]) -> str:
        state = self._state
        earlier = tag("summary", *lines(state.summary)) if state.summary else ""
        rounds = tag("data", tag("question", data(state.task)), earlier, *(t.text for t in turns))
        return "\n".join([rounds, tag("task", _INSTRUCTION)])

    def _tokens(self, message: str) -> int:
        return bytes_of(self._params) + size(message) + OVERHEAD + self._state.excess

    def _ask(self, turns: Sequence[Turn], round: int, deadline: float | None) -> _Written:
        state, text = self._state, self._message(turns)
        if (tokens := self._tokens(text)) > self._budget.limit:
            raise AgentStopped("a round is too long for the budget")
        state.summaries += 1
        request = ModelRequest(
            agent=state.name,
            round=round,
            purpose="summary",
            conversation=state.summaries,
            params=self._params,
            messages=[{"role": "user", "content": text}],
            logged=0,
            tokens=tokens,
            budget=self._budget,
        )
        answer = self._client.ask(request, _ATTEMPTS, deadline)
        if answer.stop_reason != "end_turn":
            raise AgentStopped(f"the reply ended with {one_line(str(answer.stop_reason))[:40]}")
        try:
            written = _Written.model_validate_json(answer.text)
        except ValidationError:
            raise AgentStopped("the reply was not a summary") from None
        if not any(value for name, value in written if name != "goal"):
            raise AgentStopped("the reply was empty")
        return written

    def _checked(self, written: _Written) -> RoundsSummary:
        state = self._state
        facts = [self._fact(each) for each in written.verified_facts[:_MOST_ITEMS]]
        names = [*state.index, *state.notes.facts, *state.notes.leads, *state.touched]
        names += [path.rpartition("/")[2] for path in state.touched]

        def words(texts: Sequence[str]) -> list[str]:
            plain = (head(one_line(each), _ITEM_BYTES) for each in texts[-_MOST_ITEMS:])
            return [figures.masked(each, names, MASK) for each in plain if each]

        summary = RoundsSummary(
            goal="".join(words([written.goal])),
            decisions=words([f"{d.decision} Reason: {d.reason}" for d in written.decisions]),
            verified_facts=[each for each in facts if each],
            open_gaps=words(written.open_gaps),
            failed_attempts=words(written.failed_attempts),
            next_steps=words(written.next_steps),
            documents_touched=list(state.touched),
        )
        return _fitted(summary, self._budget.share("summary"))

    def _fact(self, fact: _Fact) -> str | None:
        """Its words without their figures, and its source. One with no source is dropped."""
        source = fact.model_dump(exclude={"text"})
        try:
            cited = citations.resolve(source, self._log)
        except citations.CitationRejected:
            return None
        words = figures.masked(head(one_line(fact.text), _ITEM_BYTES), (), MASK)
        # The record of an empty result says nothing without its call.
        kept = None if fact.record_id == NOTHING else self._keep(fact.text, source, cited)
        return f"{words} ({f'see {kept}; ' if kept else ''}source: {cite(source)})"

    def _keep(self, pointer: str, source: Json, cited: citations.CitedRecord) -> str | None:
        """Copy what the summary points at from the record to the facts block, and give its id."""
        quote = _quote(cited.record, pointer)
        held = [each for each in cited.figures if each["written"] in quote]
        values = list(dict.fromkeys(f["values"][0] for f in held if len(f["values"]) == 1))
        notes = self._state.notes
        for name, known in (notes.facts | notes.retired).items():
            if cite(source) in map(cite, known["sources"]) and all(
                value in known["text"] for value in values
            ):
                return name
        readings = "; ".join(value for value in values if value not in quote)
        text = f"The record says: {quote}" + f" | Read as: {readings}" * bool(readings)
        claim = {"text": one_line(text), "confidence": "established", "sources": [source]}
        try:
            checked = citations.check(claim, self._log)
        except citations.CitationRejected:  # the quote was cut within a value
            return None
        pad = Scratchpad(self._state, self._budget, self._log)
        return pad.keep(checked, int(self._budget.share("facts") * _SHARE_OF_FACTS))


def _quote(record: Json, pointer: str) -> str:
    """A short record whole; of a longer one, the line that has most words of the pointer."""
    stated = [
        str(value) if name == "text" else f"{name}: {canonical(value)}"
        for name, value in figures.leaves(record["fields"])
    ]
    pieces = [each.replace(CELL, " | ") for each in _BREAK.split("\n".join(stated)) if each.strip()]
    if size(whole := " | ".join(pieces)) <= _ITEM_BYTES:
        return whole
    words = set(_WORD.findall(pointer.casefold()))
    best = max(pieces, key=lambda piece: len(words.intersection(_WORD.findall(piece.casefold()))))
    return head(best, _ITEM_BYTES)


def lines(summary: RoundsSummary) -> list[str]:
    shown = [f"Goal: {summary.goal}"]
    for name, items in summary:
        if items and name != "goal":
            shown += [f"{name.replace('_', ' ').capitalize()}:", *(f"- {each}" for each in items)]
    return list(map(data, shown))


def _fitted(summary: RoundsSummary, most: int) -> RoundsSummary:
    """Drop the oldest items of the longest lists. The log has the summary as it was written."""
    lists = [items for name, items in summary if name != "goal"]
    over = sum(size(line) + 1 for line in lines(summary)) - most
    while over > 0 and any(lists):
        longest = max(lists, key=lambda items: sum(map(len, items)))
        over -= size(data(longest.pop(0))) + len("- \n")
    return summary
