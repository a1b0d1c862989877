"""`serve`: running nights, and other runs, under Prefect."""

import os
import stat
from pathlib import Path
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say


@click.command()
@click.option(
    "--host",
    type=click.Choice(["127.0.0.1", "0.0.0.0"]),
    help="Where its own server listens; 0.0.0.0 is for a container. [default: 127.0.0.1]",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="For its own server; 0 takes a free one. [default: 4200]",
)
@options.everywhere
def serve(host: str | None, port: int | None, workspace: str | None, as_json: bool) -> None:
    """Serve the nightly, manual, rerun and investigate deployments in Prefect.

    It starts a Prefect server on loopback, with a password that it keeps in the workspace, or
    uses the one at PREFECT_API_URL. Relative paths in [nightly] and in the UI's forms start from
    the folder where this is run.
    """
    from sourcemark.cli.render.progress import TerminalObserver
    from sourcemark.flows.server.serve import serve
    from sourcemark.pipeline.settings import FILE, workspace_folder

    def show(served: dict[str, Any]) -> None:
        say(f"Prefect's UI is at {served['ui']}", "bold")
        if served["password"]:
            shown = "" if _is_logged() else f"{served['password']}, kept "
            say(f"Its password is {shown}in {served['password_file']}")
        say(f"Serving {', '.join(served['deployments'])}; paths start from {Path.cwd()}")
        if served["next_night"]:
            say(f"The next night is at {served['next_night']}.")
        else:
            say(f"No night is scheduled: it is paused, or {FILE} has no [nightly] paths.")
        if served["catching_up"]:
            say("A night was missed or did not end, so one runs now.")
        if served["resumed"]:
            say(f"Runs that were cut short, and now carry on: {served['resumed']}.")
        say("Ctrl-C stops everything, and the next start carries on.")

    click.echo("Starting; a new Prefect server takes about half a minute.", err=True)
    ready = terminal.show_json if as_json else show
    serve(workspace_folder(workspace), host, port, TerminalObserver(), ready)


def _is_logged() -> bool:
    """Whether standard output is a file, or the socket of a service manager's journal."""
    mode = os.fstat(1).st_mode
    return stat.S_ISREG(mode) or stat.S_ISSOCK(mode)
