"""What an agent starts with: its rules, its tools, and the budget that they leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from sourcemark.data import built_in_prompt
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json
from sourcemark.investigate.agent.delegation import Delegator
from sourcemark.investigate.agent.report import Reporter
from sourcemark.investigate.budget import LEAST_ROOM, ContextBudget, prefix_tokens
from sourcemark.investigate.limits import InvestigationLimits
from sourcemark.investigate.markup import data, size, tag
from sourcemark.investigate.tools.case import Case
from sourcemark.investigate.tools.case_tools import CaseTools
from sourcemark.investigate.tools.hook import ToolHook
from sourcemark.investigate.tools.memory import Memory
from sourcemark.investigate.tools.references import References
from sourcemark.investigate.tools.scratchpad import Scratchpad
from sourcemark.investigate.tools.tool import Tool, tool

Method = Callable[..., Any]

_READER: tuple[Method, ...] = (
    CaseTools.list_documents,
    CaseTools.read_pages,
    CaseTools.search_text,
    CaseTools.findings,
    CaseTools.values_in_range,
    References.look_up,
    ToolHook.recall,
    Scratchpad.record_fact,
    Reporter.report,
)
_COORDINATOR: tuple[Method, ...] = (
    *_READER,
    CaseTools.conflicts,
    CaseTools.timeline,
    Memory.memory,
    Scratchpad.scratchpad,
    Delegator.delegate,
)
INSTRUCTION = "Answer the question from this case's records, and end by calling report."

_CACHE = {"type": "ephemeral"}


@dataclass(frozen=True)
class AgentSetup:
    limits: InvestigationLimits
    case: Case
    references: References
    own_tools: Sequence[Tool]

    def check(self, question: str) -> None:
        """Refuse what could not work, before anything is sent or stored."""
        names = [*(each.__name__ for each in _COORDINATOR), *(each.name for each in self.own_tools)]
        if twice := [name for name in names if names.count(name) > 1]:
            raise ConfigError(f'two tools are called "{twice[0]}"; rename your function')
        _, budget = self.request(question, reader=False)
        if budget.room < LEAST_ROOM:
            raise ConfigError(
                f"a context budget of {budget.total:,} tokens cannot hold the rules, the tools, "
                f"a reply and a round's results; the least that would do is {budget.least()}"
            )

    @property
    def about(self) -> str:
        """What code knows of the case, which opens every facts block."""
        case = self.case
        unread = len(case.unread())
        counted = f"{len(case.documents)} documents" + f", {unread} not read whole" * bool(unread)
        return data("\n".join([f'Case "{case.name}": {counted}', *self.references.described()]))

    def request(self, task: str, *, reader: bool) -> tuple[Json, ContextBudget]:
        """Every wire parameter but the messages, and the budget of an agent that sends them."""
        role = built_in_prompt("investigation-reader" if reader else "investigation-coordinator")
        rules = tag("rules", built_in_prompt("investigation"), "\n" + role)
        tools = [*map(_built_in, self._methods(reader)), *self.own_tools]
        shared = {
            "system": [{"type": "text", "text": rules, "cache_control": _CACHE}],
            "tools": [each.definition() for each in tools],
        }
        said = size(self.about) + size(data(task)) + size(INSTRUCTION)
        budget = ContextBudget(self.limits.context_budget, prefix_tokens(shared), said)
        # The mark in `system` outlasts a compaction. The one here follows the conversation's end.
        params = {"model": self.limits.model, "max_tokens": budget.reserve, "cache_control": _CACHE}
        effort = {"output_config": {"effort": self.limits.effort}} if self.limits.effort else {}
        return params | effort | shared, budget

    def tools(self, owners: Sequence[object], *, reader: bool) -> dict[str, Tool]:
        """The tools by name, each built-in one bound to whichever of `owners` has it."""
        every = [CaseTools(self.case), self.references, *owners]
        bound = [
            replace(_built_in(method), function=getattr(owner, method.__name__))
            for method in self._methods(reader)
            for owner in every
            if getattr(type(owner), method.__name__, None) is method
        ]
        return {each.name: each for each in [*bound, *self.own_tools]}

    def _methods(self, reader: bool) -> list[Method]:
        unused = None if self.references.tables else References.look_up
        return [each for each in (_READER if reader else _COORDINATOR) if each is not unused]


@cache
def _built_in(method: Method) -> Tool:
    # A reader is given a deadline, and stops by itself with what it has.
    return replace(tool(method), timeout=None) if method is Delegator.delegate else tool(method)
