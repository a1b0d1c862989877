"""`learn`: training the `learned` engine on examples."""

from itertools import starmap
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.scores import ESTABLISHED, established
from sourcemark.cli.render.terminal import say
from sourcemark.domain.values import canonical
from sourcemark.exports.text import counted

_MOST_LABELS = 20


@click.command()
@click.argument("truth", metavar="[TRUTH.jsonl]", required=False)
@options.spec
@click.option(
    "--use",
    type=click.Choice(["unless-worse", "always", "never"], case_sensitive=False),
    default="unless-worse",
    help="Whether the new model replaces the one in use. [default: unless-worse]",
)
@click.option(
    "--from-findings",
    is_flag=True,
    help="Learn from Claude's established findings too. A person's word overrides them.",
)
@options.locale
@options.case_pattern
@options.workers
@options.everywhere
def learn(truth: str | None, as_json: bool, **given: Any) -> None:
    """Train the learned engine for a spec, and test it on examples that it has not seen.

    TRUTH.jsonl is as for `eval`. With none, the examples are the workspace's review decisions.
    """
    from sourcemark.cli.render import progress
    from sourcemark.pipeline.operations.accuracy.learn import learn

    with progress.TerminalObserver() as shown:
        result = learn(truth, observer=shown, **given).to_json()
    terminal.show(result, _show_learning, as_json)


def _show_learning(result: dict[str, Any]) -> None:
    if lost := result["not_found"]:
        rows = [(each["file"], each["field"], canonical(each["label"])) for each in lost]
        terminal.show_table(("Label not found in", "Field", "Label"), rows[:_MOST_LABELS])
        terminal.say_unlisted(len(rows), _MOST_LABELS)
        say()
    say(f"{result['model']}, from {counted(result['examples'], 'example')}", "bold")
    say("Each example was answered by weights that had not seen it.")
    headings = ("Field", "Labels", f"Right before ({result['replaces']})", "Right now", "Wrong")
    scores = [*result["fields"].items(), ("all fields", result["overall"])]
    terminal.show_table((*headings, ESTABLISHED), starmap(_learning_row, scores))
    say()
    if names := result["without_examples"]:
        say(f"The rules answer the fields that have no examples: {', '.join(names)}")
    if names := result["follows_rules"]:
        say(f"It points where the rules do for these, having done no better: {', '.join(names)}")
    if result["established_from"] is None:
        say("It will call no value established: too few examples show it 97% right.", "yellow")
    worse = result["overall"]["right"] < result["overall"]["before"]
    if result["in_use"] and worse:
        say(f"It did worse than {result['replaces']}, but is in use all the same.", "bold yellow")
    elif result["in_use"]:
        say("It is in use. Add --engine learned to `run` or `eval`.", "bold green")
    else:
        why = f"It did worse than {result['replaces']}, and" if worse else "It"
        say(f"{why} is stored but not in use. To use it, add --use always.", "bold yellow")


def _learning_row(name: str, scored: dict[str, Any]) -> tuple[object, ...]:
    count = scored["labelled"]
    shares = (f"{scored[key]:,} ({scored[key] / (count or 1):.0%})" for key in ("before", "right"))
    return name, f"{count:,}", *shares, f"{scored['wrong']:,}", established(scored)
