"""The commands that let someone check results without trusting them."""

import sys
from pathlib import Path
from typing import Any

import click

from sourcemark.cli import options, terminal
from sourcemark.cli.terminal import say
from sourcemark.provenance.wording import counted, plain

_MOST_SHOWN = 40
_CHECKED = {
    "seal": "sealed records",
    "file": "files",
    "original": "originals",
    "prompt": "prompts",
    "quote": "quotes",
    "value": "values",
    "citation": "citations",
}


@click.command()
@click.argument("name", metavar="ID")
@click.option("--run", metavar="RUN", help="The run to look in. [default: the last that has it]")
@click.option("--full", is_flag=True, help="Also show each prompt and reply, whole.")
@options.everywhere
def explain(name: str, run: str | None, full: bool, workspace: str | None, as_json: bool) -> None:
    """Tell the story of a finding's id, a source_id or a custom_id, and check each link in it."""
    from sourcemark.cli import _story
    from sourcemark.pipeline.workspace import open_ledger
    from sourcemark.provenance.explain import explain

    with open_ledger(workspace) as ledger, ledger.reading() as db:
        story = explain(ledger, db, name, run)
    if as_json:
        terminal.show_json(story)
    else:
        _story.show(story, full=full)
    sys.exit(0 if story["verified"] else 1)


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
    from sourcemark.pipeline.forgetting import user
    from sourcemark.pipeline.workspace import open_ledger
    from sourcemark.provenance.bundling import Tampered, write_bundle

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


@click.command()
@click.argument("folder", required=False, metavar="[DIR]")
@click.option("--head", metavar="HASH", help="A head printed earlier, which the chain must have.")
@options.workers
@options.everywhere
def verify(
    folder: str | None, head: str | None, workers: int | None, workspace: str | None, as_json: bool
) -> None:
    """Check a bundle, or else the workspace: hashes, the chain, quotes, values and citations."""
    from sourcemark.pipeline.bench import usable_cores
    from sourcemark.pipeline.settings import RunSettings, checked
    from sourcemark.pipeline.workspace import open_ledger
    from sourcemark.provenance.bundle_check import verify_bundle
    from sourcemark.provenance.verify import verify_workspace

    count = checked(RunSettings, {"workers": workers}).workers or usable_cores()
    if folder is None:
        with open_ledger(workspace) as ledger:
            result = verify_workspace(ledger, head=head, workers=count)
    else:
        result = verify_bundle(Path(folder).expanduser(), head=head, workers=count)
    if as_json:
        terminal.show_json(result)
    else:
        _show(result)
    sys.exit(0 if result["verified"] else 1)


def _show(result: dict[str, Any]) -> None:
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
