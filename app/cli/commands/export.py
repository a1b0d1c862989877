"""`export`: writing a run's findings."""

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.exports.escape import plain


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@click.option(
    "--out", required=True, metavar="FILE", help="A .jsonl, .csv, .parquet or .xlsx file."
)
@click.option("--wide", is_flag=True, help="A row for each document, not for each finding.")
@options.everywhere
def export(name: str | None, out: str, wide: bool, workspace: str | None, as_json: bool) -> None:
    """Write a run's findings to a file."""
    from sourcemark.exports.findings.files import check_destination, export_run
    from sourcemark.ledger.store import runs
    from sourcemark.pipeline.workspace import open_ledger

    destination = check_destination(out)
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        run = runs.find(db, name)
        export_run(db, run, destination, wide=wide)
    if as_json:
        entries = {"run": run.name, "revision": run.revision, "status": run.status}
        terminal.show_json(entries | {"out": plain(out, lines=True)})
    else:
        terminal.say(f"Run {run.name}, revision {run.revision} ({run.status}), is in {out}.")
