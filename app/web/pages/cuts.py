"""A file's pages with its cuts, which a person can move, add or remove."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import HTMLResponse, Response

from sourcemark.cases.review import open_packet
from sourcemark.ledger.store.files import documents
from sourcemark.pipeline.operations.decide.recut import decide_cuts
from sourcemark.pipeline.operations.decide.submitted import DecisionRefused
from sourcemark.web.forms import DecisionFields, status_of
from sourcemark.web.visit import Visit, Visitor

router = APIRouter()


class CutFields(DecisionFields):
    choice: str = "select"
    starts: list[int] = []  # noqa: RUF012 - pydantic copies it


@router.get("/documents/{source_id}/cuts")
def show(visit: Visit, source_id: str) -> HTMLResponse:
    return _page(visit, source_id)


@router.post("/documents/{source_id}/cuts")
def record(visit: Visit, source_id: str, form: Annotated[CutFields, Form()]) -> Response:
    try:
        submitted, number = (
            form.decision_input(visit),
            visit.document(source_id).document.document_id,
        )
        decide_cuts(visit.site.ledger, visit.run, number, form.starts, submitted)
    except DecisionRefused as refusal:
        with visit.afresh() as again:
            return _page(again, source_id, form, refusal)
    return visit.onward(visit.to(f"/documents/{source_id}/cuts", saved=1), submitted.by)


def _page(
    visit: Visitor,
    source_id: str,
    form: CutFields | None = None,
    refusal: DecisionRefused | None = None,
) -> HTMLResponse:
    document = visit.document(source_id).document
    if not (opened := open_packet(visit.db, document.document_id)):
        raise HTTPException(404, "only a PDF or a TIFF of several pages can be cut")
    _, sha256, packet, history = opened
    standing = history[-1].value if history else packet.cuts.evidence
    return visit.page(
        "cuts.html",
        status_of(refusal),
        document=document,
        packet=packet,
        pages=documents.get_pages(visit.db, packet.file_id),
        pictured=visit.site.ledger.originals.has(sha256),
        starts=form.starts if form else standing,
        history=history,
        form=form,
        refusal=refusal,
    )
