"""Investigations: their context round by round, their claims, and what other sizes would do."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import HTMLResponse

from sourcemark.audit import investigations
from sourcemark.audit.verify.claims import of_claim, report_seal
from sourcemark.investigate.context import forecast
from sourcemark.investigate.context.forecast import ForecastSizes
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.state import COORDINATOR
from sourcemark.investigate.tools.scratchpad import sections
from sourcemark.ledger.store import agent_log
from sourcemark.web.charts import Chart
from sourcemark.web.forms import whole_numbers
from sourcemark.web.visit import PageNumber, Pager, Visit

router = APIRouter()

PARTS = ("system", "tools", "history", "results", "reserve")
# More bars than this would be thinner than a pixel, so each then shows the fullest of its rounds.
_MOST_BARS = 400


@router.get("/investigations")
def listing(visit: Visit, page: PageNumber = 1) -> HTMLResponse:
    every = agent_log.newest_first(visit.db)
    pager = Pager(len(every), page)
    listed = [investigations.heading(visit.db, each) for each in every[pager.rows]]
    return visit.page("investigations.html", investigations=listed, pager=pager)


@router.get("/investigations/{name}")
def show(visit: Visit, name: str, agent: str = "", page: PageNumber = 1) -> HTMLResponse:
    loaded = investigations.load(visit.db, name)
    agents = list(dict.fromkeys(each["agent"] for each in loaded["context"]))
    agent = agent if agent in agents else next(iter(agents), "")
    rounds = [each for each in loaded["context"] if each["agent"] == agent]
    step = math.ceil(len(rounds) / _MOST_BARS) or 1
    bars = [max(rounds[at : at + step], key=_full) for at in range(0, len(rounds), step)]
    compactions = [each for each in loaded["compactions"] if each["agent"] == agent]
    state = InvestigationFolder(visit.site.ledger, agent_log.find(visit.db, name)).states.get(
        COORDINATOR
    )
    peak = max([loaded["budget"], *map(_full, bars)])
    return visit.page(
        "investigation.html",
        it=loaded,
        agents=agents,
        agent=agent,
        parts=PARTS,
        bars=bars,
        stacks=[[each[part] for part in PARTS] for each in bars],
        chart=Chart([str(each["round"]) for each in bars], peak, 1280, 280),
        compactions=compactions,
        cuts=[sum(bar["round"] < each["round"] for bar in bars) - 0.5 for each in compactions],
        scratchpad=sections(state, f"round {loaded['rounds']}") if state else None,
        sizes=_sizes_of(loaded, rounds),
        pager=Pager(len(loaded["calls"]), page),
    )


def _full(round: dict[str, Any]) -> int:
    return sum(round[part] for part in PARTS)


def _sizes_of(loaded: dict[str, Any], rounds: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """An investigation's own sizes, to start the what-if view from."""
    grown = [
        after["total"] - before["total"]
        for before, after in pairwise(rounds)
        if before["conversation"] == after["conversation"]
    ]
    if not grown:
        return {}
    return {
        "rounds": len(rounds),
        "per_round": max(sum(grown) // len(grown), 1),
        "fixed": rounds[0]["total"],
        "reserve": rounds[0]["reserve"],
        "budget": loaded["budget"],
        "model": loaded["model"],
    }


@router.get("/investigations/{name}/claims/{number}")
def claim(visit: Visit, name: str, number: int) -> HTMLResponse:
    loaded = investigations.load(visit.db, name)
    claims = loaded["report"]["claims"] if loaded["report"] else []
    if not 1 <= number <= len(claims):
        raise HTTPException(404, "the report has no such claim")
    investigation = agent_log.find(visit.db, name)
    chain = of_claim(visit.site.ledger, visit.db, investigation, claims[number - 1])
    chain["links"] += report_seal(visit.db, investigation)
    return visit.page("claim.html", it=loaded, claim=claims[number - 1], chain=chain)


@router.get("/investigations/{name}/calls/{call_id}")
def call(visit: Visit, name: str, call_id: str) -> HTMLResponse:
    return visit.page("call.html", name=name, call=investigations.call(visit.db, name, call_id))


@router.get("/what-if")
def what_if(visit: Visit, model: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
    model = model.strip() or visit.site.settings.run.model
    entered = {
        name: visit.request.query_params.get(name, f"{usual:,}")
        for name, usual in asdict(ForecastSizes()).items()
    }
    shown: dict[str, Any] = {"entered": entered, "model": model, "fault": None}
    try:
        sizes = ForecastSizes(**whole_numbers(entered))
        outcomes = forecast.compare(
            sizes, visit.site.settings.price_list().rates(model, batch=False)
        )
    except ValueError as fault:
        return visit.page("what_if.html", 422, **shown | {"fault": str(fault)})
    peak = max(sizes.budget, *(each["peak"] for each in outcomes.values()))
    chart = Chart([str(each + 1) for each in range(sizes.rounds)], peak, 1000, 300)
    return visit.page("what_if.html", **shown, sizes=sizes, outcomes=outcomes, chart=chart)
