"""Cases: the list, and one case's report, timeline and chains of evidence."""

from typing import Annotated

import polars as pl
from fastapi import APIRouter, Form, Query
from fastapi.responses import HTMLResponse

from sourcemark.audit import investigations
from sourcemark.audit.explain import explain
from sourcemark.audit.verify.attributions import AttributionChecker
from sourcemark.web.visit import PageNumber, Pager, Visit

router = APIRouter()

_LONGEST_ATTRIBUTION = 20_000
# Each is proved again from its document, which takes some hundredths of a second.
_STORIES_AT_ONCE = 3


@router.get("/cases")
def listing(visit: Visit, q: str = "", waiting: bool = False, page: PageNumber = 1) -> HTMLResponse:
    found = visit.search_index.cases(q)
    if waiting:
        found = found.filter(pl.col("waiting") > 0)
    pager = Pager(len(found), page)
    cases = found[pager.rows].to_dicts()
    return visit.page("cases.html", cases=cases, pager=pager, q=q, waiting=waiting)


@router.get("/case")
def case_report(visit: Visit, case: str, page: PageNumber = 1) -> HTMLResponse:
    shown = visit.site.report(visit.db, visit.run, case)
    pager, listed = Pager(len(shown.claims), page), investigations.listing(visit.db, case)
    return visit.page("case.html", case=case, report=shown, pager=pager, investigations=listed)


@router.get("/case/timeline")
def case_timeline(
    visit: Visit, case: str, mentions: bool = True, page: PageNumber = 1
) -> HTMLResponse:
    every = visit.site.timeline(visit.db, visit.run, case)
    events = [each for each in every if mentions or each.kind != "mention"]
    pager = Pager(len(events), page)
    return visit.page(
        "timeline.html", case=case, events=events[pager.rows], pager=pager, mentions=mentions
    )


@router.get("/case/check")
def blank_check(visit: Visit, case: str) -> HTMLResponse:
    return visit.page("attribution.html", case=case, pasted="", checked=None)


@router.post("/case/check")
def check(
    visit: Visit, case: str, pasted: Annotated[str, Form(max_length=_LONGEST_ATTRIBUTION)] = ""
) -> HTMLResponse:
    checked = AttributionChecker(visit.site.ledger, visit.db, visit.run, case).check(pasted)
    return visit.page("attribution.html", case=case, pasted=pasted, checked=checked)


@router.get("/chain")
def chain(visit: Visit, id: Annotated[list[str], Query(min_length=1)]) -> HTMLResponse:
    """The stories of some findings, sources or attempts. A claim unfolds into this."""
    run = visit.request.query_params.get("run")
    now, later = id[:_STORIES_AT_ONCE], id[_STORIES_AT_ONCE:]
    stories = [explain(visit.site.ledger, visit.db, name, run) for name in now]
    return visit.page("chain.html", stories=stories, later=later)
