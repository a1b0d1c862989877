"""`bind`: changing a workspace's ledger on purpose."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal


@click.command()
@options.everywhere
def bind(workspace: str | None, as_json: bool) -> None:
    """Make the ledger that is configured now this workspace's own.

    That is the database at SOURCEMARK_DATABASE_URL, or else ledger.sqlite. Nothing is copied:
    what it lacks is paid for again, and `forget` deletes any original that it does not name.
    """
    from sourcemark.ledger.database import Ledger
    from sourcemark.pipeline.settings import workspace_folder

    with Ledger(workspace_folder(workspace), anew=True) as ledger:
        place = str(ledger.identity)
    if as_json:
        terminal.show_json({"ledger": place})
    else:
        terminal.say(f"The workspace now keeps its ledger in {place}.")
