"""`audit`: writing the auditor's bundle."""

from pathlib import Path

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@click.option("--out", required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--case", metavar="CASE", type=options.name, help="Only this case, with nothing of any other."
)
@options.everywhere
def audit(
    name: str | None, out: str, case: str | None, workspace: str | None, as_json: bool
) -> None:
    """Write a run's or a case's evidence as plain files, for an auditor."""
    from sourcemark.audit.bundle.write import Tampered, write_bundle
    from sourcemark.pipeline.operations.forget import user
    from sourcemark.pipeline.workspace import open_ledger

    with open_ledger(workspace) as ledger:
        try:
            made = write_bundle(ledger, Path(out).expanduser(), run=name, case=case, by=user())
        except Tampered as error:
            terminal.fail(f"no bundle was written. {error}; `sourcemark verify` says more")
    if as_json:
        terminal.show_json(made | {"out": plain(out, lines=True)})
        return
    of = "" if case is None else f", case {plain(case)}"
    say(f"Run {made['run']}, revision {made['revision']} ({made['status']}){of}, is in {out}.")
    say(f"  {counted(made['documents'], 'document')} in {made['files']:,} files")
    say(f"  Head  {made['head']}")
    say("Give the auditor that head by another route than the bundle. To check it:")
    say(f"  {terminal.command('verify', out, '--head', made['head'], workspace=None)}")
