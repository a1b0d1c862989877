"""A finding beside its source, the decision on it, and the source's picture and file."""

import re
from collections.abc import Iterator
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import FileResponse, HTMLResponse, Response
from pydantic import BaseModel, Field

from sourcemark.cases import review
from sourcemark.cases.review import ReviewedDocument
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import Decision, field_named
from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import KIND
from sourcemark.domain.values import Value, to_json
from sourcemark.exports.page_view import Highlight, PageView
from sourcemark.extract.content import Content
from sourcemark.extract.proof import selection
from sourcemark.extract.proof.pictures import seen_on
from sourcemark.ledger.queries import findings
from sourcemark.ledger.store import decisions
from sourcemark.ledger.store.files import pictures
from sourcemark.pipeline.operations.decide import rows, values
from sourcemark.pipeline.operations.decide.change_kind import change_kind
from sourcemark.pipeline.operations.decide.submitted import DecisionInput, DecisionRefused
from sourcemark.web.display import sentence, spelled
from sourcemark.web.forms import DecisionForm, Offset, SelectionFields, after_decision, status_of
from sourcemark.web.reruns import Rerun
from sourcemark.web.visit import Visit, Visitor

router = APIRouter()

# Of a document with more findings than this, those nearest the open one are listed.
_MOST_LISTED = 80
_CANDIDATES_PLACED = 6


class SourceWindow(BaseModel):
    """Which part of the source to show, when it is not the finding's own."""

    page: int | None = Field(default=None, ge=1)
    text_from: Offset = None
    start: Offset = None
    end: Offset = None
    view: str = ""


@router.get("/findings/{name}")
@router.get("/findings/{name}/rows")  # where a refused row is shown, and its page is turned
@router.get("/documents/{name}")
def show(visit: Visit, name: str, looking: Annotated[SourceWindow, Query()]) -> HTMLResponse:
    return _page(visit, name, looking)


@router.post("/findings/{name}")
def record_decision(visit: Visit, name: str, form: DecisionForm) -> Response:
    try:
        submitted = form.decision_input(visit)
        opened = review.open_document(visit.db, visit.run, name)
        if opened and _is_kind(opened, opened.finding(name)) and submitted.action != "accept":
            change_kind(visit.site.ledger, visit.run, name, submitted)
            work, path = f"{name}:{submitted.seen}", opened.document.path
            visit.site.reruns.start(Rerun(work, visit.run.name, path, reopened=True))
            own_page, waits = f"/documents/{opened.document.source_id}", False
        else:
            waits = values.decide_finding(visit.site.ledger, visit.run, name, submitted)
            own_page = f"/findings/{name}"
    except DecisionRefused as refusal:
        with visit.afresh() as again:
            return _page(again, name, SourceWindow(page=form.page), form, refusal)
    return visit.onward(after_decision(visit, own_page, waits=waits), submitted.by)


@router.post("/findings/{name}/rows")
def add_row(visit: Visit, name: str, form: DecisionForm) -> Response:
    try:
        submitted = form.decision_input(visit)
        waits = rows.add_row(visit.site.ledger, visit.run, name, form.cells, submitted)
    except DecisionRefused as refusal:
        with visit.afresh() as again:
            return _page(again, name, SourceWindow(), form, refusal)
    with visit.afresh() as again:
        added = [] if waits else rows.additions(again.document(name))
    shown = added[-1].about["finding"]["id"] if added else name
    target = visit.in_queue(f"/findings/{shown}", saved="pending" if waits else 1)
    return visit.onward(target, submitted.by)


def _is_kind(opened: ReviewedDocument, finding: CaseFinding | None) -> bool:
    return bool(opened.spec.kinds and finding and finding.finding.field == KIND)


@router.get("/findings/{name}/reading")
def reading(
    visit: Visit, name: str, selected: Annotated[SelectionFields, Query()]
) -> dict[str, Any]:
    """What some words would give, so that a person sees the value before they sign for it."""
    opened = visit.document(name)
    finding = opened.finding(name)
    if not finding or not (field := opened.spec.leaves.get(finding.finding.field)):
        raise HTTPException(404)
    submitted = DecisionInput("select", "", "", **selected.selection())
    content = review.content(visit.db, opened)
    words = " ".join(submitted.pointed(content)[0][: values.LONGEST_SELECTION].split())
    try:
        found = values.read_words(content, field, submitted)
    except DecisionRefused as refusal:
        return {"readings": [], "note": str(refusal), "words": words}
    readings = [{"value": dumps(to_json(each)), "shown": spelled(each)} for each in found.readings]
    return {"readings": readings, "note": sentence(found.reason), "words": words}


