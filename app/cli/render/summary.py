"""A run's summary for a person: its counts, what is missing and why, and what to run next."""

import sys
from typing import Any, NoReturn

from sourcemark.cli.render import findings, reports, terminal
from sourcemark.cli.render.terminal import command, saving, say, say_unlisted, show_table, usd
from sourcemark.domain.urls import public
from sourcemark.exports.escape import plain
from sourcemark.exports.reports import outline
from sourcemark.exports.text import tallied
from sourcemark.ledger.queries import costs
from sourcemark.pipeline.operations import status
from sourcemark.pipeline.operations.run import fit_for_out
from sourcemark.pipeline.summary import Summary

_MOST_MISSING = 20
_MOST_FLAGS = 5


def finish(
    summary: Summary,
    workspace: str | None,
    *,
    as_json: bool,
    out: str | None = None,
    table: bool = False,
) -> NoReturn:
    """Show the summary, and exit with its status."""
    if as_json:
        terminal.show_json(summary)
    else:
        _show(summary, workspace, out=out and public(out), table=table)
    sys.exit(terminal.EXIT_STATUS[summary.status])


def _show(summary: Summary, workspace: str | None, *, out: str | None, table: bool) -> None:
    if table:
        findings.show(summary, workspace)
    revision = f", revision {summary.revision}" if summary.revision > 1 else ""
    say(f"Run {summary.run}{revision}: {summary.status}", terminal.STATUS_STYLES[summary.status])
    if summary.reason:
        say(f"  {plain(summary.reason)}")
    counts = {name: n for name, n in summary.documents.items() if name != "total"}
    say(f"  Documents  {summary.documents['total']:,}: {tallied(counts)}")
    if "kinds" in summary:
        say(f"  Kinds      {plain(tallied(summary['kinds']))}")
    say(f"  Findings   {tallied(summary['findings'])}")
    if left_out := summary.get("left_out"):
        say(f"  Left out   {left_out:,}: files of cases that were erased")
    _assessed(summary)
    if any(summary.requests.values()):
        say(f"  Requests   {tallied(summary.requests)}")
        say(f"  Cost       {_cost(summary.cost)}")
    if fallback := summary.get("fallback"):
        sent, disagreed = fallback["sent"], fallback["disagreed"]
        say(f"  Saved      {saving(fallback)}")
        say(f"  Fallback   {sent:,} passed on; the engines disagree on {disagreed:,}")
        if sampled := fallback["sampled"]:
            drift = f"{sampled:,} settled and sent too; they disagree on {fallback['drifted']:,}"
            say(f"  Drift      {drift}", "yellow" if fallback["drifted"] else None)
    case = _flags(summary, workspace)
    if summary.missing:
        _missing(summary.missing)
    say()
    if out and fit_for_out(summary):
        say(f"The findings are in {plain(out)}.")
    elif out:
        say(f"Nothing was written to {plain(out)}.")
    steps = _taken_over(summary, workspace) or _next_steps(summary, case, exported=bool(out))
    for purpose, words in steps:
        say(f"{purpose}: {command(*words, workspace=workspace)}" if words else purpose)


def _assessed(summary: Summary) -> None:
    for key in ("copies", "conflicts", "checks"):
        if key in summary:
            say(f"  {key.capitalize():<10} {tallied(summary[key])}")
    if judged := summary.get("verdicts"):
        given = plain(tallied(outline.verdict_counts(judged)))
        say(f"  Verdicts   {given}" + (f": {judged['reason']}" if judged["reason"] else ""))


def _flags(summary: Summary, workspace: str | None) -> str | None:
    """Show the first few conflicts, unpassed checks and verdicts. Gives a case worth a report."""
    conflicts, checks, judged = status.first_flags(summary, workspace, _MOST_FLAGS + 1)
    for listed, tables in (
        (conflicts, outline.conflicts_table(conflicts[:_MOST_FLAGS])),
        (checks, outline.checks_table(checks[:_MOST_FLAGS])),
        (judged, outline.verdicts_table(judged[:_MOST_FLAGS])),
    ):
        for table in tables:
            say()
            reports.table(table)
        if len(listed) > _MOST_FLAGS:
            say(f"… and more, which `{command('report', workspace=workspace)}` lists", "dim")
    named = [each.case for each in conflicts or checks] or [each["case"] for each in judged]
    return named[0] if named else None


def _cost(cost: dict[str, Any]) -> str:
    spent = usd(cost["usd"], "unknown, for want of a price")
    prompt, share = costs.prompt_tokens(cost), costs.cache_hits(cost)
    if not prompt:
        return spent
    hits = "nothing cached" if share is None else f"cache hit rate {share:.0%}"
    return f"{spent}; {prompt:,} tokens in, {cost['output_tokens']:,} out; {hits}"


def _missing(missing: list[dict[str, Any]]) -> None:
    say()
    rows = [(each["source"], each["custom_id"], each["reason"]) for each in missing[:_MOST_MISSING]]
    if any(custom_id for _, custom_id, _ in rows):
        show_table(("Missing", "custom_id", "Why"), rows, whole=["custom_id"])
    else:
        show_table(("Missing", "Why"), [(source, reason) for source, _, reason in rows])
    say_unlisted(len(missing), len(rows))


def _taken_over(summary: Summary, workspace: str | None) -> list[tuple[str, tuple[str, ...]]]:
    if not (later := status.ended_by(summary, workspace)):
        return []
    return [(f"Run {later.name} took its place. To end this one", ("cancel", summary.run))]


def _next_steps(
    summary: Summary, case: str | None, *, exported: bool
) -> list[tuple[str, tuple[str, ...]]]:
    if summary.status == "waiting":
        return [("Run the same command again to collect the results.", ())]
    if summary.status == "paused":
        return [("Mend that, then run the same command again; nothing is lost.", ())]
    steps: list[tuple[str, tuple[str, ...]]] = []
    if any(each["custom_id"] for each in summary.missing):
        steps.append(("Send what failed again", ("rerun", "--failed")))
    if case and not case.startswith("-"):
        steps.append(("Read a case's report", ("report", case)))
    if not exported:
        steps.append(("Export the findings", ("export", "--out", "findings.xlsx")))
    steps.append(("See each value on its page", ("review",)))
    return steps
