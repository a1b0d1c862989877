"""Putting questions about whole cases through the queue, asking again where a reply will not do.

As with documents, nothing is remembered between calls: the ledger's outcomes decide what is next.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import orjson

from sourcemark.cases.claims.questions import BadReply, Question
from sourcemark.domain import wire
from sourcemark.domain.requests import Envelope, Failure, Outcome, Reply, Request
from sourcemark.ledger.database import Db
from sourcemark.ledger.store import verdicts
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.verdicts import Purpose
from sourcemark.pipeline.stages.worker import MORE_ROOM, MOST_ROOM, Plan

_STOPS = {
    "refusal": Failure("business", "the model refused to answer", False),
    "max_tokens": Failure(
        "validation", "the reply was cut off at max_tokens; raise that setting", False
    ),
}
_TOO_LARGE = Failure(
    "validation", "the case's findings are more than max_request_characters allows", False
)


@dataclass(frozen=True)
class QuestionResult:
    """What came of a question, and its last request."""

    result: dict[str, Any] | Failure
    model: str
    request_key: str | None = None
    custom_id: str | None = None
    attempts: int = 0


def advance(
    db: Db, run_id: int, plan: Plan, engine: str, purpose: Purpose, asked: Mapping[str, Question]
) -> dict[str, tuple[int | None, QuestionResult | None]]:
    """Take each case's question as far as known replies allow, and queue what it needs next.

    Gives each case's last request, with its ending unless that request is still awaited.
    """
    assert plan.endpoint
    outcomes: dict[str, Outcome] = {}
    ids: dict[str | None, int] = {}
    standing: dict[str, tuple[int | None, QuestionResult | None]] = {}
    moving = list(asked)
    while moving:
        needs = {}
        for case in moving:
            step = _walk(asked[case], plan, outcomes)
            if isinstance(step, QuestionResult):
                standing[case] = ids.get(step.request_key), step
            else:
                needs[case] = step
        ids.update(queue.add_requests(db, plan.endpoint, needs.values()).items())
        numbers = {case: ids[request.key] for case, request in needs.items()}
        verdicts.note_requests(db, purpose, numbers.items())
        known = queue.outcomes(db, run_id, numbers.values())
        if unanswered := set(numbers.values()) - known.keys():
            queue.want(db, run_id, unanswered, engine, plan.max_attempts)
            known |= queue.outcomes(db, run_id, unanswered)  # a canceled run's end at once
        outcomes.update(known.values())
        standing |= {case: (number, None) for case, number in numbers.items()}
        moving = [case for case, number in numbers.items() if number in known]
    return standing


def _walk(
    question: Question, plan: Plan, outcomes: Mapping[str, Outcome]
) -> Request | QuestionResult:
    if len(question.dossier.text) > plan.max_characters:
        return QuestionResult(_TOO_LARGE, plan.model)
    first = _ask(question, plan, plan.model, outcomes)
    if (
        plan.fallback_model
        and isinstance(first, QuestionResult)
        and isinstance(first.result, Failure)
    ):
        second = _ask(question, plan, plan.fallback_model, outcomes)
        if isinstance(second, Request) or not isinstance(second.result, Failure):
            return second
    return first


def _ask(
    question: Question, plan: Plan, model: str, outcomes: Mapping[str, Outcome]
) -> Request | QuestionResult:
    """Each repair is made once, and counts against `max_attempts`."""
    complaints: list[str] = []
    roomy, attempts = False, 0
    for step in range(1, plan.max_attempts + 1):
        shared = _envelope(question.system, question.schema, plan, model, roomy)
        again = step > 1 or model != plan.model
        text = question.message(complaints)
        request = wire.request(plan.endpoint or "", shared, text, repair=again)
        if request.key not in outcomes:
            return request
        outcome = outcomes[request.key]
        attempts += outcome.attempts
        result = _read(question, outcome)
        if result is _STOPS["max_tokens"] and not roomy:
            roomy = True
        elif isinstance(result, BadReply) and not complaints:
            complaints = result.complaints
        else:
            break
    if isinstance(result, BadReply):
        result = Failure("validation", str(result), False)
    return QuestionResult(result, model, request.key, outcome.custom_id, attempts)


def _read(question: Question, outcome: Outcome) -> dict[str, Any] | Failure | BadReply:
    match outcome.result:
        case Failure() as failure:
            return failure
        case Reply(text, "end_turn"):
            try:
                return question.read(text)
            except BadReply as error:
                return error
    stop = str(outcome.result.stop_reason)
    return _STOPS.get(stop) or BadReply(f"the reply stopped with {stop[:40]!r}")


@lru_cache(16)
def _envelope(system: str, schema: str, plan: Plan, model: str, roomy: bool) -> Envelope:
    room = max(plan.max_tokens, min(plan.max_tokens * MORE_ROOM, MOST_ROOM))
    return wire.envelope(
        system,
        orjson.loads(schema),
        model=model,
        max_tokens=room if roomy else plan.max_tokens,
        effort=plan.effort,
    )
