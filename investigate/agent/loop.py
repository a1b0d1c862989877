"""One agent's loop: ask the model, answer its calls, and start anew when the budget is full.

A conversation is only ever appended to. The state is saved after each step that cost something,
so a new process takes up a reply's calls where the last one left them.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sourcemark.domain.keys import Json, digest, dumps
from sourcemark.investigate.agent.report import MAX_SUBMISSIONS
from sourcemark.investigate.agent.setup import INSTRUCTION
from sourcemark.investigate.budget import MOST_RESULT, ContextBudget, bytes_of, reply_tokens
from sourcemark.investigate.context import conversation
from sourcemark.investigate.context.summary import Summariser
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.limits import InvestigationLimits
from sourcemark.investigate.markup import last_that_fit, one_line, size, tag, without_controls
from sourcemark.investigate.model_client import (
    AgentStopped,
    ModelAnswer,
    ModelClient,
    ModelRequest,
    PromptTooLong,
)
from sourcemark.investigate.state import AgentState, AnsweredCall, PendingRound, Turn
from sourcemark.investigate.tools import scratchpad
from sourcemark.investigate.tools.hook import ToolHook
from sourcemark.investigate.tools.tool import Tool, ToolError, ToolResult, invalid

# Rounds in a row with no call that could be made, before the agent is taken to be stuck.
MAX_IDLE = 3
# Calls answered from one reply, and the least room that the result of each needs.
MAX_CALLS, LEAST_RESULT = 16, 650
# The agent is warned when this many rounds are left.
LAST_ROUNDS = 3
_NEARLY_FULL = 0.8
_MOST_FAULTS = 10
_CAP = "the cost cap was nearly reached"
_CUT_OFF = ("max_tokens", "model_context_window_exceeded", "schema_enforcement_failed")


@dataclass(frozen=True)
class AgentServices:
    """What all of an investigation's agents share."""

    limits: InvestigationLimits
    client: ModelClient
    hook: ToolHook
    folder: InvestigationFolder
    about: str  # the facts block's lines on the case
    on_round: Callable[[], None]


@dataclass(frozen=True)
class AgentRole:
    """What one agent is given."""

    params: Json  # every parameter but the messages
    tools: dict[str, Tool]
    budget: ContextBudget
    max_rounds: int  # its own
    spare_rounds: int = 0  # of the investigation's, which it must leave to others
    deadline: float | None = None  # on the monotonic clock


