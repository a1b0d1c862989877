"""`doctor`: checking that a workspace is fit for a night."""

import sys
from dataclasses import asdict

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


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
    from sourcemark.pipeline.operations.doctor import examine
    from sourcemark.pipeline.settings import load_settings, workspace_folder

    folder = workspace_folder(workspace)
    checks = examine(folder, lambda settings: services(folder, settings))
    if live and checks[0].status == "ok":  # nothing is sent under settings that did not load
        from sourcemark.cli.render.progress import TerminalObserver
        from sourcemark.pipeline.operations.doctor_live import live_checks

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
