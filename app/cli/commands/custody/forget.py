"""`forget`: erasing a case."""

from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted, few

_MOST_SHOWN = 10


@click.command()
@click.argument("case", required=False, type=options.name)
@click.option("--expired", is_flag=True, help="Erase every case past `storage.retention_days`.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@options.everywhere
def forget(
    case: str | None, expired: bool, yes: bool, workspace: str | None, as_json: bool
) -> None:
    """Erase all that the workspace holds about a case, for good. Later runs leave it out."""
    from sourcemark.ledger.store.custody import retention
    from sourcemark.pipeline.operations.custody import forget
    from sourcemark.pipeline.settings import load_settings, workspace_folder
    from sourcemark.pipeline.workspace import open_ledger

    if (case is None) != expired:
        raise click.UsageError("give either a CASE or --expired")
    folder = workspace_folder(workspace)
    with open_ledger(folder) as ledger:
        try:
            if case is None:
                settings = load_settings(folder)
                with ledger.reading() as db:
                    due = forget.expired(db, settings)
                if due and not yes:
                    _ask(f"Erase {counted(len(due), 'expired case')} ({_some(due)}) for good?")
                done = forget.forget_expired(ledger, settings, due, _waiting)
            else:
                with ledger.reading() as db:
                    names = forget.erasable(db, case)
                    documents = counted(retention.count_documents(db, names), "document")
                if names and not yes:
                    also = f" (also named {_some(names[1:])})" if names[1:] else ""
                    _ask(f'Erase "{plain(case)}"{also} and its {documents} for good?')
                done = forget.forget(ledger, case, _waiting)
        except forget.Held as error:
            terminal.fail(str(error))
    if as_json:
        terminal.show_json(done)
    elif done["erased"]:
        _show_erasure(done, case, workspace)
    else:
        say("No case has expired." if case is None else f'"{plain(case)}" is already erased.')


def _ask(question: str) -> None:
    try:
        agreed = click.confirm(question, err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        terminal.fail("nothing was erased; answer y, or give --yes")


def _waiting() -> None:
    click.echo("Waiting: another process is reading files, exporting or verifying", err=True)


def _some(names: list[str]) -> str:
    return plain(few(names, ", ", most=_MOST_SHOWN))


def _show_erasure(done: dict[str, Any], case: str | None, workspace: str | None) -> None:
    say(f"Erased {_some(done['erased'])}: {counted(done['documents'], 'document')}.", "bold")
    if done["shared"]:
        say(f"  Other cases hold the same content as {done['shared']:,} of those, and keep it:")
        say(f"    {_some(done['shared_with'])}")
    if done["in_flight"]:
        say(f"  Replies to {counted(done['in_flight'], 'request')} in flight will be discarded.")
    if done["models"]:
        say(f"  Models that had learned from it are erased too: {_some(done['models'])}")
        say("    Run `sourcemark learn` again before the learned engine's next run.")
    for what, names in done["exports"].items():
        if names:
            say(f"  Exports {what}: {_some(names)}")
    beyond = done["beyond_reach"]
    say("Sourcemark cannot reach:")
    if beyond["files"]:
        say("  Your own files:")
        for location in beyond["files"][:_MOST_SHOWN]:
            say(f"    {plain(location)}")
        if more := len(beyond["files"][_MOST_SHOWN:]):
            say(f"    … and {more:,} more")
    if beyond["exports"]:
        say(f"  What runs wrote with --out: {_some(beyond['exports'])}")
    if beyond["batches"]:
        say(f"  Copies at Anthropic, in {_some(beyond['batches'])}")
    if beyond["direct_calls"]:
        say(f"  Copies at Anthropic, from {counted(beyond['direct_calls'], 'direct call')}")
    if beyond["bundles"]:
        say(f"  {counted(beyond['bundles'], 'audit bundle')} written earlier")
    for place in beyond["other"]:
        say(f"  {place[0].upper()}{place[1:]}")
    if case is not None:
        undo = terminal.command("admit", case, workspace=workspace)
        say(f"Runs now leave its files out. To let them in again: {undo}")
