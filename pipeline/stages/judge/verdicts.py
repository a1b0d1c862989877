"""A verdict on each case, once its documents are done."""

from dataclasses import replace
from typing import Any

from sourcemark.cases.claims import prompt, questions
from sourcemark.domain.chunks import chunks
from sourcemark.domain.requests import Failure
from sourcemark.domain.spec import Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases
from sourcemark.ledger.store import runs, verdicts
from sourcemark.ledger.store.runs import Run
from sourcemark.ledger.store.verdicts import VerdictState
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.stages.judge.case_questions import QuestionResult, advance

_CASES_AT_ONCE = 200
# The options on which a verdict depends.
_OPTIONS = ("endpoint", "model", "fallback_model", "max_tokens", "effort", "max_request_characters")


def judge(db: Db, run: Run, options: RunOptions, *, afresh: bool) -> bool:
    """Settle or queue the verdicts that wait for no reply; all of them if the findings are new.

    True if there was anything to do.
    """
    spec = runs.spec_of(db, run)
    if afresh or spec.verdict is None:
        verdicts.clear(db, run.id)
    if spec.verdict is None or not options.make_engine().models:
        verdicts.drop_unneeded(db, run.id)  # the spec may have asked for them when the run began
        return False
    due = _not_kept(db, run, spec) if afresh else verdicts.ready(db, run.id)
    question = questions.verdicts(spec, spec.verdict)
    for chunk in chunks(due, _CASES_AT_ONCE):
        every = cases.by_case(cases.sources(db, run, case=chunk))
        asked = {case: question(prompt.of_case(spec, sources)) for case, sources in every}
        reached = advance(db, run.id, options, "verdict", asked)
        states = [
            VerdictState(case, asked[case].case_prompt.sha256, number, _body(last, options))
            for case, (number, last) in reached.items()
        ]
        verdicts.store(db, run.id, states)
    if afresh:
        verdicts.drop_unneeded(db, run.id)
    return afresh or bool(due)


def _not_kept(db: Db, run: Run, spec: Spec) -> list[str]:
    """Keep the previous run's verdicts on cases that stand as they did, and give the other cases.

    The queue would answer those from the ledger anyway; this saves building and checking them.
    """
    kept: set[str] = set()
    if earlier := runs.precedent(db, run):
        asked_alike = all(earlier.options[name] == run.options[name] for name in _OPTIONS)
        if asked_alike and replace(runs.spec_of(db, earlier), checks=spec.checks) == spec:
            kept = verdicts.keep(db, earlier.id, run.id, but=cases.changed(db, earlier, run))
    return [case for case in cases.names(db, run.id) if case not in kept]


def _body(last: QuestionResult | None, options: RunOptions) -> dict[str, Any] | None:
    if last is None:
        return None
    envelope: dict[str, Any] = {"model": last.model, "endpoint": options.endpoint}
    envelope |= {"custom_id": last.custom_id, "attempts": last.attempts}
    if not isinstance(last.result, Failure):
        return {"status": "given", **last.result, "reason": None, **envelope}
    failure = last.result
    why = {"reason": failure.reason, "category": failure.category, "retryable": failure.retryable}
    return {"status": "failed", "verdict": None, "reasons": [], **why, **envelope}
