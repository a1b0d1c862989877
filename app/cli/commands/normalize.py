"""`normalize`: every date, amount and quantity in some files, with no spec."""

import sys
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render.terminal import say, show_json
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    help="A .jsonl, .csv, .parquet or .xlsx file, on disk or at a URL.",
)
@options.locale
@options.case_pattern
@options.workers
@options.everywhere
def normalize(as_json: bool, **given: Any) -> None:
    """Write every date, amount and quantity in the files, each with its place."""
    from sourcemark.cli.render.progress import TerminalObserver
    from sourcemark.pipeline.operations.normalize import normalize

    with TerminalObserver() as shown:
        done = normalize(observer=shown, **given)
    if as_json:
        show_json(done | {"out": plain(done["out"], lines=True)})
    else:
        found = f"{counted(done['mentions'], 'mention')} from {counted(done['files'], 'file')}"
        say(f"Wrote {found} to {plain(done['out'])}.")
        for each in done["missing"]:
            say(f"Not read whole: {plain(each['source'])}: {plain(each['reason'])}", "yellow")
    sys.exit(3 if done["missing"] else 0)
