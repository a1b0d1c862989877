"""The stages of a run, a night and a rerun, inside a flow run."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from prefect import get_run_logger

from sourcemark.domain.errors import ConfigError
from sourcemark.exports.findings.files import check_destination
from sourcemark.flows import artifacts
from sourcemark.flows.server import schedule
from sourcemark.flows.stages import Local, Relayed, stage
from sourcemark.pipeline.context import Observer, RunContext
from sourcemark.pipeline.operations import rerun as rerunning
from sourcemark.pipeline.operations import run as running
from sourcemark.pipeline.operations.forget import apply_retention, unerased
from sourcemark.pipeline.operations.night import alone
from sourcemark.pipeline.operations.run import RunRequest
from sourcemark.pipeline.settings import load_settings, workspace_folder
from sourcemark.pipeline.stages import export
from sourcemark.pipeline.stages.loop import drive
from sourcemark.pipeline.stages.watch import Watch
from sourcemark.pipeline.summary import Summary


def run(
    observer: Relayed, *, paths: Sequence[str], workspace: str | None, no_wait: bool, **given: Any
) -> Summary:
    def order(heard: Observer) -> RunRequest:
        return running.check_request(paths, workspace=workspace, observer=heard, **given)

    asked = _check(observer, workspace_folder(workspace), order)
    with _bench(running.open_context(asked, observer), asked.options.paths) as bench:
        watch = Watch()
        run_id = stage("Read files", partial(running.start_run, bench, asked, watch))
        extract = partial(drive, bench, run_id, asked.options, watch=watch)
        stage("Extract", partial(extract, wait=not no_wait))
        summary = stage("Conclude", partial(running.finish_run, bench, run_id, asked.out))
        # From a terminal, only `--out` is written, as it is without Prefect.
        _report(bench, summary, [] if observer.terminal else _publish(bench, summary))
    return summary


def night(observer: Relayed, confirm_removal: Sequence[str] = ()) -> Summary:
    workspace = workspace_folder(None)
    with alone(workspace) as tonight:
        schedule.drop_covered_nights(tonight.began)
        asked = _check(observer, workspace, lambda heard: tonight.order(heard, confirm_removal))
        with _bench(running.open_context(asked, observer), asked.options.paths) as bench:
            watch = Watch()
            run_id = stage("Read files", partial(running.start_run, bench, asked, watch))
            # A run changes hands once. Otherwise each night's new files could keep it from ending.
            leave = None if tonight.joined(run_id) else schedule.next_night_waits
            stage("Extract", partial(drive, bench, run_id, asked.options, leave=leave, watch=watch))
            summary = stage("Conclude", partial(running.finish_run, bench, run_id, None))
            _report(bench, summary, _publish(bench, summary, night=True))
        if asked.settings.storage.retention_days:
            erased = stage("Retention", partial(apply_retention, tonight.ledger, asked.settings))
            get_run_logger().info("Cases erased as past their retention period: %d", erased)
        if summary.status in ("complete", "partial"):
            tonight.end()
    return summary


def rerun(
    observer: Relayed,
    *,
    custom_ids: Sequence[str],
    workspace: str | None = None,
    no_wait: bool = False,
    out: str | None = None,
    **given: Any,
) -> Summary:
    destination = check_destination(out) if out else None
    with running.existing_context(workspace, observer) as bench:
        again = partial(rerunning.rerun, bench, custom_ids, out=destination, wait=not no_wait)
        summary = stage("Send again", partial(again, **given))
        _report(bench, summary, export.exports_of(bench.ledger, summary.run))
    return summary


def _check(
    observer: Relayed, workspace: Path, order: Callable[[Observer], RunRequest]
) -> RunRequest:
    def check() -> RunRequest:
        hidden = load_settings(workspace).prefect.hide_paths  # warnings here name files
        asked = order((observer.terminal or Local()) if hidden else observer)
        running.check_sending(asked, observer)
        return asked

    return stage("Find files", check)


@contextmanager
def _bench(local: AbstractContextManager[RunContext], paths: Sequence[str]) -> Iterator[RunContext]:
    """The same bench, with Dask's workers in the place of this machine's if the settings ask."""
    with local as bench:
        if not (address := bench.settings.prefect.dask_scheduler):
            yield bench
            return
        try:
            from sourcemark.flows.dask.cluster import connect
        except ImportError:
            raise ConfigError("dask_scheduler needs the `dask` extra of sourcemark") from None
        with connect(address, bench, paths) as cluster:
            yield replace(bench, mapper=cluster)


def _publish(bench: RunContext, summary: Summary, *, night: bool = False) -> list[Path]:
    publish = partial(export.publish, bench.ledger, bench.settings.nightly, night=night)
    return stage("Export", partial(publish, summary.run))


def _report(bench: RunContext, summary: Summary, exports: Sequence[Path]) -> None:
    try:
        with bench.ledger.delaying_erasure():
            shown = unerased(bench.ledger, summary)
            artifacts.show(shown, exports, hide_paths=bench.settings.prefect.hide_paths)
    except Exception as error:  # the ledger has the results, whatever became of the server
        bench.observer.warn(f"Prefect did not take the run's artifacts ({type(error).__name__})")
