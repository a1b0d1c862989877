"""The commands that show or export a run."""

import click

from sourcemark.cli import options, terminal
from sourcemark.provenance.wording import plain


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@options.everywhere
def status(name: str | None, workspace: str | None, as_json: bool) -> None:
    """Show a run's summary: the latest's, unless one is named."""
    from sourcemark import _api
    from sourcemark.cli import _results

    _results.finish(_api.status(name, workspace=workspace), workspace, as_json=as_json)


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@click.option(
    "--out", required=True, metavar="FILE", help="A .jsonl, .csv, .parquet or .xlsx file."
)
@click.option("--wide", is_flag=True, help="A row for each document, not for each finding.")
@options.everywhere
def export(name: str | None, out: str, wide: bool, workspace: str | None, as_json: bool) -> None:
    """Write a run's findings to a file."""
    from sourcemark.ledger import runs
    from sourcemark.pipeline.workspace import open_ledger
    from sourcemark.provenance.export import check_destination, export_run

    destination = check_destination(out)
    with open_ledger(workspace) as ledger, ledger.reading() as db:
        run = runs.find(db, name)
        export_run(db, run, destination, wide=wide)
    if as_json:
        entries = {"run": run.name, "revision": run.revision, "status": run.status}
        terminal.show_json(entries | {"out": plain(out, lines=True)})
    else:
        terminal.say(f"Run {run.name}, revision {run.revision} ({run.status}), is in {out}.")
