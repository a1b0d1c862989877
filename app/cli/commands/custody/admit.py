"""`admit`: letting an erased case in again."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain


@click.command()
@click.argument("case", type=options.name)
@options.everywhere
def admit(case: str, workspace: str | None, as_json: bool) -> None:
    """Let runs read an erased case's files again. Nothing that was erased comes back."""
    from sourcemark.pipeline.operations.custody.admit import admit
    from sourcemark.pipeline.workspace import open_ledger

    with open_ledger(workspace) as ledger:
        admit(ledger, case)
    if as_json:
        terminal.show_json({"admitted": case})
    else:
        say(f'The next run reads the files of "{plain(case)}" again.')
