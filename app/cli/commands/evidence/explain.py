"""`explain`: where one result came from."""

import sys
from functools import partial

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal


@click.command()
@click.argument("name", metavar="ID")
@click.option("--run", metavar="RUN", help="The run to look in. [default: the last that has it]")
@click.option("--full", is_flag=True, help="Also show each prompt and reply, whole.")
@options.everywhere
def explain(name: str, run: str | None, full: bool, workspace: str | None, as_json: bool) -> None:
    """Show where a result came from, and check each step.

    ID is a finding's id, a source_id or a custom_id.
    """
    from sourcemark.cli.render.explain import show
    from sourcemark.pipeline.operations.evidence.explain import explain_id

    story = explain_id(name, run, workspace)
    terminal.show(story, partial(show, full=full), as_json)
    sys.exit(0 if story["verified"] else 1)
