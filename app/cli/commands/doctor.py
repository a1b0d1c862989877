"""`doctor`: whether a workspace is fit for a night."""

import sys
from dataclasses import asdict

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal

_STYLES = {"ok": "green", "warning": "yellow", "failed": "bold red"}


@click.command()
@options.everywhere
def doctor(workspace: str | None, as_json: bool) -> None:
    """Check the settings, database, key, OCR and disk, and say how to mend each.

    A key is tried by listing one batch, which is free. Exit status 1 means that a check failed.
    """
    from sourcemark.flows.doctor import services
    from sourcemark.pipeline.operations.doctor import examine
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
