"""Putting questions about whole cases through the queue, asking again where a reply will not do.

As with documents, nothing is remembered between calls: the ledger's outcomes decide what is next.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sourcemark.cases.claims.questions import BadReply, CaseQuestion
from sourcemark.domain.messages import wire
from sourcemark.domain.requests import Failure, Outcome, Reply, Request
from sourcemark.extract.engines.model.engine import ModelEngine, envelope
from sourcemark.extract.engines.model.repair import Try, repair_loop
from sourcemark.ledger.database import Db
from sourcemark.ledger.store import verdicts
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.verdicts import Purpose
from sourcemark.pipeline.options import RunOptions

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
    db: Db, run_id: int, options: RunOptions, purpose: Purpose, asked: Mapping[str, CaseQuestion]
) -> dict[str, tuple[int | None, QuestionResult | None]]:
    """Take each case's question as far as known replies allow, and queue what it needs next.

    Gives each case's last request, with its result unless that request is still awaited.
    """
    engine = options.model_engine()
    outcomes: dict[str, Outcome] = {}
    ids: dict[str | None, int] = {}
    reached: dict[str, tuple[int | None, QuestionResult | None]] = {}
    moving = list(asked)
    while moving:
        needs = {}
        for case in moving:
            step = _walk(asked[case], engine, outcomes)
            if isinstance(step, QuestionResult):
                reached[case] = ids.get(step.request_key), step
            else:
                needs[case] = step
        ids.update(queue.add_requests(db, engine.endpoint, needs.values()).items())
        numbers = {case: ids[request.key] for case, request in needs.items()}
        verdicts.note_requests(db, purpose, numbers.items())
        known = queue.outcomes(db, run_id, numbers.values())
        if unanswered := set(numbers.values()) - known.keys():
            queue.want(db, run_id, unanswered, options.transport, options.max_attempts)
            known |= queue.outcomes(db, run_id, unanswered)  # a canceled run's end at once
        outcomes.update(known.values())
        reached |= {case: (number, None) for case, number in numbers.items()}
        moving = [case for case, number in numbers.items() if number in known]
    return reached


def _walk(
    question: CaseQuestion, engine: ModelEngine, outcomes: Mapping[str, Outcome]
) -> Request | QuestionResult:
    if len(question.case_prompt.text) > engine.max_request_characters:
        return QuestionResult(_TOO_LARGE, engine.model)
    failed = []
    for model in engine.models:
        step = _ask(question, engine, model, outcomes)
        if isinstance(step, Request) or not isinstance(step.result, Failure):
            return step
        failed.append(step)
    return failed[0]


def _ask(
    question: CaseQuestion, engine: ModelEngine, model: str, outcomes: Mapping[str, Outcome]
) -> Request | QuestionResult:
    keys = []

    def ask(this: Try) -> Outcome | Request:
        shared = envelope(engine, question.system, question.schema, model, this.roomy)
        text, again = question.message(this.complaints), not this.first or model != engine.model
        request = wire.request(engine.endpoint, shared, text, repair=again)
        keys.append(request.key)
        return outcomes.get(request.key, request)

    def read(reply: Reply, custom_id: str | None) -> tuple[dict[str, Any] | Failure, list[str]]:
        try:
            if reply.stop_reason != "end_turn":
                raise BadReply(f"the reply stopped with {str(reply.stop_reason)[:40]!r}")
            return question.read(reply.text), []
        except BadReply as error:
            return Failure("validation", str(error), False), error.complaints

    chain = repair_loop(ask, read, engine.max_attempts)
    if chain.needs:
        return chain.needs
    last, result = chain.steps[-1]
    attempts = sum(outcome.attempts for outcome, _ in chain.steps)
    return QuestionResult(result, model, keys[-1], last.custom_id, attempts)
