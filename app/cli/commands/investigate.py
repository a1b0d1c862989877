"""`investigate`: a long investigation of one case."""

import sys
from functools import partial
from typing import Any

import click

from sourcemark.cli import options
from sourcemark.cli.render import terminal
from sourcemark.cli.render.terminal import say
from sourcemark.exports.escape import plain


@click.command()
@click.argument("case", type=options.name)
@click.option("--question", help="What to find out. With --resume, it picks the investigation.")
@click.option("--resume", is_flag=True, help="Carry on the case's last investigation.")
@click.option("--max-rounds", type=int, metavar="N", help="Of all agents together. [default: 200]")
@click.option(
    "--context-budget",
    type=int,
    metavar="TOKENS",
    help="The most for a request and its reply. [default: 100000]",
)
@click.option("--max-cost", metavar="USD", help="Stop with a partial report before it costs more.")
@click.option("--model", help="The model that investigates. [default: claude-sonnet-5-5]")
@click.option(
    "--strategy",
    type=click.Choice(["window", "summary", "hybrid"], case_sensitive=False),
    help="What a compaction keeps. [default: hybrid]",
)
@click.option(
    "--reference",
    "references",
    multiple=True,
    metavar="FILE",
    help="A CSV or XLSX table in which to look names up. Give it once for each.",
)
@options.everywhere
def investigate(case: str, as_json: bool, **given: Any) -> None:
    """Have Claude answer a question about one case, with every claim cited and checked.

    It reads what earlier runs put in the ledger. After any stop, --resume carries on.
    """
    from sourcemark.cli.render import progress
    from sourcemark.pipeline.operations.investigate import investigate

    try:
        with progress.TerminalObserver() as shown:
            outcome = investigate(case, observer=shown, **given)
    except KeyboardInterrupt:
        again = terminal.command("investigate", case, "--resume", workspace=given["workspace"])
        terminal.fail(f"interrupted; carry on with {plain(again)}", 130)
    terminal.show(outcome, partial(_show, workspace=given["workspace"]), as_json)
    sys.exit(terminal.EXIT_STATUS[outcome["status"]])


def _show(outcome: dict[str, Any], workspace: str | None) -> None:
    status = outcome["status"]
    say(f"Investigation {outcome['investigation']}: {status}", terminal.STATUS_STYLES[status])
    if outcome["reason"]:
        say(f"It stopped because {plain(outcome['reason'])}.")
    _section("Answer", [(outcome["answer"], None)] if outcome["answer"] else [])
    _section("Claims", [_claim(each) for each in outcome["claims"]])
    _section("Rejected", [_rejected(each) for each in outcome["rejected"]], "bold red")
    _section("Gaps", [(each, None) for each in outcome["gaps"]])
    if text := outcome["unchecked_text"]:
        _section("The model's own words, which nothing bears out", [(text, None)])
    say()
    _show_totals(outcome)
    if status != "complete":
        again = terminal.command("investigate", outcome["case"], "--resume", workspace=workspace)
        say(f"\nCarry on, raising any limit that stopped it: {again}")


def _section(title: str, items: list[tuple[str, str | None]], style: str = "bold") -> None:
    if items:
        say(f"\n{title}", style)
    for text, detail in items:
        say(f"  {plain(text)}")
        if detail:
            say(f"      {plain(detail)}", "dim")


def _claim(claim: dict[str, Any]) -> tuple[str, str]:
    sources = "; ".join(map(_source, claim["sources"]))
    note = f" ({claim['note']})" if claim["note"] else ""
    return f"[{claim['confidence']}] {claim['text']}", sources + note


def _source(source: dict[str, Any]) -> str:
    place = [source["document"], source["page"] and f"page {source['page']}"]
    pointer = f"{source['tool']} {source['call_id']} {source['record_id']}"
    return ", ".join(filter(None, [*place, pointer]))


def _rejected(claim: dict[str, Any]) -> tuple[str, str]:
    return claim["text"], claim["reason"] + " (withdrawn since)" * claim["withdrawn"]


def _show_totals(outcome: dict[str, Any]) -> None:
    context, coverage = outcome["context"], outcome["coverage"]
    touched = coverage["documents"] - len(coverage["untouched"])
    totals = {
        "Rounds": outcome["rounds"],
        "Compactions": outcome["compactions"],
        "Context": f"at most {context['peak']:,} of {context['budget']:,} tokens",
        "Documents": f"{touched} of {coverage['documents']} looked into",
        "Cost": terminal.usd(outcome["cost"]["usd"]),
        "Files": outcome["folder"],
    }
    for name, total in totals.items():
        say(f"  {name:<12} {total}")
