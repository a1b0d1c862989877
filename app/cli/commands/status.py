"""`status`: a run's summary."""

import click

from sourcemark.cli import options


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.everywhere
def status(name: str | None, workspace: str | None, as_json: bool) -> None:
    """Show a run's summary: the latest's, unless one is named."""
    from sourcemark import _api
    from sourcemark.cli.render import summary

    summary.finish(_api.status(name, workspace=workspace), workspace, as_json=as_json)
