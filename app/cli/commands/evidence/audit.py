"""`audit`: writing the auditor's bundle."""

from pathlib import Path
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted


@click.command()
@click.argument("run", required=False, metavar="[RUN]")
@click.option("--out", required=True, metavar="DIR", help="A new or empty folder.")
@click.option(
    "--case", metavar="CASE", type=options.name, help="Only this case, with nothing of any other."
)
@click.option("--sign", metavar="KEY.pem", help="Sign the bundle with this Ed25519 private key.")
@click.option(
    "--head",
    "heads",
    metavar="HASH",
    multiple=True,
    help="An earlier head that the auditor holds, to check a case's bundle against. Repeatable.",
)
@options.everywhere
def audit(out: str, case: str | None, sign: str | None, as_json: bool, **given: Any) -> None:
    """Write a run's or a case's evidence as plain files, for an auditor."""
    from sourcemark.audit.bundle.chain_excerpt import Tampered
    from sourcemark.pipeline.operations.evidence.audit import make_bundle

    try:
        made = make_bundle(out, case=case, sign=sign, **given)
    except Tampered as error:
        terminal.fail(f"no bundle was written. {error}; `sourcemark verify` says more")
    if as_json:
        terminal.show_json(made | {"out": plain(out, lines=True)})
        return
    of = "" if case is None else f", case {plain(case)}"
    say(f"Run {made['run']}, revision {made['revision']} ({made['status']}){of}, is in {out}.")
    say(f"  {counted(made['documents'], 'document')} in {made['files']:,} files")
    say(f"  Report  {Path(out, 'report.html')}")
    say(f"  Head    {made['head']}")
    what = "your public key" if sign else "that head"
    option = ("--key", "KEY.pub") if sign else ("--head", made["head"])
    say(f"Give the auditor {what} by another route than the bundle. To check it:")
    say(f"  {terminal.command('verify', out, *option, workspace=None)}")
