"""`rerun`: sending some of a run's requests again."""

import os
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.pipeline.engines import sending_engines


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
