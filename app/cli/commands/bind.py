"""`bind`: changing a workspace's ledger."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say


@click.command()
@options.everywhere
def bind(workspace: str | None, as_json: bool) -> None:
    """Make the ledger that is configured now this workspace's own.

    That is the database at SOURCEMARK_DATABASE_URL, or else ledger.sqlite. Nothing is copied:
    what it lacks is paid for again, and `forget` deletes any original that it does not name.
    """
    from sourcemark.pipeline.operations.bind import bind

    place = bind(workspace)
    if as_json:
        terminal.show_json({"ledger": place})
    else:
        say(f"The workspace now keeps its ledger in {place}.")
