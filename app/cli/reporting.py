"""The commands that report on a case or a run, and compare two runs."""

import sys
from typing import Any

import click

from sourcemark.cli import options, terminal


@click.command()
@click.argument("case", required=False)
@click.option("--run", "name", metavar="RUN", help="[default: the latest that has the case]")
@click.option("--out", metavar="FILE", help="Write a .md, .html or .json file.")
@click.option(
    "--engine",
    type=click.Choice(["rules", "batch", "direct"], case_sensitive=False),
    help="What writes a case's claims; rules sends nothing. [default: direct if a model ran]",
)
@click.option("--model", help="The model that writes them. [default: the run's]")
@click.option(
    "--strict", is_flag=True, help="Exit 1 unless each check passes or a person accepts it."
)
@options.everywhere
def report(
    case: str | None,
    name: str | None,
    out: str | None,
    engine: str | None,
    model: str | None,
    strict: bool,
    workspace: str | None,
    as_json: bool,
) -> None:
    """Show a case's claims, conflicts, gaps, checks and verdict.

    With no CASE, list the whole run's conflicts, unpassed checks and verdicts. Output that is not
    a terminal is Markdown.
    """
    from sourcemark.cli import _progress, _reports
    from sourcemark.pipeline import reporting, running
    from sourcemark.provenance import outline, rendering

    if case is None and (engine or model):
        raise click.UsageError("--engine and --model are for a CASE's claims; name one")
    destination = rendering.check_destination(out) if out else None
    with _progress.Shown() as shown, running.existing_bench(workspace, shown) as bench:
        if case is None:
            made = reporting.run_report(bench, name)
        else:
            made = reporting.case_report(bench, case, name, engine=engine, model=model)
    sections = outline.of_run(made) if case is None else outline.of_case(made)
    if destination:
        rendering.write(made, sections, destination)
    if as_json:
        terminal.show_json(made)
    elif destination:
        terminal.say(f"The report is in {out}.")
    else:
        _reports.show(sections)
    sys.exit(1 if strict and not _passes(made) else 0)


def _passes(made: dict[str, Any]) -> bool:
    ended = made["status"] in ("complete", "partial")
    unpassed = (check["decision"] for check in made["checks"] if check["outcome"] != "pass")
    return ended and all(decision and decision["action"] == "accept" for decision in unpassed)


@click.command()
@click.argument("before", required=False, metavar="[RUN")
@click.argument("after", required=False, metavar="[RUN]]")
@options.everywhere
def diff(before: str | None, after: str | None, workspace: str | None, as_json: bool) -> None:
    """Show the values and verdicts that changed from one run to another, and why.

    The second run is the latest unless it is named, and the first is the one before it.
    """
    from sourcemark.cli import _reports
    from sourcemark.ledger import runs
    from sourcemark.pipeline.workspace import open_ledger
    from sourcemark.provenance.diff import changes

    with open_ledger(workspace) as ledger, ledger.reading() as db:
        later = runs.find(db, after)
        earlier = runs.find(db, before) if before else runs.before(db, later)
        show = _reports.stream_changes if as_json else _reports.show_changes
        show(earlier, later, changes(db, earlier, later))
