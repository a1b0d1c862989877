"""`diff`: what changed between two runs."""

import click

from sourcemark.cli import options


@click.command()
@click.argument("before", required=False, metavar="[RUN")
@click.argument("after", required=False, metavar="[RUN]]")
@options.everywhere
def diff(before: str | None, after: str | None, workspace: str | None, as_json: bool) -> None:
    """Show the values and verdicts that changed from one run to another, and why.

    The second run is the latest unless it is named, and the first is the one before it.
    """
    from sourcemark.cli.render import reports
    from sourcemark.pipeline.operations.evidence.diff import compare_runs

    with compare_runs(before, after, workspace) as (earlier, later, changes, specs):
        if as_json:
            reports.stream_changes(earlier, later, changes)
        else:
            reports.show_changes(earlier, later, changes, specs)
