"""Runs: all of them over time, one with its batches and what is missing, and two compared."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import HTMLResponse, RedirectResponse

from sourcemark.ledger.queries import listings
from sourcemark.ledger.queries.costs import cache_hits
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.requests import attempts
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.engines import ENGINES
from sourcemark.pipeline.operations import status
from sourcemark.pipeline.settings import SendingEngineName
from sourcemark.web.cache import NotReady
from sourcemark.web.charts import Chart
from sourcemark.web.display import address
from sourcemark.web.reruns import Rerun
from sourcemark.web.visit import PAGE_SIZE, PageNumber, Pager, Visit, Visitor

router = APIRouter()

Summaries = dict[int, dict[str, Any]]


@router.get("/")
@router.get("/runs")
def every_run(visit: Visit, page: PageNumber = 1) -> HTMLResponse:
    pager = Pager(listings.count_runs(visit.db), page)
    listed = runs.newest(visit.db, limit=PAGE_SIZE, offset=pager.rows.start)
    summaries = _summaries(visit, [*listed, visit.run])
    return visit.page(
        "runs.html",
        runs=listed,
        pager=pager,
        summaries=summaries,
        specs=listings.spec_names(visit.db),
        trends=_trends(listed[::-1], summaries),
    )


def _summaries(visit: Visitor, of: Sequence[Run]) -> Summaries:
    """As each run ended, or as it stands. One that is still being counted has none."""
    found = status.sealed_summaries(visit.db, of)
    for run in of:
        if run.id not in found:
            with suppress(NotReady):
                found[run.id], current = visit.site.summary(visit.db, run)
                visit.behind |= not current
    return {number: status.with_lacking(visit.db, number, each) for number, each in found.items()}


def _trends(oldest_first: Sequence[Run], summaries: Summaries) -> dict[str, Any]:
    shown = [run for run in oldest_first if run.id in summaries]
    shown = [run for run in shown if not run.name.startswith(runs.EVALUATION)] or shown
    starts = [datetime.fromisoformat(run.started_at) for run in shown]
    one_day = len({start.date() for start in starts}) == 1
    days = [f"{start:%H:%M}" if one_day else f"{start.day} {start:%b}" for start in starts]
    own = [summaries[run.id] for run in shown]
    costs = [float(each["cost"]["usd"] or 0) for each in own]
    return {
        "runs": shown,
        "share": Chart(days, 1, 420, 150, "{:.0%}".format),
        "dollars": Chart(days, max(costs, default=0), 420, 150, "${:,g}".format),
        "coverage": [_shares(each["documents"]) for each in own],
        "costs": [[each] for each in costs],
        "hits": [[cache_hits(each["cost"]) or 0] for each in own],
    }


def _shares(documents: dict[str, int]) -> list[float]:
    missing, total = documents["failed"] + documents["unreadable"], documents["total"] or 1
    return [count / total for count in (documents["succeeded"], missing, documents["pending"])]


@router.get("/runs/{name}")
def one_run(visit: Visit, name: str, page: PageNumber = 1, batches: PageNumber = 1) -> HTMLResponse:
    db = visit.db
    run = visit.run = runs.find(db, name)
    try:
        summary, current = visit.site.summary(db, run)
        visit.behind = not current
    except NotReady:
        if not (sealed := status.sealed_summaries(visit.db, [run])):
            raise
        summary = sealed[run.id] | {"missing": []}
        visit.behind = summary["status"] != "complete"
    sent = listings.batches_of(db, run.id)
    return visit.page(
        "run.html",
        summary=status.with_lacking(visit.db, run.id, summary),
        in_batches=ENGINES[run.sender].batched,
        overtaken=status.overtaken_by(visit.db, run),
        spec=runs.spec_of(db, run),
        before=runs.previous(db, run),
        batches=sent,
        batch_pager=Pager(len(sent), batches),
        pager=Pager(len(summary["missing"]), page),
        reruns=visit.site.reruns.of_run(run.name),
    )


@router.post("/runs/{name}/resume")
def resume(
    visit: Visit, name: str, max_cost: Annotated[str, Form(max_length=30)] = ""
) -> RedirectResponse:
    run = runs.find(visit.db, name)
    if later := status.overtaken_by(visit.db, run):
        raise HTTPException(409, f"a later run, {later.name}, has taken this one's place")
    if run.status == "paused":  # or else somebody has resumed it since the page was drawn
        asked = Rerun(run.name, run.name, "", reopened=True, max_cost=max_cost.strip() or None)
        visit.site.reruns.start(asked)
    return RedirectResponse(address(f"/runs/{run.name}"), 303)


@router.post("/runs/{name}/rerun")
def rerun(
    visit: Visit,
    name: str,
    custom_id: Annotated[str, Form(max_length=200)],
    engine: Annotated[SendingEngineName | None, Form()] = None,
) -> RedirectResponse:
    run = runs.find(visit.db, name)
    summary, _ = visit.site.summary(visit.db, run, wait=True)
    missing = next((each for each in summary["missing"] if each["custom_id"] == custom_id), None)
    attempt = attempts.by_custom_id(visit.db, custom_id)
    if attempt is None:
        raise HTTPException(404, "no attempt in this workspace has that custom_id")
    owner = runs.last_with_request(visit.db, attempt.request_id)
    if owner and owner.id != run.id:  # it may have its answer, which a rerun would pay for again
        raise HTTPException(
            409, f"a later run, {owner.name}, has this document; rerun it from there"
        )
    if missing:  # or else somebody has sent it again since the page was drawn
        visit.site.reruns.start(Rerun(custom_id, run.name, missing["source"]), engine)
    return RedirectResponse(address(f"/runs/{run.name}"), 303)


@router.get("/compare")
def compare(
    visit: Visit, before: str = "", after: str = "", only: str = "", page: PageNumber = 1
) -> HTMLResponse:
    db = visit.db
    later = visit.run = runs.find(db, after or None)
    pair = (runs.find(db, before) if before else runs.before(db, later), later)
    comparison = None
    with suppress(NotReady):
        comparison, current = visit.site.comparison(db, *pair)
        visit.behind = not current
    pager = Pager(comparison.counts[only] if comparison else 0, page)
    return visit.page(
        "compare.html",
        pair=pair,
        choices={run.name: run for run in (*runs.newest(db, limit=PAGE_SIZE), *pair)}.values(),
        summaries=_summaries(visit, pair),
        specs=[runs.spec_of(db, run) for run in pair],
        comparison=comparison,
        changes=comparison.changes(only, pager.rows) if comparison else [],
        only=only,
        pager=pager,
    )
