"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from sourcemark.data import built_in_specs
from sourcemark.pipeline.engines import DEFAULT_ENGINE, ENGINES, NO_FALLBACK, sending_engines

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def apply(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def name(given: str) -> str:
    """A case's name as the ledger has it, whatever bytes its folder's name is made of."""
    from sourcemark.domain.documents import printable

    return printable(given)


everywhere = _together(
    click.option(
        "--workspace",
        metavar="DIR",
        help="The folder that holds the ledger. [default: SOURCEMARK_WORKSPACE, or .sourcemark]",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON value."),
)
locale = click.option("--locale", help="How dates and numbers are written, such as fr_FR.")
poll = click.option(
    "--poll",
    type=float,
    metavar="SECONDS",
    help="The longest wait between looks at a batch; it scales retry waits too. [default: 30]",
)
max_cost = click.option("--max-cost", metavar="USD", help="Pause before the run could cost more.")
no_wait = click.option(
    "--no-wait", is_flag=True, help="Send, then stop; the same command collects later."
)
out = click.option(
    "--out",
    metavar="FILE",
    help="Export to a .jsonl, .csv, .parquet or .xlsx file, on disk or at a URL; or to a database.",
)
spec = click.option(
    "--spec",
    required=True,
    metavar="SPEC",
    help=f"A spec's TOML file, or one of: {', '.join(built_in_specs())}.",
)
engine = click.option(
    "--engine",
    type=click.Choice(list(ENGINES), case_sensitive=False),
    help=f"What answers. [default: {DEFAULT_ENGINE}]",
)
fallback = _together(
    click.option(
        "--fallback-engine",
        type=click.Choice([*sending_engines(), NO_FALLBACK], case_sensitive=False),
        help="Takes the fields that rules or learned leaves not established.",
    ),
    click.option(
        "--drift-sample",
        type=float,
        metavar="SHARE",
        help="Send this share of the settled documents too, such as 0.01. [default: 0]",
    ),
)
model = click.option("--model", help="The model for batch and direct. [default: claude-sonnet-5-5]")
workers = click.option("--workers", type=int, metavar="N", help="Processes. [default: one a core]")
case_pattern = click.option(
    "--case-pattern",
    metavar="REGEX",
    help="Finds the case in a document's path: its group `case`, or its first.",
)
extraction = _together(
    spec,
    engine,
    fallback,
    model,
    click.option("--fallback-model", help="Takes what the first model fails or leaves unverified."),
    locale,
    poll,
    click.option("--max-attempts", type=int, metavar="N", help="Tries for a request. [default: 3]"),
    max_cost,
    workers,
)
