"""The commands that start a run or change one."""

import os
from typing import TYPE_CHECKING, Any

import click

from sourcemark.cli import options

if TYPE_CHECKING:
    from sourcemark.pipeline.bench import Observer
    from sourcemark.pipeline.summary import Summary


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.extraction
@options.case_pattern
@click.option(
    "--confirm-removal",
    multiple=True,
    metavar="FOLDER",
    help="A missing folder or case was removed on purpose. May be repeated.",
)
@options.out
@options.no_wait
@options.everywhere
def run(paths: tuple[str, ...], as_json: bool, no_wait: bool, **given: Any) -> None:
    """Read files, extract a spec's fields, and prove each value.

    After any stop, the same command carries on. Unchanged files cost nothing. With
    PREFECT_API_URL set, it is a flow run in that server.
    """
    from sourcemark.cli import _progress, _results
    from sourcemark.pipeline import running

    with _progress.Shown() as shown:
        if os.environ.get("PREFECT_API_URL"):
            from sourcemark.flows.commands import as_flow_run

            summary = as_flow_run("run", shown, paths=paths, no_wait=no_wait, **given)
        else:
            asked = running.order(paths, observer=shown, **given)
            if asked.settings.prefect.dask_scheduler:
                shown.warn("Dask is not used, since that needs PREFECT_API_URL to be set")
            summary = running.run(asked, shown, wait=not no_wait)
    _results.finish(summary, given["workspace"], as_json=as_json, out=given["out"], table=True)


@click.command()
@options.out
@options.everywhere
@click.pass_context
def demo(context: click.Context, /, **given: Any) -> None:
    """Run the kyc spec on a few sample clients' files, with no key."""
    from importlib.resources import files

    sample = str(files("sourcemark.data") / "sample")
    context.invoke(run, paths=(sample,), spec="kyc", engine="rules", **given)


@click.command()
@click.argument("custom_ids", nargs=-1, metavar="[CUSTOM_ID]...")
@click.option("--failed", is_flag=True, help="Send every request that left a document missing.")
@click.option("--run", metavar="RUN", help="The run for --failed. [default: the latest]")
@click.option(
    "--engine", type=click.Choice(["batch", "direct"]), help="How to send. [default: the run's]"
)
@options.poll
@options.max_cost
@options.out
@options.no_wait
@options.everywhere
def rerun(as_json: bool, **given: Any) -> None:
    """Send just these requests again, under their run's settings."""
    from sourcemark.cli import _progress, _results

    with _progress.Shown() as shown:
        if os.environ.get("PREFECT_API_URL"):
            from sourcemark.flows.commands import as_flow_run

            summary = as_flow_run("rerun", shown, **given)
        else:
            summary = _rerun(shown, **given)
    _results.finish(summary, given["workspace"], as_json=as_json, out=given["out"])


def _rerun(
    shown: "Observer", *, workspace: str | None, no_wait: bool, out: str | None, **given: Any
) -> "Summary":
    from sourcemark.pipeline import rerunning, running
    from sourcemark.provenance.export import check_destination

    destination = check_destination(out) if out else None
    with running.existing_bench(workspace, shown) as bench:
        return rerunning.rerun(bench, out=destination, wait=not no_wait, **given)


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.poll
@options.no_wait
@options.everywhere
def cancel(
    name: str | None, workspace: str | None, as_json: bool, no_wait: bool, poll: float | None
) -> None:
    """Cancel a run's batches, and keep what was already paid for."""
    from sourcemark.cli import _progress, _results
    from sourcemark.pipeline import rerunning, running

    with _progress.Shown() as shown, running.existing_bench(workspace, shown) as bench:
        summary = rerunning.cancel(bench, name, poll=poll, wait=not no_wait)
    _results.finish(summary, workspace, as_json=as_json)
