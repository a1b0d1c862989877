"""`run`: reading files, and extracting a spec's fields."""

import os
from typing import Any

import click

from sourcemark.cli import options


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
