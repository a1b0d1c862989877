"""The stages of a run, a night and a rerun, inside a flow run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect import get_client, get_run_logger
from prefect.runtime import flow_run

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import public
from sourcemark.exports.findings.files import check_destination
from sourcemark.flows import artifacts, schedule
from sourcemark.flows.tasks import FlowRunObserver, ServeLogObserver, stage
from sourcemark.ledger.queries import costs
from sourcemark.ledger.store import runs
from sourcemark.pipeline.context import Observer, RunContext
from sourcemark.pipeline.operations.custody.forget import apply_retention, unerased
from sourcemark.pipeline.operations.night import alone
from sourcemark.pipeline.operations.rerun import send_again
from sourcemark.pipeline.operations.run import (
    RunRequest,
    check_request,
    check_sending,
    existing_context,
    finish_run,
    open_context,
    start_run,
)
from sourcemark.pipeline.settings import load_settings, workspace_folder
from sourcemark.pipeline.stages import export
from sourcemark.pipeline.stages.loop import drive
from sourcemark.pipeline.stages.read.watch import Watch
from sourcemark.pipeline.summary import Summary


def run(observer: FlowRunObserver, *, no_wait: bool, **given: Any) -> Summary:
    if any(each != public(each) for each in (*given["paths"], given["out"] or "")):
        _withdraw_secrets()
    workspace = workspace_folder(given["workspace"])
    asked = _check(observer, workspace, lambda heard: check_request(observer=heard, **given))
    with _open(asked, observer) as context:
        watch = Watch()
        run_id = stage("Read files", start_run, context, asked, watch)
        stage("Extract", drive, context, run_id, asked.options, wait=not no_wait, watch=watch)
        summary = stage("Conclude", finish_run, context, run_id, asked.out)
        # From a terminal, only `--out` is written, as it is without Prefect.
        _report(context, observer, summary, [] if observer.terminal else _publish(context, summary))
    return summary


def night(observer: FlowRunObserver, confirm_removal: Sequence[str] = ()) -> Summary:
    workspace = workspace_folder(None)
    with alone(workspace) as tonight:
        schedule.drop_covered_nights(tonight.began)
        asked = _check(observer, workspace, lambda heard: tonight.request(heard, confirm_removal))
        with _open(asked, observer) as context:
            watch = Watch()
            run_id = stage("Read files", start_run, context, asked, watch)
            # A run changes hands once. Otherwise each night's new files could keep it from ending.
            leave = None if tonight.take(run_id) else schedule.next_night_waits
            stage("Extract", drive, context, run_id, asked.options, leave=leave, watch=watch)
            summary = stage("Conclude", finish_run, context, run_id, None)
            _report(context, observer, summary, _publish(context, summary, night=True))
            if asked.out:  # last, so that its failure leaves `latest` up to date
                stage("Write out", finish_run, context, run_id, asked.out)
        if asked.settings.storage.retention_days:
            erased = stage(
                "Retention", apply_retention, tonight.ledger, asked.settings, observer.warn
            )
            get_run_logger().info("Cases erased as past their retention period: %d", erased)
        if summary.status in ("complete", "partial"):
            tonight.end(run_id)
    return summary


def rerun(
    observer: FlowRunObserver,
    *,
    workspace: str | None = None,
    no_wait: bool = False,
    out: str | None = None,
    **given: Any,
) -> Summary:
    destination = check_destination(out) if out else None
    with existing_context(workspace, observer) as context:
        given |= {"out": destination, "wait": not no_wait}
        summary = stage("Send again", send_again, context, **given)
        _report(context, observer, summary, export.exports_of(context.ledger, summary.run))
    return summary


def _withdraw_secrets() -> None:
    """Prefect has stored what was typed in its form, so write over it."""
    typed = flow_run.parameters
    if "paths" in typed:
        shown = {"paths": [public(each.strip()) for each in typed["paths"]]}
        out = public((typed.get("out") or "").strip())
        with get_client(sync_client=True) as client:
            client.update_flow_run(UUID(flow_run.id), parameters=typed | shown | {"out": out})


def _check(
    observer: FlowRunObserver, workspace: Path, request: Callable[[Observer], RunRequest]
) -> RunRequest:
    def check() -> RunRequest:
        hidden = load_settings(workspace).prefect.hide_paths  # warnings here name files
        asked = request((observer.terminal or ServeLogObserver()) if hidden else observer)
        check_sending(asked, observer)
        return asked

    return stage("Find files", check)


@contextmanager
def _open(asked: RunRequest, observer: Observer) -> Iterator[RunContext]:
    """The run's context, with Dask's workers in the place of this machine's if the settings ask."""
    with open_context(asked, observer) as context:
        if not (address := context.settings.prefect.dask_scheduler):
            yield context
            return
        try:
            from sourcemark.flows.dask.cluster import connect
        except ImportError:
            raise ConfigError("dask_scheduler needs the `dask` extra of sourcemark") from None
        with connect(address, context, asked.options.paths) as cluster:
            yield replace(context, mapper=cluster)


def _publish(context: RunContext, summary: Summary, *, night: bool = False) -> list[Path]:
    wanted = context.settings.nightly
    return stage("Export", export.publish, context.ledger, wanted, summary.run, night=night)


def _report(
    context: RunContext, observer: FlowRunObserver, summary: Summary, exports: Sequence[Path]
) -> None:
    try:
        with context.ledger.reading() as db:
            spent = costs.of_run_since(db, runs.find(db, summary.run).id, observer.began)
        with context.ledger.delaying_erasure():
            shown = unerased(context.ledger, summary)
            artifacts.show(shown, spent, exports, hide_paths=context.settings.prefect.hide_paths)
    except Exception as error:  # the ledger has the results, whatever became of the server
        context.observer.warn(f"Prefect did not take the run's artifacts ({type(error).__name__})")
