"""`rerun`: sending some requests again."""

import os
from typing import TYPE_CHECKING, Any

import click

from sourcemark.cli import options
from sourcemark.pipeline.engines import sending_engines

if TYPE_CHECKING:
    from sourcemark.pipeline.context import Observer
    from sourcemark.pipeline.summary import Summary


@click.command()
@click.argument("custom_ids", nargs=-1, metavar="[CUSTOM_ID]...")
@click.option("--failed", is_flag=True, help="Send every request that left a document missing.")
@click.option("--run", metavar="RUN", help="The run for --failed. [default: the latest]")
@click.option(
    "--engine", type=click.Choice(sending_engines()), help="How to send. [default: the run's]"
)
@options.poll
@options.max_cost
@options.out
@options.no_wait
@options.everywhere
def rerun(as_json: bool, **given: Any) -> None:
    """Send just these requests again, under their run's settings."""
    from sourcemark.cli.render import progress
    from sourcemark.cli.render.summary import finish

    with progress.TerminalObserver() as shown:
        if os.environ.get("PREFECT_API_URL"):
            from sourcemark.flows.commands import as_flow_run

            summary = as_flow_run("rerun", shown, **given)
        else:
            summary = _rerun(shown, **given)
    finish(summary, given["workspace"], as_json=as_json, out=given["out"])


def _rerun(
    shown: "Observer", *, workspace: str | None, no_wait: bool, out: str | None, **given: Any
) -> "Summary":
    from sourcemark.exports.findings.files import check_destination
    from sourcemark.pipeline.operations.rerun import send_again
    from sourcemark.pipeline.operations.run import existing_context

    destination = check_destination(out) if out else None
    with existing_context(workspace, shown) as context:
        return send_again(context, out=destination, wait=not no_wait, **given)
