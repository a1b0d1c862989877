"""Calls to the model: capped in cost, logged before they go, and tried again when that may help."""

import hashlib
import time
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Literal

import orjson

from sourcemark.batches.client import CallFailed, Client
from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.results import NO_MESSAGE, from_message
from sourcemark.domain.keys import Json, dumps
from sourcemark.domain.requests import AttemptResult, Category, Failure, Usage, too_long
from sourcemark.investigate.budget import ContextBudget, by_part
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.limits import InvestigationLimits
from sourcemark.investigate.tools.tool import within
from sourcemark.ledger.queries.costs import dollars, nanodollars
from sourcemark.ledger.store import agent_log

# A server that asks for a longer wait than this pauses the investigation instead.
LONGEST_WAIT = 300
# Deeper than any tool's arguments, and well within what JSON libraries take.
_DEEPEST = 64

_OUT_OF_TIME = AttemptResult("lost", failure=Failure("transient", "its time ran out", False))


class AgentStopped(Exception):
    """An agent can go no further. The message says why, and holds no document text."""

    def __init__(
        self,
        reason: str,
        category: Category = "business",
        *,
        status: Literal["partial", "paused"] = "partial",
        attempts: int = 1,
    ) -> None:
        super().__init__(reason)
        self.category, self.status, self.attempts = category, status, attempts


class PromptTooLong(AgentStopped):
    """The model's own window is smaller than the request."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    agent: str
    round: int
    purpose: Literal["round", "summary"]
    conversation: int
    params: Json  # all but the messages
    messages: list[Json]
    logged: int  # how many of them an earlier request of the conversation had
    tokens: int  # the most that its prompt can be
    budget: ContextBudget


@dataclass(frozen=True, slots=True)
class ModelAnswer:
    content: list[Json]
    stop_reason: str | None
    usage: Usage
    prompt_tokens: int

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")


class ModelClient:
    def __init__(
        self,
        folder: InvestigationFolder,
        client: Client,
        limits: InvestigationLimits,
        prices: Prices,
    ) -> None:
        self._folder, self._client, self._limits, self._prices = folder, client, limits, prices
        self._cap = None if limits.max_cost is None else nanodollars(limits.max_cost)
        self._last = 0  # what the last round cost
        with folder.ledger.reading() as db:
            self._spent = agent_log.committed(db, folder.investigation)
            self.rounds = len(agent_log.rounds(db, folder.investigation))

    def nearly_spent(self, params: Json, tokens: int) -> bool:
        """Whether, after one more round like the last, the cap may refuse one of that size."""
        worst = self._worst(params, tokens) or 0
        return self._cap is not None and self._spent + 2 * self._last + worst > self._cap

    def ask(self, request: ModelRequest, attempts: int, deadline: float | None) -> ModelAnswer:
        """`deadline` is on the monotonic clock."""
        attempt = 0
        while True:
            attempt += 1
            outcome = self._send(request, deadline)
            if isinstance(outcome, ModelAnswer):
                self.rounds += request.purpose == "round"
                return outcome
            failure = outcome.failure
            assert failure is not None
            stop = partial(
                AgentStopped, category=failure.category, status="paused", attempts=attempt
            )
            wait = max(self._limits.retry_wait * 2 ** (attempt - 1), outcome.retry_after)
            if too_long(failure):
                raise PromptTooLong(f"the prompt is too long for the model ({failure.reason})")
            if outcome.excused or not failure.retryable:
                raise stop(f"the call to the model failed: {failure.reason}")
            if attempt >= attempts:
                raise stop(f"{attempt} tries to call the model failed: {failure.reason}")
            if wait > (LONGEST_WAIT if deadline is None else deadline - time.monotonic()):
                raise stop(f"the next try must wait {wait:,.0f} seconds: {failure.reason}")
            time.sleep(wait)
            request = replace(request, logged=len(request.messages))

    def _worst(self, params: Json, tokens: int) -> int | None:
        return self._prices.worst(params["model"], tokens, params["max_tokens"], batch=False)

    def _send(self, request: ModelRequest, deadline: float | None) -> ModelAnswer | AttemptResult:
        worst = self._worst(request.params, request.tokens)
        if self._cap is not None and self._spent + (worst or 0) > self._cap:
            raise AgentStopped(
                f"the cost cap of ${dollars(self._cap)} is reached: ${dollars(self._spent)} is "
                f"spent, and the next call could cost ${dollars(worst or 0)}"
            )
        seconds = None if deadline is None else deadline - time.monotonic()
        if seconds is not None and seconds <= 0:
            return _OUT_OF_TIME
        wire = orjson.dumps(request.params | {"messages": request.messages})
        number = self._log_call(request, wire, worst)
        try:
            message = within(seconds, lambda: self._client.message(wire, cited=True))
            result = self._read(message, request.params["model"])
        except CallFailed as error:
            result = error.result
            if not error.reached:
                self._log_reply(number, result, "unsent")
                return result
        except TimeoutError:
            result = _OUT_OF_TIME
        self._spent += (worst if result.outcome == "lost" else result.nanousd) or 0
        if result.outcome != "succeeded":
            self._log_reply(number, result, result.outcome)
            return result
        context = None
        if request.purpose == "round":
            self._last = result.nanousd or 0
            context = by_part(request.params, request.messages, result.usage)
            context |= {"reserve": request.budget.reserve, "budget": request.budget.total}
        self._log_reply(number, result, result.outcome, context)
        tokens = context["total"] if context else 0
        return ModelAnswer(message["content"], message.get("stop_reason"), result.usage, tokens)

    def _read(self, message: Json, model: str) -> AttemptResult:
        try:
            result = from_message(message, model, self._prices, batch=False)
            sound = isinstance(message["content"], list) and all(map(_sound, message["content"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            return NO_MESSAGE
        counted = all(0 <= each < 10**9 for each in asdict(result.usage).values())
        return result if sound and counted and _depth(message) <= _DEEPEST else NO_MESSAGE

    def _log_call(self, request: ModelRequest, wire: bytes, worst: int | None) -> int:
        return self._folder.log(
            "model_calls",
            agent=request.agent,
            round=request.round,
            purpose=request.purpose,
            conversation=request.conversation,
            endpoint=self._client.endpoint,
            model=request.params["model"],
            params=None if request.logged else dumps(request.params),
            start=request.logged,
            messages=dumps(request.messages[request.logged :]),
            sha256=hashlib.sha256(wire).hexdigest(),
            worst_nanousd=worst,
        )

    def _log_reply(
        self, number: int, result: AttemptResult, outcome: str, context: Json | None = None
    ) -> None:
        self._folder.log(
            "model_replies",
            model_call_id=number,
            outcome=outcome,
            reason=result.failure.reason if result.failure else None,
            body=result.body,
            nanousd=result.nanousd,
            context=dumps(context) if context else None,
            **asdict(result.usage),
        )


def _sound(block: Json) -> bool:
    if block["type"] != "tool_use":
        return isinstance(block["type"], str)
    return isinstance(block["id"], str) and isinstance(block["name"], str) and "input" in block


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)
