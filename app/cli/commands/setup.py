"""`init`, `doctor` and `bind`: making a workspace, and checking that it is fit for a night."""

import sys
from dataclasses import asdict

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


@click.command()
@options.everywhere
def init(workspace: str | None, as_json: bool) -> None:
    """Write a commented sourcemark.toml and a starter spec. No file is overwritten."""
    from sourcemark.domain.documents import printable
    from sourcemark.pipeline.operations.setup.init import INBOX, SPEC, start
    from sourcemark.pipeline.settings import workspace_folder

    folder = workspace_folder(workspace)
    files = {printable(str(path)): new for path, new in start(folder).items()}
    if as_json:
        written = [path for path, new in files.items() if new]
        kept, place = [path for path in files if path not in written], str(folder.absolute())
        terminal.show_json({"workspace": printable(place), "written": written, "kept": kept})
        return
    for path, new in files.items():
        say(f"Wrote {path}" if new else f"Kept {path}, which was already there")
    say(f"\nPut each client's documents in a folder under {INBOX}/, and edit the spec.")
    for purpose, words in {
        "Try it": ("run", INBOX, "--spec", str(folder / SPEC)),
        "Check the set-up": ("doctor",),
        "Run it every night": ("serve",),
    }.items():
        say(f"{purpose}: {terminal.command(*words, workspace=workspace)}")


@click.command()
@click.option("--live", is_flag=True, help="Also send the sample to the model, for a few cents.")
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=900,
    metavar="SECONDS",
    help="How long --live waits for its batch before canceling it (900).",
)
@options.everywhere
def doctor(workspace: str | None, as_json: bool, live: bool, wait: float) -> None:
    """Check the settings, database, key, OCR and disk, and say how to mend each.

    A key is tried by listing one batch, which is free. Exit status 1 means that a check failed.
    """
    from sourcemark.domain.documents import printable
    from sourcemark.flows.doctor import services
    from sourcemark.pipeline.operations.setup.doctor import examine
    from sourcemark.pipeline.settings import load_settings, workspace_folder

    folder = workspace_folder(workspace)
    checks = examine(folder, lambda settings: services(folder, settings))
    if live and checks[0].status == "ok":  # nothing is sent under settings that did not load
        from sourcemark.cli.render.progress import TerminalObserver
        from sourcemark.pipeline.operations.setup.live import live_checks

        with TerminalObserver() as shown:
            checks += live_checks(load_settings(folder), wait, shown)
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        listed = [{k: text and printable(text) for k, text in asdict(c).items()} for c in checks]
        terminal.show_json({"ok": healthy, "checks": listed})
    else:
        for check in checks:
            say(f"{check.status:8}{check.name:10}{check.detail}", _STYLES[check.status])
            if check.remedy:
                say(f"{'':18}{check.remedy}")
    sys.exit(0 if healthy else 1)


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
        say(f"The workspace now keeps its ledger in {place}.")
