"""`explain`: a finding's or an attempt's whole story."""

import sys

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal


@click.command()
@click.argument("name", metavar="ID")
@click.option("--run", metavar="RUN", help="The run to look in. [default: the last that has it]")
@click.option("--full", is_flag=True, help="Also show each prompt and reply, whole.")
@options.everywhere
def explain(name: str, run: str | None, full: bool, workspace: str | None, as_json: bool) -> None:
    """Tell the story of a finding's id, a source_id or a custom_id, and check each link in it."""
    from sourcemark.audit.explain import explain
    from sourcemark.cli.render.explain import show
    from sourcemark.pipeline.workspace import open_ledger

    with open_ledger(workspace) as ledger, ledger.reading() as db:
        story = explain(ledger, db, name, run)
    if as_json:
        terminal.show_json(story)
    else:
        show(story, full=full)
    sys.exit(0 if story["verified"] else 1)
