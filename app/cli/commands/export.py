"""`export`: writing a run's findings."""

from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.domain.urls import public
from sourcemark.exports.escape import plain


@click.command()
@click.argument("name", required=False, metavar="[RUN]")
@click.option(
    "--out",
    required=True,
    metavar="FILE",
    help="A .jsonl, .csv, .parquet or .xlsx file, on disk or at a URL; or a database's URL.",
)
@click.option("--since", metavar="RUN", help="Only the documents that changed after that run.")
@click.option("--wide", is_flag=True, help="A row for each document, not for each finding.")
@click.option(
    "--sheet", metavar="NAME", help="Only that kind's or that table's rows of the wide export."
)
@click.option("--documents", is_flag=True, help="List the documents, each with its kind.")
@options.everywhere
def export(name: str | None, out: str, as_json: bool, **given: Any) -> None:
    """Write a run's findings to a file or a database."""
    from sourcemark.pipeline.operations.export import export

    run = export(name, out, **given)
    out = public(out)
    if as_json:
        entries = {"run": run.name, "revision": run.revision, "status": run.status}
        terminal.show_json(entries | {"out": plain(out, lines=True)})
    else:
        terminal.say(f"Run {run.name}, revision {run.revision} ({run.status}), is in {out}.")
