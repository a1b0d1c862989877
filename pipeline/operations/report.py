"""A case's report, with a model's synthesis asked for through the queue if there is none yet."""

import time
from dataclasses import replace
from typing import Any

from sourcemark.batches.endpoint import configured_endpoint, require_endpoint
from sourcemark.batches.transport import Paused
from sourcemark.cases.claims import prompt, questions
from sourcemark.cases.report import build
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.reports import CaseReport, RunReport
from sourcemark.domain.requests import Failure
from sourcemark.domain.validation import checked
from sourcemark.ledger.store import runs, verdicts
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.engines import ENGINES, URGENT_ENGINE, sending_engines
from sourcemark.pipeline.local_model import as_served
from sourcemark.pipeline.options import RunOptions, check_cap
from sourcemark.pipeline.stages.judge.case_questions import QuestionResult, advance
from sourcemark.pipeline.stages.loop import open_dispatcher

# Someone is waiting at the terminal, so the night's long waits between tries are cut to this.
_LONGEST_POLL = 6


def run_report(context: RunContext, name: str | None, *, gaps: bool) -> RunReport:
    with context.ledger.reading() as db:
        return build.of_run(db, runs.find(db, name), missing_documents=gaps)


def case_report(
    context: RunContext, case: str, name: str | None, *, engine: str | None, model: str | None
) -> CaseReport:
    """If no synthesis can be had, the report says why, and its claims are the findings."""
    with context.ledger.reading() as db:
        run = (None if name else runs.last_with_case(db, case)) or runs.find(db, name)
    options = _options(context, run, engine, model)
    asks = bool(options.make_engine().models)
    problem = _synthesise(context, run, case, options) if asks else None
    with context.ledger.reading() as db:
        made = build.of_case(db, run, case, synthesis=asks and not problem)
    if problem:
        context.observer.warn(f"no synthesis, so the claims are the findings: {problem['reason']}")
        asked = {"model": options.model, "endpoint": options.endpoint, "custom_id": None}
        return replace(made, synthesis={"status": "failed", **asked, **problem})
    return made


def _options(context: RunContext, run: Run, engine: str | None, model: str | None) -> RunOptions:
    engine = engine or (URGENT_ENGINE if run.asks_model else run.options["engine"])
    given = {"engine": engine, "model": model or run.options["model"]}
    if engine in sending_engines():
        given["endpoint"] = run.options["endpoint"] or configured_endpoint(context.settings.service)
        if not ENGINES[engine].batched:
            given["poll"] = min(run.options["poll"], _LONGEST_POLL)
    elif model:
        raise ConfigError(f"the {engine} engine uses no model; add --engine direct")
    options = checked(RunOptions, run.options | given | {"fallback_engine": None})
    if run.asks_model:
        return options
    return as_served(context.ledger.workspace, context.settings, options)


def _synthesise(
    context: RunContext, run: Run, case: str, options: RunOptions
) -> dict[str, Any] | None:
    """Store the case's synthesis, or say why there is none."""
    if not run.finished:
        return {"reason": f"the run is {run.status}"}
    number, last = _advance(context, run, case, options)
    if number and last and isinstance(last.result, Failure) and last.result.retryable:
        with context.ledger.writing() as db:
            queue.want_again(db, run.id, [number], options.transport, options.max_attempts)
        last = None
    if last is None:
        try:
            last = _await(context, run, case, options)
        except (Paused, ConfigError) as error:
            return {"reason": str(error)}
        finally:
            with context.ledger.writing() as db:  # so that nothing else sends it later
                queue.give_up(db, run.id, verdicts.requests_about(db, case, "synthesis"))
    if isinstance(last.result, Failure):
        return {"custom_id": last.custom_id, "reason": last.result.reason}
    return None


def _await(context: RunContext, run: Run, case: str, options: RunOptions) -> QuestionResult:
    require_endpoint(context.settings.service, options.endpoint, run.name)
    check_cap(options, context.settings)
    with open_dispatcher(context, run.id, options, wait=True) as dispatcher:
        assert dispatcher
        while True:
            changed = dispatcher.collect() | dispatcher.send()
            if last := _advance(context, run, case, options)[1]:
                return last
            if not changed:
                time.sleep(dispatcher.state.settings.backoff)


def _advance(
    context: RunContext, run: Run, case: str, options: RunOptions
) -> tuple[int | None, QuestionResult | None]:
    with context.ledger.writing() as db:
        spec = runs.spec_of(db, run)
        shown = prompt.of_case(spec, build.sources_of(db, run, case), short_names=False)
        if not any(entry.kind == "finding" for entry in shown.entries.values()):
            return None, QuestionResult(Failure("business", "the case has no findings", False), "")
        asked = {case: questions.synthesis(shown)}
        number, last = advance(db, run.id, options, "synthesis", asked)[case]
        if last and not isinstance(last.result, Failure):
            author = {"model": last.model, "endpoint": options.endpoint}
            body = last.result | author | {"custom_id": last.custom_id}
            verdicts.add_synthesis(db, run.id, case, shown.sha256, body)
        return number, last
