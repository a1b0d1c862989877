"""`verify`: checking a bundle or the workspace."""

import sys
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
