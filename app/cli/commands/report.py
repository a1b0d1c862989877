"""`report`: a case's claims, conflicts and gaps."""

import sys
from typing import TYPE_CHECKING, Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.pipeline.engines import ENGINES

if TYPE_CHECKING:
    from sourcemark.domain.reports import CaseReport, RunReport


@click.command()
@click.argument("case", required=False, type=options.name)
@click.option("--run", "name", metavar="RUN", help="[default: the latest that has the case]")
@click.option("--out", metavar="FILE", help="Write a .md, .html or .json file.")
@click.option(
    "--engine",
    type=click.Choice(list(ENGINES), case_sensitive=False),
    help="What writes a case's claims; rules sends nothing. [default: direct if a model ran]",
)
@click.option("--model", help="The model that writes them. [default: the run's]")
@click.option(
    "--strict",
    is_flag=True,
    help="Exit 1 if a required document is missing, or a check neither passes nor is accepted.",
)
@options.everywhere
def report(
    case: str | None, name: str | None, out: str | None, strict: bool, as_json: bool, **given: Any
) -> None:
    """Show a case's claims, conflicts, gaps, checks and verdict.

    With no CASE, list the whole run's conflicts, unpassed checks and verdicts. Output that is not
    a terminal is Markdown.
    """
    from sourcemark.cli.render import progress, reports
    from sourcemark.exports.reports import files, outline
    from sourcemark.pipeline.operations import run
    from sourcemark.pipeline.operations.report import case_report, run_report

    workspace = given.pop("workspace")
    if case is None and any(given.values()):
        raise click.UsageError("--engine and --model are for a CASE's claims; name one")
    destination = files.check_destination(out) if out else None
    made: CaseReport | RunReport
    with progress.TerminalObserver() as shown, run.existing_context(workspace, shown) as context:
        if case is None:
            made = run_report(context, name, gaps=strict)
            sections = outline.of_run(made)
        else:
            made = case_report(context, case, name, **given)
            sections = outline.of_case(made)
    if destination:
        files.write(made, sections, destination)
    if as_json:
        terminal.show_json(made.to_json())
    elif destination:
        terminal.say(f"The report is in {out}.")
    else:
        reports.show(sections)
    sys.exit(1 if strict and not _passes(made) else 0)


def _passes(made: "CaseReport | RunReport") -> bool:
    if any(gap.status == "missing_document" for gap in made.gaps):
        return False
    ended = made.heading.status in ("complete", "partial")
    unpassed = (check.decision for check in made.checks if check.outcome != "pass")
    return ended and all(decision and decision.action == "accept" for decision in unpassed)
