"""The facts block and the scratchpad: the tools that write them, and how they are shown."""

from collections.abc import Callable, Iterable
from typing import Annotated

from pydantic import Field

from sourcemark.cases.claims import citations
from sourcemark.domain.findings import Confidence
from sourcemark.domain.keys import Json
from sourcemark.exports.escape import markdown_text
from sourcemark.investigate.budget import ContextBudget
from sourcemark.investigate.markup import data, last_that_fit, one_line, size
from sourcemark.investigate.state import (
    AgentState,
    Notes,
    Phase,
    RecordedDecision,
    Sources,
    Statement,
)
from sourcemark.investigate.tools.tool import ToolError, ToolResult, invalid
from sourcemark.ledger.stamps import now

# Rounds without a note before the agent is reminded.
STALE_AFTER = 10
MAX_LEADS = 20
# The file shows the latest of these. All of them stay in the log.
MAX_DECISIONS = 40

ShortText = Annotated[str, Field(max_length=200)]


class Scratchpad:
    def __init__(
        self, state: AgentState, budget: ContextBudget, log: citations.ToolCallLog
    ) -> None:
        self._state, self._budget, self._log = state, budget, log

    def record_fact(self, text: Statement, confidence: Confidence, sources: Sources) -> ToolResult:
        """Keep one fact, with its exact amounts, dates and ids, in the facts block, which survives
        every compaction word for word. It is refused unless its sources hold its figures."""
        claim = dict(text=one_line(text), confidence=confidence, sources=list(map(dict, sources)))
        try:
            fact = citations.check(claim, self._log)
        except citations.CitationRejected as error:
            raise invalid(f"not recorded: {error}") from None
        name = self.keep(fact, self._budget.share("facts"))
        if name is None:
            raise ToolError(
                "not recorded: the facts block is full",
                alternatives=["make room with scratchpad(retire_facts=…)", "report now"],
            )
        self._state.notes.updated = self._state.rounds
        lowered = f", since {fact['note']}" if fact["note"] else ""
        return ToolResult(notes=[f"Recorded as {name}, {fact['confidence']}{lowered}."])

    def keep(self, fact: Json, most: int) -> str | None:
        """Add a checked fact if the block stays within `most` bytes, and give its id."""
        notes = self._state.notes
        for name, each in notes.facts.items():
            if (each["text"], each["sources"]) == (fact["text"], fact["sources"]):
                return name
        name = f"F{len(notes.facts) + len(notes.retired) + 1}"
        if _size(fact_lines(notes.facts | {name: fact})) > most:
            return None
        notes.facts[name] = fact
        return name

    def scratchpad(
        self,
        so_far: ShortText | None = None,
        next: ShortText | None = None,
        phase: Phase | None = None,
        open_leads: list[ShortText] | None = None,
        close_leads: list[str] | None = None,
        decision: ShortText | None = None,
        reason: ShortText | None = None,
        retire_facts: list[str] | None = None,
    ) -> ToolResult:
        """Update your scratchpad: where things stand, the phase, leads (closed by id), a decision
        with its reason, or facts (by id) to move out of a full facts block."""
        notes = self._state.notes.model_copy(deep=True)
        unknown = [each for each in close_leads or () if each not in notes.leads]
        unknown += [each for each in retire_facts or () if each not in notes.facts]
        if unknown:
            raise _refused(f"there is no {unknown[0]}")
        if decision and not reason:
            raise _refused("a decision needs its reason")
        notes.so_far, notes.next = one_line(so_far or notes.so_far), one_line(next or notes.next)
        for name in set(close_leads or ()):
            del notes.leads[name]
        for name in dict.fromkeys(retire_facts or ()):
            notes.retired[name] = notes.facts.pop(name)
        for lead in open_leads or ():
            notes.leads_opened += 1
            notes.leads[f"L{notes.leads_opened}"] = one_line(lead)
        if len(notes.leads) > MAX_LEADS or _size(_standing(notes)) > self._budget.share(
            "scratchpad"
        ):
            raise _refused("it is full; close a lead, or say less")
        if decision and reason:
            made = RecordedDecision(text=one_line(decision), reason=one_line(reason), at=now())
            notes.decisions.append(made)
        if phase and phase != notes.phase:
            notes.phase, self._state.compact = phase, "phase"
        notes.updated = self._state.rounds
        self._state.notes = notes
        return ToolResult(notes=["Updated.", *_leads(notes)])


def _refused(why: str) -> ToolError:
    return invalid(f"the scratchpad is unchanged: {why}")


def _size(lines: Iterable[str]) -> int:
    return sum(size(line) + 1 for line in lines)


def cite(source: Json) -> str:
    return f"{source['tool']} {source['call_id']} {source['record_id']}"


def fact_lines(facts: dict[str, Json]) -> list[str]:
    return [
        data(f"{name} [{fact['confidence']}] {fact['text']} (source: {sources})")
        for name, fact in facts.items()
        for sources in ["; ".join(map(cite, fact["sources"]))]
    ]


def _leads(notes: Notes) -> list[str]:
    return [f"Open lead {name}: {lead}" for name, lead in notes.leads.items()]


def _standing(notes: Notes) -> list[str]:
    lines = [f"Phase: {notes.phase}", f"So far: {notes.so_far}", f"Next: {notes.next}"]
    return [data(line) for line in [*lines, *_leads(notes)]]


def for_prompt(notes: Notes, most: int) -> list[str]:
    """All but the facts, which have their own block. The oldest decisions give way first."""
    standing = _standing(notes)
    decisions = (data(f"Decided: {each.text} Reason: {each.reason}") for each in notes.decisions)
    return [*standing, *last_that_fit(decisions, most - _size(standing))]


def sections(
    state: AgentState, as_of: str, escape: Callable[[str], str] = str
) -> dict[str, list[str]]:
    """The scratchpad for a person, as lines under their headings."""

    def text(written: str) -> str:
        return escape(one_line(written))

    notes = state.notes
    status = [
        f"Question: {text(state.task)}",
        f"State: {state.status}, as of {as_of}",
        f"Phase: {notes.phase}",
        f"So far: {text(notes.so_far)}",
        f"Next: {text(notes.next)}",
    ]
    facts = [
        f"{name} ({fact['confidence']}): {text(fact['text'])} "
        f"Source: {text('; '.join(map(_placed, fact['sources'])))}"
        for name, fact in notes.facts.items()
    ]
    if notes.retired:
        facts.append(f"{len(notes.retired)} more were retired, and are in the log.")
    decisions = [
        f"{each.at[:19]}Z: {text(each.text)} Reason: {text(each.reason)}"
        for each in notes.decisions[-MAX_DECISIONS:]
    ]
    if (earlier := len(notes.decisions) - MAX_DECISIONS) > 0:
        decisions.insert(0, f"{earlier} earlier ones are in the log.")
    return {
        "Status": status,
        "Established facts": facts,
        "Open leads": [f"{name}: {text(lead)}" for name, lead in notes.leads.items()],
        "Decisions": decisions,
    }


def as_markdown(state: AgentState, case: str, rounds: int, max_rounds: int) -> str:
    lines = [f"# Investigation of {markdown_text(one_line(case))}"]
    for title, items in sections(state, f"round {rounds} of {max_rounds}", markdown_text).items():
        lines += ["", f"## {title}", "", *([f"- {each}" for each in items] or ["None."])]
    return "\n".join([*lines, ""])


def _placed(source: Json) -> str:
    page = f", page {source['page']}" if source["page"] else ""
    return f"{cite(source)} ({source['document']}{page})" if source["document"] else cite(source)
