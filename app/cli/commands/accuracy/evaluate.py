"""`eval`: scoring an engine against a truth file."""

import sys
from itertools import starmap
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.scores import ESTABLISHED, established
from sourcemark.cli.render.terminal import say
from sourcemark.domain.values import canonical
from sourcemark.exports.escape import plain
from sourcemark.exports.text import counted

_MOST_MISSES = 50
_LONGEST_CELL = 70


@click.command("eval")
@click.argument("truth", metavar="TRUTH.jsonl")
@options.extraction
@click.option(
    "--min",
    "minimums",
    multiple=True,
    metavar="[FIELD=]SHARE",
    help="Exit 1 if a field's share of right answers is below this, such as 0.95. Repeatable.",
)
@options.everywhere
def evaluate(truth: str, as_json: bool, **given: Any) -> None:
    """Score an engine against labelled documents: right, wrong and abstained for each field.

    Each line of TRUTH.jsonl is like {"file": "a.pdf", "locale": "fr_FR", "fields": {"total":
    "12.50"}}. Readings and answers that the workspace already holds are used again.
    """
    from sourcemark.cli.render import progress
    from sourcemark.pipeline.operations.accuracy.evaluate import evaluate

    with progress.TerminalObserver() as shown:
        result = evaluate(truth, observer=shown, **given).to_json()
    terminal.show(result, _show_scores, as_json)
    sys.exit(_exit_status(result))


def _exit_status(result: dict[str, Any]) -> int:
    if not result["fields"] or result["passed"] is False:
        return 1
    return 3 if result["passed"] is None and _unanswered(result) else 0


def _unanswered(result: dict[str, Any]) -> int:
    """How many misses say nothing of the engine, since it never saw or never answered the text."""
    return sum(miss["status"] in ("unreadable", "failed") for miss in result["misses"])


def _show_scores(result: dict[str, Any]) -> None:
    if not result["fields"]:
        say(f"Nothing was scored, as the run is {result['status']}: {result['reason']}", "bold red")
        say("Mend that, then run the same command again; nothing is lost.")
        return
    _show_misses(result["misses"])
    count, engine = result["documents"]["total"], result["model"] or result["engine"]
    say(f"{engine} on {counted(count, 'document')}, run {result['run']}", "bold")
    headings = ("Field", "Right", "Wrong", "Abstained", "Right (95% interval)", ESTABLISHED)
    scores = [*result["fields"].items(), ("all fields", result["overall"])]
    terminal.show_table(headings, starmap(_score_row, scores))
    say()
    say(f"Cost: {_cost(result)}")
    if unanswered := _unanswered(result):
        say(f"Abstentions from unreadable or failed documents: {unanswered:,}", "yellow")
    for name in result["below_min"]:
        share, least = result["fields"][name]["accuracy"]["share"], result["min"][name]
        say(f"{name} is {share:.1%} right, below the minimum of {least:.1%}", "bold red")
    if result["passed"]:
        say("Every minimum is met.", "bold green")


def _score_row(name: str, scored: dict[str, Any]) -> tuple[object, ...]:
    low, high = scored["accuracy"]["interval"]
    return (
        name,
        *(f"{scored[outcome]:,}" for outcome in ("right", "wrong", "abstained")),
        f"{scored['accuracy']['share']:.1%} ({low:.0%} to {high:.0%})",
        established(scored),
    )


def _cost(result: dict[str, Any]) -> str:
    spent, requests = terminal.usd(result["cost"]["usd"]), result["requests"]
    if result["model"] is None:
        return "nothing"
    return f"{spent} for {requests['sent']:,} sent; {requests['reused']:,} already paid for"


def _show_misses(misses: list[dict[str, Any]]) -> None:
    if not misses:
        return
    worst = sorted(misses, key=lambda miss: miss["outcome"] != "wrong")[:_MOST_MISSES]
    rows = [
        (
            miss["file"],
            miss["field"],
            _short(_words(miss["expected"]) or "not stated"),
            _short(_words(miss["value"]) or _words(miss["candidates"], " or ")),
            (miss["confidence"] or miss["status"]).replace("_", " "),
            _short(miss["quote"] or miss["reason"]),
        )
        for miss in worst
    ]
    headings = ("Miss", "Field", "Expected", "Given", "Standing", "Quote")
    terminal.show_table(headings, rows, whole=["Standing"])
    terminal.say_unlisted(len(misses), len(rows))
    say()


def _words(value: Any, joint: str = "; ") -> str:
    listed = value if isinstance(value, list) else [value]
    return joint.join(canonical(each) for each in listed if each is not None)


def _short(text: str | None) -> str:
    line = plain(text)
    return line if len(line) <= _LONGEST_CELL else f"{line[: _LONGEST_CELL - 1]}…"
