"""The queue of what waits for a person, and deciding a conflict or a failed check."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import polars as pl
from fastapi import APIRouter, Depends, HTTPException, Query
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from sourcemark.cases import search
from sourcemark.cases.search import SearchFilter
from sourcemark.domain.flags import Conflict, ConflictSide, Decidable
from sourcemark.ledger.store import decisions
from sourcemark.pipeline.operations.decide import approvals
from sourcemark.pipeline.operations.decide.flags import against, decide_flag, open_flag
from sourcemark.pipeline.operations.decide.submitted import DecisionRefused
from sourcemark.web.forms import DecisionFields, DecisionForm, after_decision, status_of
from sourcemark.web.visit import PageNumber, Pager, Visit, Visitor

router = APIRouter()

QueueKind = Literal["all", "conflict", "check", "unverified", "ambiguous", "to_verify", "unsure"]


@dataclass(frozen=True)
class QueueItems:
    """The flags and then the findings of one kind, and how many there are of every kind."""

    kind: QueueKind
    flags: list[Decidable]
    doubts: pl.DataFrame
    counts: Counter[str]
    unsure: int | None = None  # how many findings a learned model is unsure of, if one answered

    def __len__(self) -> int:
        return len(self.flags) + len(self.doubts)

    def items(self, visit: Visitor, rows: slice) -> list[tuple[str, Any]]:
        start, stop = (max(at - len(self.flags), 0) for at in (rows.start, rows.stop))
        shown = self.doubts[start:stop]
        found = search.fetch(visit.db, visit.run, shown)
        if self.kind == "unsure" and found:  # they come back in the run's order
            for finding, row in zip(found, shown.sort("order").to_dicts(), strict=False):
                finding |= {"probability": row["probability"]}
            found.sort(key=lambda each: each["probability"])
        return [
            *((each.kind, each) for each in self.flags[rows]),
            *((each["confidence"] or each["status"], each) for each in found),
        ]


def _waiting(visit: Visit, kind: QueueKind = "all", q: str = "", within: str = "") -> QueueItems:
    wanted = SearchFilter(q=q, case=within)
    flags, doubts = visit.search_index.flags(wanted), visit.search_index.doubts(wanted)
    counts = Counter(each.kind for each in flags)
    counts.update(dict(doubts["doubt"].value_counts().iter_rows()))
    unsure = _unsure(visit, wanted) if visit.run.options.get("learned") else None
    count = None if unsure is None else len(unsure)
    if kind == "unsure" and unsure is not None:
        return QueueItems(kind, [], unsure, counts, count)
    if kind != "all":
        flags = [each for each in flags if each.kind == kind]
        doubts = doubts.filter(pl.col("doubt") == kind)
    return QueueItems(kind, flags, doubts, counts, count)


def _unsure(visit: Visitor, wanted: SearchFilter) -> pl.DataFrame:
    """The undecided findings that a learned model did not establish, the least likely first."""
    undecided = visit.search_index.find(replace(wanted, decided="no")).with_row_index("order")
    found = undecided.join(visit.site.unsure(visit.db, visit.run), on=["document", "place"])
    return found.sort("probability", "order")


Queue = Annotated[QueueItems, Depends(_waiting)]


@router.get("/queue")
def listing(visit: Visit, waiting: Queue, within: str = "", page: PageNumber = 1) -> HTMLResponse:
    pager = Pager(len(waiting), page)
    items = waiting.items(visit, pager.rows)
    awaiting = list(decisions.awaiting(visit.db, within).values())
    return visit.page("queue.html", waiting=waiting, pager=pager, items=items, awaiting=awaiting)


@router.get("/queue/open")
def open_item(
    visit: Visit, waiting: Queue, at: Annotated[int, Query(ge=0, le=10**9)] = 0, saved: str = ""
) -> RedirectResponse:
    """Go to the item at that place, or back to the list when there is none."""
    target = visit.in_queue("/queue", at=None, saved=saved)
    for _, item in waiting.items(visit, slice(at, at + 1)):
        place = {"kind": waiting.kind, "at": at, "saved": saved}
        if isinstance(item, Decidable):
            target = visit.in_queue(f"/flags/{item.subject}", case=item.case, **place)
        else:
            target = visit.in_queue(f"/findings/{item['id']}", **place)
    return RedirectResponse(target, 303)


@router.get("/flags/{subject}")
def show(visit: Visit, subject: str, case: str = "") -> HTMLResponse:
    return _page(visit, subject, case)


@router.post("/flags/{subject}")
def decide(visit: Visit, subject: str, form: DecisionForm, case: str = "") -> Response:
    try:
        submitted = form.decision_input(visit)
        waits = decide_flag(visit.site.ledger, visit.run, case, subject, submitted)
    except DecisionRefused as refusal:
        with visit.afresh() as again:
            return _page(again, subject, case, form, refusal)
    return visit.onward(after_decision(visit, f"/flags/{subject}", waits=waits), submitted.by)


@router.post("/approvals/{name}")
def approve(visit: Visit, name: str, form: DecisionForm) -> Response:
    try:
        submitted = form.decision_input(visit)
        approvals.answer(visit.site.ledger, visit.run, name, submitted)
    except DecisionRefused as refusal:
        raise HTTPException(409, str(refusal)) from None
    return visit.onward(after_decision(visit, "/queue"), submitted.by)


def _page(
    visit: Visitor,
    subject: str,
    case: str,
    form: DecisionFields | None = None,
    refusal: DecisionRefused | None = None,
) -> HTMLResponse:
    if not (opened := open_flag(visit.db, visit.run, case, subject)):
        gone = "this conflict or check no longer stands: its findings have changed"
        raise HTTPException(409 if refusal else 404, gone)
    flag, spec, history, standing = opened
    pending = decisions.awaiting(visit.db, flag.case).values()
    choices = []
    if standing and isinstance(flag, Conflict):
        choices = [(each, against(spec, flag, each)) for each in _distinct(flag.values)]
    return visit.page(
        "flag.html",
        status_of(refusal),
        flag=flag,
        standing=standing,
        awaiting=[made for made in pending if made[-1].subject == flag.subject],
        choices=choices,
        history=history,
        form=form,
        refusal=refusal,
    )


def _distinct(stated: list[ConflictSide]) -> list[ConflictSide]:
    """The first source of each value for each period."""
    firsts: dict[str, ConflictSide] = {}
    for each in stated:
        firsts.setdefault(repr((each.value, each.period)), each)
    return list(firsts.values())
