"""A run's findings, filtered, searched and exported; and the record of decisions."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal, get_args

import orjson
from fastapi import APIRouter, Depends, HTTPException
from fastapi.responses import HTMLResponse, Response, StreamingResponse

from sourcemark.cases import search
from sourcemark.cases.search import SearchFilter
from sourcemark.domain.findings import CONFIDENCES, Status
from sourcemark.exports.findings.files import export_run
from sourcemark.ledger.store import decisions, runs
from sourcemark.pipeline.evaluation import decided
from sourcemark.web.visit import PAGE_SIZE, PageNumber, Pager, Visit, Visitor

router = APIRouter()

FilterQuery = Annotated[SearchFilter, Depends()]
_BLOCK = 1 << 20


@router.get("/findings")
def listing(visit: Visit, wanted: FilterQuery, page: PageNumber = 1) -> HTMLResponse:
    found = visit.search_index.find(wanted)
    pager = Pager(len(found), page)
    spec = runs.spec_of(visit.db, visit.run)
    return visit.page(
        "findings.html",
        findings=search.fetch(visit.db, visit.run, found[pager.rows]),
        pager=pager,
        wanted=wanted,
        filters={key: value for key, value in asdict(wanted).items() if value},
        fields=list(spec.leaves),
        statuses=get_args(Status),
        confidences=CONFIDENCES,
    )


@router.get("/export")
def export(
    visit: Visit,
    wanted: FilterQuery,
    format: Literal["xlsx", "csv", "jsonl", "parquet"] = "csv",
    wide: bool = False,
) -> Response:
    run = visit.run
    only = None if wanted == SearchFilter() else _filtered(visit, wanted, whole_documents=wide)
    name = f"{run.name}-r{run.revision}{'-filtered' * (only is not None)}.{format}"
    # The file has no name by the time that it is sent, so a broken download leaves nothing.
    with tempfile.TemporaryDirectory(
        dir=visit.site.ledger.workspace, prefix=".download-"
    ) as folder:
        export_run(visit.db, run, Path(folder, name), wide=wide, only=only)
        file = Path(folder, name).open("rb")  # noqa: SIM115
    size = str(os.fstat(file.fileno()).st_size)
    return StreamingResponse(_blocks(file), headers=attachment(name) | {"Content-Length": size})


def _blocks(file: BinaryIO) -> Iterator[bytes]:
    with file:
        while block := file.read(_BLOCK):
            yield block


def _filtered(
    visit: Visitor, wanted: SearchFilter, *, whole_documents: bool
) -> Iterator[dict[str, Any]]:
    found = visit.site.search_index(visit.db, visit.run, wait=True)[0].find(wanted)
    return search.exported(visit.db, visit.run, found, whole_documents=whole_documents)


@router.get("/decisions")
def record(visit: Visit, page: PageNumber = 1) -> HTMLResponse:
    pager = Pager(decisions.count(visit.db), page)
    made = decisions.newest(visit.db, limit=PAGE_SIZE, offset=pager.rows.start)
    return visit.page("decisions.html", run=visit.run, made=made, pager=pager)


@router.get("/truth.jsonl")
def truth_file(visit: Visit) -> Response:
    rows = decided.of_run(visit.db, visit.run)
    lines = b"".join(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
    if not lines:
        raise HTTPException(404, f"no field of run {visit.run.name} has been vouched for in whole")
    return Response(lines, headers=attachment("truth.jsonl"))


def attachment(name: str) -> dict[str, str]:
    """Headers that make a browser save a file and never show it. `name` is one of ours."""
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f'attachment; filename="{name}"',
    }
