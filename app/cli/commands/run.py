"""`run`, and the other commands that end with a run's summary."""

import os
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.pipeline.engines import sending_engines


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
    from sourcemark.cli.render import progress
    from sourcemark.cli.render.summary import finish
    from sourcemark.pipeline.operations.run import check_request, execute_run

    with progress.TerminalObserver() as shown:
        if os.environ.get("PREFECT_API_URL"):
            from sourcemark.flows.commands import as_flow_run

            summary = as_flow_run("run", shown, paths=paths, no_wait=no_wait, **given)
        else:
            asked = check_request(paths, observer=shown, **given)
            if asked.settings.prefect.dask_scheduler:
                shown.warn("Dask is not used, since that needs PREFECT_API_URL to be set")
            summary = execute_run(asked, shown, wait=not no_wait)
    finish(summary, given["workspace"], as_json=as_json, out=given["out"], table=True)


@click.command()
@click.argument("spec", type=click.Choice(["kyc", "payables"]), default="kyc")
@options.out
@options.everywhere
@click.pass_context
def demo(context: click.Context, /, spec: str, **given: Any) -> None:
    """Run the kyc spec on a few sample clients' files, or payables on an inbox, with no key."""
    from importlib.resources import files

    sample = str(files("sourcemark.data") / ("sample" if spec == "kyc" else "sample-inbox"))
    context.invoke(run, paths=(sample,), spec=spec, engine="rules", fallback_engine="none", **given)


@click.command()
@click.argument("custom_ids", nargs=-1, metavar="[CUSTOM_ID]...")
@click.option("--failed", is_flag=True, help="Send every request that left a document missing.")
@click.option("--run", metavar="RUN", help="The run for --failed. [default: the latest]")
@click.option(
    "--engine",
    type=click.Choice(sending_engines(), case_sensitive=False),
    help="How to send. [default: the run's]",
)
@options.poll
@options.max_cost
@options.out
@options.no_wait
@options.everywhere
def rerun(workspace: str | None, as_json: bool, out: str | None, **given: Any) -> None:
    """Send just these requests again, under their run's settings."""
    from sourcemark.cli.render import progress
    from sourcemark.cli.render.summary import finish
    from sourcemark.exports.findings.files import check_destination
    from sourcemark.pipeline.operations.rerun import send_again
    from sourcemark.pipeline.operations.run import existing_context

    with progress.TerminalObserver() as shown:
        if os.environ.get("PREFECT_API_URL"):
            from sourcemark.flows.commands import as_flow_run

            summary = as_flow_run("rerun", shown, workspace=workspace, out=out, **given)
        else:
            destination, wait = check_destination(out) if out else None, not given.pop("no_wait")
            with existing_context(workspace, shown) as context:
                summary = send_again(context, out=destination, wait=wait, **given)
    finish(summary, workspace, as_json=as_json, out=out)


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.poll
@options.no_wait
@options.everywhere
def cancel(
    name: str | None, workspace: str | None, as_json: bool, no_wait: bool, poll: float | None
) -> None:
    """Cancel a run's batches, and keep what was already paid for."""
    from sourcemark.cli.render import progress
    from sourcemark.cli.render.summary import finish
    from sourcemark.pipeline.operations.cancel import cancel_run
    from sourcemark.pipeline.operations.run import existing_context

    with progress.TerminalObserver() as shown, existing_context(workspace, shown) as context:
        summary = cancel_run(context, name, poll=poll, wait=not no_wait)
    finish(summary, workspace, as_json=as_json)


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.everywhere
def status(name: str | None, workspace: str | None, as_json: bool) -> None:
    """Show a run's summary: the latest's, unless one is named."""
    from sourcemark import _api
    from sourcemark.cli.render import summary

    summary.finish(_api.status(name, workspace=workspace), workspace, as_json=as_json)
