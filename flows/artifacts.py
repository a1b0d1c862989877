"""A run's summary as Prefect shows it: artifacts, events and the flow run's last state."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from prefect import State, get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.events import emit_event
from prefect.exceptions import FailedRun
from prefect.states import Completed, Failed

from sourcemark.exports.escape import markdown_block
from sourcemark.exports.text import tallied
from sourcemark.flows import forms, redact
from sourcemark.ledger.queries.costs import cache_hits
from sourcemark.pipeline.summary import Summary

# A browser shows this many rows at ease; `sourcemark status --json` has them all.
MOST_MISSING = 1000
_MOST_IN_EVENT = 20

Spending = tuple[Mapping[str, Any], Mapping[str, int]]  # a summary's `cost` and `requests`


def show(summary: Summary, spent: Spending, exports: Sequence[Path], *, hide_paths: bool) -> None:
    title = f"Run {summary.run}, revision {summary.revision}"
    get_run_logger().info("%s: %s", title, _headline(summary))
    succeeded = f"{summary.documents['succeeded']:,} of {summary.documents['total']:,} succeeded"
    create_markdown_artifact(_overview(title, summary, exports), "summary", succeeded)
    show_cost(spent, (summary.cost, summary.requests))
    # The newly missing come first, so that the limit cannot hide them behind the long known.
    listed = sorted(summary.missing, key=lambda entry: not entry["new"])[:MOST_MISSING]
    rows = [redact.of_missing(entry, hide_paths=hide_paths) for entry in listed]
    # Also when empty: the UI lists the last artifact of each key, which would be an old run's.
    create_table_artifact(rows, "missing", _about_missing(len(summary.missing)))

    resource = {
        "prefect.resource.id": f"sourcemark.run.{summary.run}",
        "prefect.resource.name": summary.run,
    }
    about = {"run": summary.run, "revision": summary.revision}
    if summary.status == "paused":
        emit_event("sourcemark.run.paused", resource, payload=about | {"reason": _reason(summary)})
    if new := Counter(entry["category"] for entry in summary.missing if entry["new"]):
        first = [row for row in rows[:_MOST_IN_EVENT] if row["new"]]
        details = {"count": new.total(), "categories": dict(new), "missing": first}
        emit_event("sourcemark.documents.missing", resource, payload=about | details)


def state_of(summary: Summary, *, waiting: str = "Waiting") -> State[Any]:
    """Only a complete run is plain `Completed`, and a partial one is not green at all."""
    match summary.status:
        case "complete":
            return Completed(message=_headline(summary))
        case "waiting":
            return Completed(name=waiting, message=_headline(summary))
        case "partial":
            return Failed(name="Partial", message=_headline(summary))
    return Failed(message=_headline(summary))


class IncompleteRun(FailedRun):
    """What a call of `manual` raises if the run is partial or paused."""

    summary: Summary


def state_with(summary: Summary) -> State[Any]:
    """The state, with the summary for a calling flow. Prefect keeps that in memory alone."""
    state = state_of(summary)
    error = IncompleteRun(state.message)
    error.summary = summary
    state.data = error if state.is_failed() else summary
    return state


def show_cost(spent: Spending, total: Spending) -> None:
    """What this flow run spent, beside the total over every flow run and revision."""
    own, whole = _measures(*spent), _measures(*total)
    rows = [
        {"measure": name, "this flow run": own.get(name, ""), "total": value}
        for name, value in whole.items()
    ]
    usd = f"USD {own['cost (USD)']} in this flow run; USD {whole['cost (USD)']} in total"
    create_table_artifact(rows, "cost", usd)


def _measures(cost: Mapping[str, Any], requests: Mapping[str, int]) -> dict[str, str]:
    hits = cache_hits(cost)
    return {
        "cost (USD)": cost["usd"] or "unknown, for want of a price",
        "cache hit rate": "no cache use" if hits is None else f"{hits:.1%}",
        **{f"requests {name}": f"{count:,}" for name, count in requests.items()},
        **{key.replace("_", " "): f"{n:,}" for key, n in cost.items() if key.endswith("_tokens")},
    }


def _headline(summary: Summary) -> str:
    documents = summary.documents
    counts = f"{documents['succeeded']:,} of {documents['total']:,} documents succeeded"
    if summary.missing:
        new = sum(entry["new"] for entry in summary.missing)
        counts += f", {len(summary.missing):,} missing ({new:,} new)"
    if documents["pending"]:
        counts += f", {documents['pending']:,} pending"
    if summary.status == "paused":
        return f"Paused: {_reason(summary)}. {counts}."
    return f"{counts}; {_reason(summary)}." if summary.reason else f"{counts}."


def _reason(summary: Summary) -> str:
    return forms.reword(summary.reason or "", forms.current())


def _overview(title: str, summary: Summary, exports: Sequence[Path]) -> str:
    lines = [f"# {summary.status.capitalize()}", "", f"{title}.", ""]
    if summary.reason:
        lines += markdown_block([_reason(summary)])
    for heading in ("documents", "findings", "requests", "conflicts", "checks"):
        lines += _counted(heading, summary.get(heading, {}))
    if verdicts := summary.get("verdicts"):
        unsettled = {key: verdicts[key] for key in ("failed", "pending")}
        lines += _counted("verdicts", {"given": sum(verdicts["given"].values()), **unsettled})
    if fallback := dict(summary.get("fallback", {})):
        saved = fallback.pop("saved_usd")
        lines += _counted("fallback", fallback)
        lines += [f"- **Saved:** about USD {saved}"] if saved else []
    lines += _counted("left out", {"files of erased cases": summary.get("left_out", 0)})
    if exports:
        lines += ["", "Exported to:", "", *markdown_block([str(path) for path in exports])]
    return "\n".join(lines)


def _counted(heading: str, counts: Mapping[str, int]) -> list[str]:
    return [f"- **{heading.capitalize()}:** {tallied(counts)}"] if any(counts.values()) else []


def _about_missing(count: int) -> str:
    if not count:
        return "Nothing is missing."
    shown = f"The first {MOST_MISSING:,} of {count:,}" if count > MOST_MISSING else f"{count:,}"
    return (
        f"{shown} missing. Paste a `custom_id` into the `rerun` deployment to send it "
        "again. `sourcemark status` gives each reason in full."
    )
