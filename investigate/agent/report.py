"""An agent's report: the tool that checks it, and what stands of it when the agent stops early."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from sourcemark.cases.claims import citations, figures
from sourcemark.domain.keys import Json
from sourcemark.investigate.markup import one_line, without_controls
from sourcemark.investigate.state import AgentState, RecordedClaim
from sourcemark.investigate.tools.tool import ToolError, ToolResult, invalid

# A report with a rejected claim goes back to be mended, until it has been submitted this often.
MAX_SUBMISSIONS = 3


class Reporter:
    def __init__(self, state: AgentState, log: citations.ToolCallLog, question: str) -> None:
        self._state, self._log, self._question = state, log, question

    def report(
        self,
        answer: str,
        fact_ids: list[str] | None = None,
        claims: Annotated[list[RecordedClaim], Field(max_length=200)] | None = None,
        gaps: list[str] | None = None,
        finished: bool = True,
    ) -> ToolResult:
        """End your work. Give a short answer in plain prose; what it rests on, as the ids of
        recorded facts and as further claims; what you could not find out; and finished=false if
        you had to stop short. Every citation and figure is checked."""
        state = self._state
        accepted, rejected = self._checked(fact_ids or [], claims or [])
        answer = without_controls(answer.strip())
        if fault := self._unsupported(answer, accepted):
            rejected.append({"text": answer, "sources": [], "reason": fault})
        if state.draft:
            state.withdrawn += [each for each in state.draft["rejected"] if each not in rejected]
        state.draft = {
            "answer": None if rejected or not accepted else answer,
            "unchecked_text": answer if rejected or not accepted else None,
            "claims": accepted,
            "rejected": rejected,
            "gaps": [one_line(each) for each in gaps or ()],
        }
        state.submissions += 1
        faults = [f'Rejected: "{each["text"][:80]}": {each["reason"]}.' for each in rejected]
        if not (accepted or faults):
            faults = ["It holds no claim, so nothing in it can be checked."]
        if not faults:
            short = state.hurried or (None if finished else "the agent said it had not finished")
            state.status = "partial" if short else "complete"
            state.fault = ToolError(short).to_json() if short else None
            return ToolResult(notes=["Accepted."])
        raise invalid(" ".join(["Mend the report and submit it whole again.", *faults]))

    def _checked(
        self, fact_ids: list[str], claims: list[RecordedClaim]
    ) -> tuple[list[Json], list[Json]]:
        facts = self._state.notes.facts | self._state.notes.retired
        given = [facts[name] for name in dict.fromkeys(fact_ids) if name in facts]
        given += [each.model_dump() | {"text": one_line(each.text)} for each in claims]
        accepted, rejected = _check_all(given, self._log)
        rejected += [
            {"text": one_line(name), "sources": [], "reason": "no fact was recorded with that id"}
            for name in fact_ids
            if name not in facts
        ]
        return accepted, rejected

    def _unsupported(self, answer: str, claims: Sequence[Json]) -> str | None:
        """The answer's figures must be in the claims' records, or in the question."""
        cited = [citations.resolve(s, self._log) for each in claims for s in each["sources"]]
        asked = {"id": "question", "fields": {"text": self._question}}
        cited.append(citations.CitedRecord("", "", asked, figures.of_prose(self._question)))
        names = self._state.notes.facts | self._state.notes.retired
        try:
            citations.check_figures(figures.without(answer, names), cited)
        except citations.CitationRejected as error:
            return f"in the answer, {error}"
        return None


def _check_all(claims: Iterable[Json], log: citations.ToolCallLog) -> tuple[list[Json], list[Json]]:
    """The claims that stand, each once, and those that do not, each with its reason."""
    accepted: dict[str, Json] = {}
    rejected = []
    for claim in claims:
        try:
            checked = citations.check(claim, log)
            checked["note"] = checked["note"] or claim.get("note")
            accepted.setdefault(claim["text"], checked)
        except citations.CitationRejected as why:
            rejected.append({key: claim[key] for key in ("text", "sources")} | {"reason": str(why)})
    return list(accepted.values()), rejected


def standing(
    state: AgentState, log: citations.ToolCallLog, readers: Sequence[AgentState] = ()
) -> Json:
    """The report as submitted or, failing that, all that was checked on the way."""
    draft = state.draft or {}
    claims, gaps = list(draft.get("claims", ())), list(draft.get("gaps", ()))
    if state.status != "complete":
        for each in (state, *readers):
            claims += [*each.notes.retired.values(), *each.notes.facts.values()]
        claims += [claim for each in readers for claim in (each.draft or {}).get("claims", ())]
        gaps += [f"Lead not followed: {lead}" for lead in state.notes.leads.values()]
    accepted, lapsed = _check_all(claims, log)
    rejected = [*draft.get("rejected", ()), *lapsed]
    withdrawn = list(state.withdrawn)
    for each in readers:  # which never reached the coordinator
        withdrawn += [*each.withdrawn, *(each.draft or {}).get("rejected", ())]
    return {
        "answer": None if lapsed else draft.get("answer"),
        "claims": accepted,
        "rejected": [each | {"withdrawn": False} for each in rejected]
        + [each | {"withdrawn": True} for each in withdrawn],
        "gaps": gaps,
        "unchecked_text": draft.get("unchecked_text") if draft else state.last_text,
    }
