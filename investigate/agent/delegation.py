"""Handing a task to a reader with a window of its own, and what comes back up."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from sourcemark.cases.claims import citations, figures
from sourcemark.domain.keys import Json
from sourcemark.investigate.agent import report
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.markup import one_line
from sourcemark.investigate.state import COORDINATOR, AgentState
from sourcemark.investigate.tools.scratchpad import cite
from sourcemark.investigate.tools.tool import ToolResult

_ALTERNATIVES = (
    "delegate the same task again, and the reader carries on where it stopped",
    "delegate a narrower task, or read the rest yourself",
    "report what is missing as a gap",
)


@dataclass(frozen=True)
class Delegator:
    folder: InvestigationFolder
    log: citations.ToolCallLog
    run: Callable[[AgentState], None]

    def delegate(self, task: Annotated[str, Field(min_length=1, max_length=600)]) -> ToolResult:
        """Have a reader go through long documents in its own window. It knows only `task`, so name
        the documents and what to find. You get checked findings, its coverage and its gaps."""
        task = one_line(task)
        readers = [each for each in self.folder.states.values() if each.name != COORDINATOR]
        # The same task finds the same reader, which is how a resumed call does nothing twice.
        name = next((each.name for each in readers if each.task == task), None)
        state = self.folder.state(name or f"reader-{len(readers) + 1}", task)
        self.run(state)
        found = report.standing(state, self.log)
        covered = [f"{path} pages {_page_ranges(pages)}" for path, pages in state.touched.items()]
        notes = [
            f"{state.name} is {state.status}, after {state.rounds} rounds.",
            *([f"Answer: {found['answer']}"] if found["answer"] else []),
            *(f"Gap: {each}" for each in [*found["gaps"], *state.faults]),
            f"Coverage: {'; '.join(covered) or 'no page was read'}",
        ]
        records = [_finding(number, claim) for number, claim in enumerate(found["claims"], 1)]
        error = state.fault | {"alternatives": _ALTERNATIVES} if state.fault else None
        return ToolResult(records, notes, error)


def _finding(number: int, claim: Json) -> Json:
    sources, confidence = claim["sources"], claim["confidence"]
    return {
        "id": f"finding-{number}",
        "fields": {"text": claim["text"]},
        "figures": figures.of_prose(claim["text"]),
        "document": sources[0]["document"],
        "page": sources[0]["page"],
        "documents": [each["document"] for each in sources],
        "source_ids": list(dict.fromkeys(name for each in sources for name in each["source_ids"])),
        "ceiling": (confidence, claim["note"] or f"the reader has it as {confidence}"),
        "about": {"confidence": confidence, "from": "; ".join(map(cite, sources))},
    }


def _page_ranges(pages: list[int]) -> str:
    """Ascending numbers as `1-3, 7`."""
    every = set(pages)
    starts = [page for page in pages if page - 1 not in every]
    ends = [page for page in pages if page + 1 not in every]
    return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True))
