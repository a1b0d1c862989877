"""Asking again where a reply will not do, about a document or a case. Pure.

Nothing is remembered between calls. Given the outcomes known so far, the loop reaches the same
next request, so a run that dies and carries on makes the choices it would have made.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sourcemark.domain.requests import Failure, Outcome, Reply, Request

Usable = TypeVar("Usable")

CUT = Failure("validation", "the reply was cut off at max_tokens; raise that setting", False)
_CUT_FOR_GOOD = Failure("validation", "the reply was cut off at the model's own limit", False)
_STOPS = {"max_tokens": CUT, "refusal": Failure("business", "the model refused to answer", False)}


@dataclass(frozen=True, slots=True)
class Try:
    """How one request of a chain differs from the others."""

    roomy: bool  # the reply may be longer
    complaints: Sequence[str]  # about an earlier reply
    first: bool
    last: bool


@dataclass(frozen=True)
class RepairChain(Generic[Usable]):
    steps: list[tuple[Outcome, Usable | Failure]]
    roomy: bool
    needs: Request | None = None  # the next request, if the chain has not ended


def repair_loop(
    ask: Callable[[Try], Outcome | Request],
    read: Callable[[Reply, str | None], tuple[Usable | Failure, Sequence[str]]],
    max_attempts: int,
    *,
    roomy: bool = False,
) -> RepairChain[Usable]:
    """Give more room once and complain once, within `max_attempts` requests in all.

    `ask` gives a try's outcome, or its request if it has none yet. `read` takes a reply and its
    custom_id, and gives what the reply is worth as it stands, with any complaints about it.
    """
    steps: list[tuple[Outcome, Usable | Failure]] = []
    complaints: Sequence[str] = ()
    while True:
        last = len(steps) + 1 == max_attempts
        outcome = ask(Try(roomy, complaints, first=not steps, last=last))
        if isinstance(outcome, Request):
            return RepairChain(steps, roomy, outcome)
        result: Usable | Failure
        faults: Sequence[str] = ()
        if isinstance(outcome.result, Failure):
            result = outcome.result
        elif outcome.lowered and outcome.result.stop_reason == "max_tokens":
            result = _CUT_FOR_GOOD
        elif outcome.result.stop_reason in _STOPS:
            result = _STOPS[outcome.result.stop_reason]
        else:
            result, faults = read(outcome.result, outcome.custom_id)
        steps.append((outcome, result))
        if result is CUT and not (roomy or last):
            roomy = True
        elif faults and not (complaints or last):
            complaints = faults
        else:
            return RepairChain(steps, roomy)
