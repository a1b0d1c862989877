"""A run's findings, joined to their documents, in the contract's shape."""

from collections.abc import Iterator
from typing import Any

import orjson
from sqlalchemy import Select, select

from sourcemark.extract.proof import blank
from sourcemark.ledger import runs
from sourcemark.ledger import tables as t
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import StoredFinding
from sourcemark.ledger.runs import Run
from sourcemark.ledger.storing import stored

_DOCUMENT = ("id", "path", "source_id", "case", "copy", "url", "published")


def finding_id(source_id: str, digest: str, copy: int) -> str:
    """It survives a rename, and differs between duplicates within a case."""
    return f"{source_id}-{digest}-{copy}" if copy else f"{source_id}-{digest}"


def select_findings(run_id: int) -> Select[*tuple[Any, ...]]:
    """Rows for `shaped`, in the run's order. A pending document gives one row with no finding."""
    return (
        select(*(t.documents.c[name] for name in _DOCUMENT))
        .add_columns(*(t.findings.c[name] for name in StoredFinding._fields))
        .join_from(t.members, t.documents, t.documents.c.id == t.members.c.document_id)
        .outerjoin(t.findings, t.findings.c.proof_id == t.members.c.proof_id)
        .where(t.members.c.run_id == run_id)
        .order_by(t.members.c.position, t.findings.c.position)
    )


def shaped(row: Any, *, detail: bool = False) -> dict[str, Any]:
    """The contract's finding. `detail` adds `document_id`, `written` and `basis`."""
    document_id, path, source_id, case, copy, url, published = row[:7]
    finding = StoredFinding._make(row[7:])
    record = {
        "id": finding_id(source_id, finding.digest, copy),
        "document": path,
        "source_id": source_id,
        "case": case,
        "custom_id": finding.custom_id,
        "field": finding.field,
        "row": finding.row,
        "status": finding.status,
        "confidence": finding.confidence,
        "answered_by": finding.answered_by,
        "value": orjson.loads(finding.value),
        "quote": finding.quote,
        "page": finding.page,
        "start": finding.start,
        "end": finding.end,
        "url": url,
        "published": published,
        "reason": finding.reason,
        "candidates": orjson.loads(finding.candidates),
        "decision": None,
    }
    if detail:
        record |= {"document_id": document_id, "written": finding.written, "basis": finding.basis}
    return record


def of_run(
    db: Db, run: Run, *, case: str | None = None, detail: bool = False
) -> Iterator[dict[str, Any]]:
    """Stream the findings of a run, or of one of its cases."""
    query = select_findings(run.id)
    if case is not None:
        query = query.where(t.documents.c.case == case)
    pending = [stored(each) for each in blank(runs.spec_of(db, run), "pending", "not answered yet")]
    for row in db.execute(query.execution_options(yield_per=2000)):
        if row[7] is not None:
            yield shaped(row, detail=detail)
        else:
            yield from (shaped((*row[:7], *finding), detail=detail) for finding in pending)