class Agent:
    def __init__(self, services: AgentServices, state: AgentState, role: AgentRole) -> None:
        self._services, self._state, self._role, self._budget = services, state, role, role.budget

    def run(self) -> None:
        """Work until there is a report or no way on. The state says which."""
        state = self._state
        if state.status == "complete" and not state.pending:
            return
        if state.status == "partial":  # it was told that it had to stop, which no longer holds
            state.compact, state.idle, state.submissions, state.notice = "resume", 0, 0, None
        if state.prefix != digest(self._role.params) and state.messages:
            state.compact = "settings"
        state.status = "complete" if state.status == "complete" else "running"
        state.fault = None
        self._save()
        try:
            while state.status == "running" or state.pending:
                if state.pending:
                    self._answer(state.pending)
                else:
                    self._ask()
        except AgentStopped as stop:
            state.status = stop.status
            state.fault = ToolError(str(stop), category=stop.category).to_json(stop.attempts)
            self._save()

    @property
    def _rounds_left(self) -> int:
        services = self._services
        overall = services.limits.max_rounds - self._role.spare_rounds - services.client.rounds
        return min(overall, self._role.max_rounds - self._state.rounds)

    def _check_limits(self) -> None:
        state, deadline = self._state, self._role.deadline
        if state.submissions >= MAX_SUBMISSIONS:
            why = f"its report failed the check {state.submissions} times"
            raise AgentStopped(why, "validation")
        if state.idle >= MAX_IDLE:
            why = f"the model gave no report, and made no usable call in {state.idle} rounds"
            raise AgentStopped(why, "validation")
        if self._rounds_left <= 0:
            raise AgentStopped(f"the rounds ran out after {self._services.client.rounds}")
        if deadline is not None and time.monotonic() >= deadline:
            raise AgentStopped("its time ran out", "transient")

    def _ask(self) -> None:
        state, client = self._state, self._services.client
        self._check_limits()
        round = client.rounds + 1
        if state.compact or not state.messages or state.tokens > self._budget.limit:
            self._open(round)
        request = ModelRequest(
            agent=state.name,
            round=round,
            purpose="round",
            conversation=state.conversation,
            params=self._role.params,
            messages=state.messages,
            logged=state.logged,
            tokens=state.tokens,
            budget=self._budget,
        )
        try:
            answer = client.ask(request, self._services.limits.max_attempts, self._role.deadline)
        except PromptTooLong:
            if len(state.messages) == 1:
                raise
            state.compact = "the model's window"
            return
        self._take(answer, round)

    def _take(self, answer: ModelAnswer, round: int) -> None:
        state = self._state
        state.rounds += 1
        if not conversation.calls_in(answer.content):
            state.last_text = without_controls(answer.text.strip()) or state.last_text
        if len(state.messages) == 1:
            state.excess += max(0, answer.prompt_tokens - state.tokens)
        state.logged = len(state.messages)
        state.tokens = answer.prompt_tokens + reply_tokens(answer.content, answer.usage)
        if answer.stop_reason == "refusal":
            raise AgentStopped("the model refused to go on")
        cut_off = answer.stop_reason in _CUT_OFF
        if cut_off or not conversation.can_go_back(answer.content, state.messages):
            state.compact = "a reply that cannot be sent back"
        state.pending = PendingRound(round=round, content=answer.content, cut_off=cut_off)
        self._save()

    def _answer(self, pending: PendingRound) -> None:
        """Make the reply's calls in order, then add the reply and its results to the history."""
        state, uses = self._state, conversation.calls_in(pending.content)
        room = self._budget.share("results")
        allowed = min(MAX_CALLS, room // LEAST_RESULT, len(uses))
        allowed = 0 if pending.cut_off else allowed
        while len(pending.answered) < allowed and state.status == "running":
            left = room - sum(size(each.text) for each in pending.answered)
            most = min(MOST_RESULT, left // (allowed - len(pending.answered)))
            pending.answered.append(self._call(uses[len(pending.answered)], pending.round, most))
            if len(pending.answered) < allowed:
                self._save()
        usable = any(use["name"] in self._role.tools for use in uses[:allowed])
        state.idle = 0 if usable else state.idle + 1
        state.notice = _notice(pending, len(uses), allowed)
        state.turns.append(conversation.as_turn(pending, self._budget.share("recent")))
        blocks = _results(uses, pending.answered)
        if reminders := self._reminders(sum(map(bytes_of, blocks))):
            blocks.append({"type": "text", "text": tag("task", *reminders)})
        state.messages.append({"role": "assistant", "content": pending.content})
        state.messages.append({"role": "user", "content": blocks})
        state.tokens += bytes_of(blocks)
        state.pending = None
        self._save()
        self._services.on_round()

    def _call(self, use: Json, round: int, most: int) -> AnsweredCall:
        state, hook, tools = self._state, self._services.hook, self._role.tools
        if tool := tools.get(use["name"]):
            result = hook.run(tool, use["input"])
        else:
            error = invalid(f"there is no such tool; use {', '.join(tools)}")
            result = ToolResult(error=error.to_json())
        seen = hook.after(use, result, agent=state.name, round=round, most=most)
        failed = result.error is not None
        state.calls += 1
        state.index[seen.call_id] = conversation.index_line(seen.call_id, use, failed=failed)
        # Bad arguments are the agent's to mend, and a reader's state says how it fared.
        if result.error and result.error["category"] != "validation" and use["name"] != "delegate":
            fault = "{category}, {attempts} attempts: {message:.200}".format(**result.error)
            state.faults.append(one_line(f"{use['name']} failed ({fault})"))
            del state.faults[:-_MOST_FAULTS]
        for record in seen.records:
            if record.get("page"):
                pages = state.touched.get(record["document"], [])
                state.touched[record["document"]] = sorted({*pages, record["page"]})
        return AnsweredCall(call_id=seen.call_id, text=seen.text, failed=failed)

    def _reminders(self, growth: int = 0) -> list[str]:
        state, left = self._state, self._rounds_left
        said = [state.notice] if state.notice else []
        tokens = min(state.tokens + growth, self._budget.limit)
        spent = self._services.client.nearly_spent(self._role.params, tokens + MOST_RESULT)
        state.hurried = "the rounds ran out" if left <= 1 else _CAP if spent else None
        if state.hurried:
            return [*said, "This is your last round. Call report now, and name the gaps."]
        if left <= LAST_ROUNDS:
            said.append(f"You have {left} rounds left, your report's included.")
        if growth and not state.warned and tokens > self._budget.limit * _NEARLY_FULL:
            state.warned = True
            said.append("This conversation will soon be compacted. Record the facts that you need.")
        unnoted = state.rounds - state.notes.updated
        if "scratchpad" in self._role.tools and unnoted and not unnoted % scratchpad.STALE_AFTER:
            said.append(f"Your scratchpad is stale: you last updated it {unnoted} rounds ago.")
        return said

    def _open(self, round: int) -> None:
        """Start a conversation, from what the last one leaves if there was one."""
        state, services = self._state, self._services
        cause, before, first = state.compact or "budget", state.tokens, not state.rounds
        recent, stages = self._compact(round)
        self._begin_with(recent)
        if not first:
            summary = dumps(state.summary and state.summary.model_dump())
            made = dict(agent=state.name, round=round, cause=cause, stages=dumps(stages))
            services.folder.log(
                "compactions", **made, before=before, after=state.tokens, summary=summary
            )
            self._save()

    def _compact(self, round: int) -> tuple[list[Turn], list[str]]:
        """The rounds that the strategy carries into a new conversation, and the stages it took.

        Every strategy keeps the last round, whose results the agent has not read yet.
        """
        state, services, budget = self._state, self._services, self._budget
        strategy, stages = services.limits.strategy, list[str]()
        if strategy != "window":
            model, log = services.limits.summary_model, services.hook.logged
            summariser = Summariser(state, budget, services.client, model, log)
            stages += summariser.fold_in(round, self._role.deadline)
        if strategy == "summary" and all(turn.summarised for turn in state.turns):
            recent = state.turns[-1:]
        else:
            # A window has the summary's room too. So does a failed summary's stand-in, if free.
            room = budget.share("recent") + (0 if state.summary else budget.share("summary"))
            count = len(last_that_fit((turn.text for turn in state.turns), room))
            recent = state.turns[len(state.turns) - count :]
        return recent, [*stages, f"kept {len(recent)} of {len(state.turns)} rounds word for word"]

    def _begin_with(self, recent: Sequence[Turn]) -> None:
        state, role = self._state, self._role
        listed = len(last_that_fit(state.index.values(), self._budget.share("index")))
        state.index = dict(list(state.index.items())[len(state.index) - listed :])
        task = [INSTRUCTION, f"You have {self._rounds_left} rounds.", *self._reminders()]
        for start in range(len(recent) + 1):
            text = conversation.opening(
                state, self._budget, self._services.about, recent[start:], task
            )
            tokens = self._budget.prefix + state.excess + size(text)
            if tokens <= self._budget.limit:
                break
        else:
            raise AgentStopped("the context budget cannot hold the facts and notes so far")
        state.turns, state.tokens = list(recent[start:]), tokens
        state.messages = [{"role": "user", "content": [{"type": "text", "text": text}]}]
        state.conversation += 1
        state.prefix, state.logged = digest(role.params), 0
        state.compact, state.warned = None, False

    def _save(self) -> None:
        self._services.folder.save(self._state)


def _results(uses: Sequence[Json], answered: Sequence[AnsweredCall]) -> list[Json]:
    """The API wants a result for every call, made or not."""
    unmade = AnsweredCall(call_id="", text="This call was not made.", failed=True)
    return [
        {"type": "tool_result", "tool_use_id": use["id"], "content": each.text}
        | ({"is_error": True} if each.failed else {})
        for use, each in zip(uses, [*answered, *[unmade] * len(uses)], strict=False)
    ]


def _notice(pending: PendingRound, calls: int, allowed: int) -> str | None:
    if pending.cut_off:
        return "Your last reply was cut off, and its calls were not made. Keep the next shorter."
    if not calls:
        return "Words outside a tool call reach nobody. Go on with a tool, or call report."
    if allowed < calls:
        return f"Only your first {allowed} calls were made. Make fewer at once."
    return None
