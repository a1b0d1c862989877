"""`explain`, `diff`, `audit` and `verify`: showing where results came from, and checking them."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted

_MOST_SHOWN = 40
_CHECKED = {
    "seal": "sealed records",
    "file": "files",
    "original": "originals",
    "reread": "texts read again",
    "prompt": "prompts",
    "quote": "quotes",
    "picture": "pictures",
    "value": "values",
    "citation": "citations",
}
_SIGNATURE = {
    "verified": "The signature is that key's.",
    "unchecked": "The signature was not checked against a known key; give --key KEY.pub.",
    "none": "There is no signature, so it was not checked against a known key.",
}


@click.command()
@click.argument("name", metavar="ID")
@click.option("--run", metavar="RUN", help="The run to look in. [default: the last that has it]")
@click.option("--full", is_flag=True, help="Also show each prompt and reply, whole.")
@options.everywhere
def explain(name: str, run: str | None, full: bool, workspace: str | None, as_json: bool) -> None:
    """Tell the story of a finding's id, a source_id or a custom_id, and check each link in it."""
    from sourcemark.audit.explain import explain
    from sourcemark.cli.render.explain import show
    from sourcemark.pipeline.workspace import open_ledger

    with open_ledger(workspace) as ledger, ledger.reading() as db:
        story = explain(ledger, db, name, run)
    terminal.show(story, partial(show, full=full), as_json)
    sys.exit(0 if story["verified"] else 1)


@click.command()
@click.argument("before", required=False, metavar="[RUN")
@click.argument("after", required=False, metavar="[RUN]]")
@options.everywhere
def diff(before: str | None, after: str | None, workspace: str | None, as_json: bool) -> None:
    """Show the values and verdicts that changed from one run to another, and why.

    The second run is the latest unless it is named, and the first is the one before it.
    """
    from sourcemark.audit.diff import changes
    from sourcemark.cli.render import reports
    from sourcemark.ledger.store import runs
    from sourcemark.pipeline.workspace import open_ledger

    with open_ledger(workspace) as ledger, ledger.reading() as db:
        later = runs.find(db, after)
        earlier = runs.find(db, before) if before else runs.before(db, later)
        show = reports.stream_changes if as_json else reports.show_changes
        show(earlier, later, changes(db, earlier, later))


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


@click.command()
@click.argument("folder", required=False, metavar="[DIR]")
@click.option("--head", metavar="HASH", help="A head printed earlier, which the chain must have.")
@click.option("--key", metavar="KEY.pub", help="The Ed25519 public key that must have signed it.")
@click.option(
    "--no-reread", is_flag=True, help="Do not read the originals again, which is slow for scans."
)
@options.workers
@options.everywhere
def verify(folder: str | None, no_reread: bool, as_json: bool, **given: Any) -> None:
    """Check a bundle, or else the workspace: hashes, signatures, texts, quotes and values."""
    from sourcemark.pipeline.operations.evidence.verify import verify_evidence

    result = verify_evidence(folder, reread=not no_reread, **given)
    terminal.show(result, _show_verification, as_json)
    sys.exit(0 if result["verified"] else 1)


def _show_verification(result: dict[str, Any]) -> None:
    faults = len(result["faults"]) + result["unlisted"]["faults"]
    if faults:
        say(f"NOT VERIFIED: {counted(faults, 'fault')}", "bold red")
        _list(result, "faults")
    else:
        say("Verified: no sign that anything was changed, added or removed.", "bold green")
    counts = [
        f"{result['checked'][key]:,} {words}"
        for key, words in _CHECKED.items()
        if key in result["checked"]
    ]
    say(f"Found to hold: {', '.join(counts) or 'nothing'}.")
    for why, count in result["not_reread"].items():
        texts = counted(count, "text")
        say(f"{texts} could not be checked against the original: {plain(why)}.", "yellow")
    if not faults:
        say(_SIGNATURE[result["signature"]])
    if result["notes"]:
        say("Not tampering, but worth knowing:", "yellow")
        _list(result, "notes")
    if (kept := result["kept_head_at"]) is not None:
        later = result["events"] - kept
        rest = f", but not for the {counted(later, 'event')} after it" if later else ""
        say(f"The head that you gave is event {kept:,}. It vouches for all up to there{rest}.")
    if result["head"] and not faults:
        say(f"Head, at event {result['events']:,}: {result['head']}")
        say("Keep it elsewhere. `verify --head HASH` then shows any rewriting of the past.", "dim")


def _list(result: dict[str, Any], heap: str) -> None:
    for link in result[heap][:_MOST_SHOWN]:
        say(f"  {plain(link['place'])}: {plain(link['detail'])}")
    if more := len(result[heap][_MOST_SHOWN:]) + result["unlisted"][heap]:
        say(f"  … and {more:,} more; --json lists the first thousand", "dim")
