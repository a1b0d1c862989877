"""The operator's commands: set a workspace up, check it, and serve it."""

import os
import stat
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sourcemark.cli import options, terminal

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


@click.command()
@options.everywhere
def init(workspace: str | None, as_json: bool) -> None:
    """Write a commented sourcemark.toml and a starter spec. No file is overwritten."""
    from sourcemark.ingest.discovery import printable
    from sourcemark.pipeline.settings import workspace_folder
    from sourcemark.pipeline.starting import INBOX, SPEC, start

    folder = workspace_folder(workspace)
    files = {printable(str(path)): new for path, new in start(folder).items()}
    if as_json:
        terminal.show_json(
            {
                "workspace": printable(str(folder.absolute())),
                "written": [path for path, new in files.items() if new],
                "kept": [path for path, new in files.items() if not new],
            }
        )
        return
    for path, new in files.items():
        terminal.say(f"Wrote {path}" if new else f"Kept {path}, which was already there")
    terminal.say(f"\nPut each client's documents in a folder under {INBOX}/, and edit the spec.")
    for purpose, words in {
        "Try it": ("run", INBOX, "--spec", str(folder / SPEC)),
        "Check the set-up": ("doctor",),
        "Run it every night": ("serve",),
    }.items():
        terminal.say(f"{purpose}: {terminal.command(*words, workspace=workspace)}")


@click.command()
@options.everywhere
def doctor(workspace: str | None, as_json: bool) -> None:
    """Check the settings, database, key, OCR and disk, and say how to mend each.

    A key is tried by listing one batch, which is free. Exit status 1 means that a check failed.
    """
    from sourcemark.flows.checkup import services
    from sourcemark.pipeline.checkup import examine
    from sourcemark.pipeline.settings import workspace_folder

    folder = workspace_folder(workspace)
    checks = examine(folder, lambda settings: services(folder, settings))
    healthy = all(check.status != "failed" for check in checks)
    if as_json:
        terminal.show_json({"ok": healthy, "checks": [asdict(check) for check in checks]})
    else:
        for check in checks:
            terminal.say(f"{check.status:8}{check.name:10}{check.detail}", _STYLES[check.status])
            if check.remedy:
                terminal.say(f"{'':18}{check.remedy}")
    sys.exit(0 if healthy else 1)


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="For its own server, on 127.0.0.1; 0 takes a free one. [default: 4200]",
)
@options.everywhere
def serve(port: int | None, workspace: str | None, as_json: bool) -> None:
    """Serve the nightly, manual, rerun and investigate deployments in Prefect.

    It starts a Prefect server on loopback, with a password that it keeps in the workspace, or
    uses the one at PREFECT_API_URL. Relative paths in [nightly] and in the UI's forms start from
    the folder where this is run.
    """
    from sourcemark.cli._progress import Shown
    from sourcemark.flows import serving
    from sourcemark.pipeline.settings import FILE, workspace_folder

    def show(served: dict[str, Any]) -> None:
        terminal.say(f"Prefect's UI is at {served['ui']}", "bold")
        if served["password"]:
            shown = "" if _is_logged() else f"{served['password']}, kept "
            terminal.say(f"Its password is {shown}in {served['password_file']}")
        terminal.say(f"Serving {', '.join(served['deployments'])}; paths start from {Path.cwd()}")
        if served["next_night"]:
            terminal.say(f"The next night is at {served['next_night']}.")
        else:
            terminal.say(f"No night is scheduled: it is paused, or {FILE} has no [nightly] paths.")
        if served["catching_up"]:
            terminal.say("A night was missed or did not end, so one runs now.")
        terminal.say("Ctrl-C stops everything, and the next start carries on.")

    click.echo("Starting; a new Prefect server takes about half a minute.", err=True)
    ready = terminal.show_json if as_json else show
    serving.serve(workspace_folder(workspace), port, Shown(), ready)


def _is_logged() -> bool:
    """Whether standard output is a file, or the socket of a service manager's journal."""
    mode = os.fstat(1).st_mode
    return stat.S_ISREG(mode) or stat.S_ISSOCK(mode)
