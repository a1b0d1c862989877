"""`hold`: keeping a case from being erased."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain


@click.command()
@click.argument("case", required=False, type=options.name)
@click.option("--release", is_flag=True, help="Lift the case's hold.")
@click.option("--reason", help="Why, for the record.")
@options.everywhere
def hold(
    case: str | None, release: bool, reason: str | None, workspace: str | None, as_json: bool
) -> None:
    """Keep a case from being erased, by `forget` or by retention. With no case, list the holds."""
    from sourcemark.pipeline.operations.custody import hold
    from sourcemark.pipeline.workspace import open_ledger

    if case is None and (release or reason):
        raise click.UsageError("name the CASE")
    with open_ledger(workspace) as ledger:
        if case is not None:
            (hold.release if release else hold.hold)(ledger, case, plain(reason) or None)
        holds = hold.holds(ledger)
    if as_json:
        terminal.show_json({"holds": holds})
    elif case is not None:
        say(f'"{plain(case)}" is {"no longer held" if release else "held, and cannot be erased"}.')
    elif holds:
        rows = [(each["case"], each["at"][:10], each["by"], each["reason"]) for each in holds]
        terminal.show_table(("Case", "Held since", "By", "Reason"), rows)
    else:
        say("No case is held.")