def _page(
    visit: Visitor,
    name: str,
    looking: SourceWindow,
    form: DecisionForm | None = None,
    refusal: DecisionRefused | None = None,
) -> HTMLResponse:
    opened = visit.document(name)
    finding, content = opened.finding(name), review.content(visit.db, opened)
    own = opened.document
    marks = list(_marks(content, finding)) if finding else []
    if looking.page and looking.start is not None and looking.end is not None:
        marks = [Highlight("value", looking.page, looking.start, looking.end)]
    number = looking.page or (finding and seen_on(finding.finding)) or (marks and marks[0].page)
    pages = content.pages
    place = next((at for at, page in enumerate(pages) if page.number == number), 0)
    view = PageView.of(pages[place], marks, looking.text_from) if pages else None
    file = _file(visit, own.source_id)
    cut = review.open_packet(visit.db, own.document_id)
    drawable = view is not None and (view.page.boxes or view.page.scanned)
    every = list(findings.of_run(visit.db, visit.run, documents=[own.document_id], detail=True))
    at = own.findings.index(finding) if finding else 0
    first = max(at - _MOST_LISTED // 2, 0)
    return visit.page(
        "document.html",
        status_of(refusal),
        opened=opened,
        document=every[0],
        listed=every[first : first + _MOST_LISTED],
        finding=finding and every[at],
        replaced=finding is None and re.search(r"^\w+-\w", name),
        field=finding and field_named(opened.spec, finding.finding.field),
        actions=values.actions(opened, finding) if finding else [],
        candidates=list(_candidates(opened, content, finding.finding)) if finding else [],
        kinds=opened.spec.kinds if _is_kind(opened, finding) else (),
        asking=[e for e in visit.site.reruns.of_run(visit.run.name) if e.source == own.path][-1:],
        history=opened.history.get(name, []),
        awaiting=_awaiting(visit, opened, finding),
        extended=finding and rows.list_of(opened, finding),
        additions=rows.additions(opened),
        content=content,
        format=file.reading.format,
        packet=cut and cut.packet,
        place=place,
        view=view,
        original=file.original,
        pictured=drawable and (file.original or file.sent_picture(visit.db, pages[place].number)),
        as_text=looking.view == "text",
        form=form,
        refusal=refusal,
    )


def _awaiting(
    visit: Visitor, opened: ReviewedDocument, about: CaseFinding | None
) -> list[list[Decision]]:
    """What waits for a second person on the finding's field, or else anywhere in the document."""
    own, field = opened.document, about and about.finding.field.partition(".")[0]
    return [
        made
        for made in decisions.awaiting(visit.db, own.case).values()
        if any(
            each.subject == own.source_id and field in (None, each.topic.partition(".")[0])
            for each in made
        )
    ]


def _marks(content: Content, about: CaseFinding) -> Iterator[Highlight]:
    if (made := about.decision) and made.action != "accept" and made.page and made.end:
        page, start, end = made.page, made.start or 0, made.end
        # A newer reader may have moved the words since.
        if any(p.number == page and p.text[start:end] == made.quote for p in content.pages):
            yield Highlight("decided", page, start, end)
    if cited := about.finding.citation:
        yield Highlight("quote", cited.page, cited.start or 0, cited.end or 0)
        if cited.written:
            start = cited.words_start
            yield Highlight("value", cited.page, start, start + len(cited.written))


def _candidates(
    opened: ReviewedDocument, content: Content, finding: Finding
) -> Iterator[tuple[Value, Citation | None]]:
    """Each candidate, and a place that states it if one is found."""
    for number, candidate in enumerate(finding.candidates):
        field = opened.spec.leaves[finding.field]
        near = finding.citation if number < _CANDIDATES_PLACED else None
        yield candidate, near and selection.stating(content, field, candidate, near)


def _file(visit: Visitor, source_id: str) -> review.StoredFile:
    if file := review.stored_file(visit.site.ledger, visit.db, source_id):
        return file
    raise HTTPException(404, "there is no such document")


@router.get("/documents/{source_id}/pages/{number}.png")
def picture(visit: Visit, source_id: str, number: int) -> Response:
    file = _file(visit, source_id)
    if file.original and (png := visit.site.painter.png(file.original, number)):
        return Response(png, media_type="image/png")
    if name := file.sent_picture(visit.db, number):
        return Response(pictures.jpeg(visit.db, name), media_type="image/jpeg")
    raise HTTPException(404, "that page has no picture")


@router.get("/documents/{source_id}/original")
def download(visit: Visit, source_id: str) -> FileResponse:
    file = _file(visit, source_id)
    if file.original is None:
        raise HTTPException(404, "the original file was not kept")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    return FileResponse(file.original, media_type="application/octet-stream", headers=headers)
