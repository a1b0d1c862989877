"""Sending some of a run's requests again, as a new revision of it."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from sourcemark.batches.endpoint import require_endpoint
from sourcemark.batches.results import transient
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import dumps
from sourcemark.domain.validation import checked
from sourcemark.exports.destination import Destination, name_of
from sourcemark.exports.findings.files import check_destination
from sourcemark.ledger.queries.summary import failed_custom_ids, unanswered
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import flags, jobs, runs, verdicts
from sourcemark.ledger.store.requests import attempts, queue
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.engines import ENGINES, sending_engines
from sourcemark.pipeline.operations.run import finish_run
from sourcemark.pipeline.options import RunOptions, check_cap
from sourcemark.pipeline.stages.export import republish
from sourcemark.pipeline.stages.loop import drive, turn_lock
from sourcemark.pipeline.summary import Summary

_ABANDONED = transient("lost", "its result was never returned")


def send_again(
    context: RunContext,
    custom_ids: Sequence[str],
    *,
    failed: bool = False,
    run: str | None = None,
    engine: str | None = None,
    poll: float | None = None,
    max_cost: Decimal | float | str | None = None,
    out: Destination | None = None,
    wait: bool = True,
) -> Summary:
    """Send those attempts' requests again, or all that `failed` in `run`, as a new revision.

    If an earlier rerun of that run has not ended, this carries it on.
    """
    if bool(custom_ids) == failed:
        raise ConfigError("give either one or more custom_ids, or --failed")
    if engine in ENGINES and engine not in sending_engines():
        choices = " or ".join(sending_engines())
        raise ConfigError(f"a rerun sends a request, so its engine is {choices}")
    requests = _requests_by_run(context, custom_ids, failed, run)
    for each, ids in requests:
        if ids and not each.asks_model:  # then it is a report's synthesis
            used = each.options["engine"]
            raise ConfigError(f"run {each.name} used the {used} engine, so it can send nothing")
    given: dict[str, object] = {"engine": engine, "poll": poll, "max_cost": max_cost}
    reruns = [
        (each, ids, options_to_send(context, each, given) if ids or _being_rerun(each) else None)
        for each, ids in requests
    ]
    summaries = []
    for each, ids, options in reruns:
        if options:
            since = _reopen(context, each, ids, options)
            drive(context, each.id, options, wait=wait)
            summary = _with_old_replies(context, finish_run(context, each.id, out), ids, since)
            _refresh_out(context, each, besides=out)
        else:
            context.observer.warn(f"run {each.name} has no failed request to send again")
            summary = finish_run(context, each.id, out)
        republish(context.ledger, context.settings.nightly, each.name)
        summaries.append(summary)
    # Ids from several runs give one summary: the latest run's that is not complete, if any.
    return next((each for each in summaries[::-1] if each.status != "complete"), summaries[-1])


def carry_on(context: RunContext, name: str, *, max_cost: str | None = None) -> Summary:
    """Take a run that paused, or was opened again, to its end."""
    with context.ledger.reading() as db:
        run = runs.find(db, name)
    options = options_to_send(context, run, {"max_cost": max_cost})
    if max_cost:  # it is the run's from now on, as if the command had been given it
        with context.ledger.writing() as db:
            kept = runs.get(db, run.id).options | {"max_cost": str(options.max_cost)}
            runs.change(db, run.id, options=dumps(kept))
    drive(context, run.id, options)
    summary = finish_run(context, run.id, None)
    _refresh_out(context, run, besides=None)
    republish(context.ledger, context.settings.nightly, name)
    return summary


def _being_rerun(run: Run) -> bool:
    return run.revision > 1 and not run.finished


def _requests_by_run(
    context: RunContext, custom_ids: Sequence[str], failed: bool, name: str | None
) -> list[tuple[Run, set[int]]]:
    by_run: dict[int, set[int]] = defaultdict(set)
    with context.ledger.reading() as db:
        named = runs.find(db, name) if failed else None
        if named:
            custom_ids = failed_custom_ids(db, named.id)
            withdrawn = queue.withdrawn(db, named.id)  # some never got as far as a custom_id
            by_run[named.id] = withdrawn - attempts.answered(db, withdrawn)
        for custom_id in custom_ids:
            attempt = attempts.by_custom_id(db, custom_id.strip())
            if attempt is None:
                raise ConfigError(
                    f'no attempt in this workspace has the custom_id "{custom_id}"; '
                    "`sourcemark status` lists those that failed",
                    option="custom_id",
                )
            owner = named or runs.last_with_request(db, attempt.request_id)
            number = owner.id if owner else verdicts.last_run_with(db, attempt.request_id)
            by_run[number or attempt.run_id].add(attempt.request_id)
        return [(runs.get(db, number), ids) for number, ids in sorted(by_run.items())]


def options_to_send(context: RunContext, run: Run, given: dict[str, object]) -> RunOptions:
    if run.options.get("fallback_engine"):  # that is the one which sends
        given = given | {"engine": None, "fallback_engine": given.get("engine")}
    options = checked(RunOptions, run.options | {k: v for k, v in given.items() if v is not None})
    if options.endpoint is None:
        return options
    from sourcemark.batches.client import Client

    Client(context.settings.service, context.settings.batches.timeout).close()
    require_endpoint(context.settings.service, options.endpoint, run.name)
    check_cap(options, context.settings)
    return options


def _reopen(context: RunContext, run: Run, request_ids: set[int], options: RunOptions) -> str:
    """Queue the requests, and give the time after which a reply to one of them is a new one."""
    with context.ledger.lock(turn_lock(run.intent)), context.ledger.writing() as db:
        run, since = runs.get(db, run.id), now()
        if _being_rerun(run):  # what it had sent before it stopped does not start afresh
            since = runs.last_ended_at(db, run.id) or since
            request_ids = request_ids - attempts.attempted(db, request_ids, after=since)
        runs.reopen(db, run)
        if run.finished:
            given_up = [(attempt, _ABANDONED) for attempt in attempts.unreturned(db, request_ids)]
            attempts.finish(db, given_up, backoff=0)
        queue.want_again(db, run.id, request_ids, options.transport, options.max_attempts)
        jobs.reopen(db, run.id, request_ids)
        flags.reopen(db, run.id)  # so that the new revision draws up its own, and its verdicts
    return since


def _with_old_replies(
    context: RunContext, summary: Summary, request_ids: set[int], since: str
) -> Summary:
    """A request that fails this time keeps its earlier reply: the run is whole, the rerun not."""
    with context.ledger.reading() as db:
        run = runs.find(db, summary.run)
        old = attempts.answered(db, request_ids) - attempts.answered(db, request_ids, after=since)
        if not (run.finished and old):
            return summary
        listed = {each["source"] for each in summary.missing}
        more = [each for each in unanswered(db, run, old) if each["source"] not in listed]
    context.observer.warn(
        f"{len(old):,} of the requests sent again got no new reply, so the earlier one stands; "
        "`sourcemark explain CUSTOM_ID` says why"
    )
    failed = {"status": "partial", "missing": summary.missing + more}
    return Summary(summary | failed, context.ledger.workspace)


def _refresh_out(context: RunContext, run: Run, *, besides: Destination | None) -> None:
    """Write the run's own `--out` again, unless the file is a later run's by now."""
    if not (out := run.options.get("out")) or (besides and name_of(besides) == out):
        return
    with context.ledger.reading() as db:
        if runs.out_was_taken(db, run):
            return
    try:
        finish_run(context, run.id, check_destination(out))
    except ConfigError:
        context.observer.warn(
            f"the --out of run {run.name} cannot be written, so it is out of date; "
            "`sourcemark export` writes the new results elsewhere"
        )
