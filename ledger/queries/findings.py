"""A run's findings, joined to their documents, as exports give them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson
from sqlalchemy import select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.decisions import Decision, applied, history
from sourcemark.domain.findings import Finding, blank
from sourcemark.domain.spec import Spec
from sourcemark.ledger.by_keys import KEYS, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries.added import with_added
from sourcemark.ledger.records import StoredFinding, loaded, stored
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.runs import Run

DOCUMENT = ("id", "path", "source_id", "case", "copy", "url", "published")
DETAIL = ("document_id", "written", "basis")
_DOCUMENTS_AT_ONCE = 200


def finding_id(source_id: str, digest: str, copy: int) -> str:
    """It survives a rename, and differs between duplicates within a case."""
    return f"{source_id}-{digest}-{copy}" if copy else f"{source_id}-{digest}"


def shaped(row: Any, kind: str, *, detail: bool = False) -> dict[str, Any]:
    """A finding as exports give it. `detail` adds the keys in `DETAIL`."""
    document_id, path, source_id, case, copy, url, published = row[:7]
    finding = StoredFinding._make(row[7:])
    record = {
        "id": finding_id(source_id, finding.digest, copy),
        "document": path,
        "source_id": source_id,
        "case": case,
        "custom_id": finding.custom_id,
        "kind": kind,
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
        "machine": None,
    }
    if detail:
        record.update(zip(DETAIL, (document_id, finding.written, finding.basis), strict=True))
    return record


def _all_shaped(rows: Sequence[Any], spec: Spec, detail: bool) -> Iterator[dict[str, Any]]:
    """Every finding has the kind, so exports give the one for it only if there is no other."""
    kind = spec.kind
    if spec.sorts and rows:
        kind = spec.kind_named(orjson.loads(StoredFinding._make(rows[0][7:]).value))
        rows = rows if detail else rows[1:] or rows
    return (shaped(row, kind, detail=detail) for row in rows)


def of_run(
    db: Db,
    run: Run,
    *,
    case: str | None = None,
    documents: Sequence[int] | None = None,
    detail: bool = False,
) -> Iterator[dict[str, Any]]:
    """Stream a run's findings, or one case's, or some documents', after people's decisions."""
    spec = runs.spec_of(db, run)
    pending = unanswered(spec)
    for chunk in _documents(db, run.id, case, documents):
        made = decisions.on(db, {rows[0].source_id for rows in chunk})
        for rows in chunk:
            if rows[0].digest is None:
                rows = [(*rows[0][:7], *finding) for finding in pending]
            if own := made.get(rows[0][2]):
                yield from decided(rows, spec, text_sha256(db, rows[0][0]), own, detail=detail)
            else:
                yield from _all_shaped(rows, spec, detail)


def unanswered(spec: Spec) -> list[StoredFinding]:
    return [stored(each) for each in blank(spec, "pending", "not answered yet")]


def decided(
    rows: Sequence[Any], spec: Spec, text: str, made: Sequence[Decision], *, detail: bool = False
) -> Iterator[dict[str, Any]]:
    """One document's findings after the decisions on its `source_id`. `text` is its text's hash."""
    if made and rows:
        document, kept = rows[0][:7], [row[7:] for row in rows]
        first = finding_id(document[2], kept[0][0], document[4])
        rows = [(*document, *each) for each in with_added(spec, first, kept, made)]
    machine = by_id(spec, rows) if made else {}
    placed = history(spec, machine, text, made)
    for record in _all_shaped(rows, spec, detail):
        if own := placed.get(record["id"]):
            before = machine[record["id"]]
            record |= applied(spec, before, own[-1], text).to_json()
            record |= {"decision": own[-1].shown(), "machine": before.to_json()}
        yield record


def by_id(spec: Spec, rows: Sequence[Any]) -> dict[str, Finding]:
    """The machine's findings, from rows for `shaped`."""
    return {finding_id(row[2], row[7], row[4]): loaded(spec, row[7:]) for row in rows}


def text_sha256(db: Db, document_id: int) -> str:
    query = select(t.readings.c.pages_sha256).join_from(
        t.documents, t.readings, t.readings.c.id == t.documents.c.reading_id
    )
    return str(db.scalar(query.where(t.documents.c.id == document_id)))


def documents_of(db: Db, source_ids: Iterable[str]) -> list[int]:
    """Every document that has had one of these contents, under any name and in any run."""
    query = select(t.documents.c.id).where(t.documents.c.source_id.in_(KEYS))
    return sorted(values_for(db, query, source_ids))


def established_by_model(db: Db, run_id: int) -> list[int]:
    """The run's documents that have an established finding from a request, the newest first."""
    f, number = t.findings.c, t.members.c.document_id
    query = select(number).join_from(t.members, t.findings, f.proof_id == t.members.c.proof_id)
    query = query.where(f.custom_id.is_not(None), f.confidence == "established")
    return sorted(set(db.scalars(query.where(t.members.c.run_id == run_id))), reverse=True)


def _documents(
    db: Db, run_id: int, case: str | None, documents: Sequence[int] | None
) -> Iterator[list[list[Any]]]:
    """Each document's rows for `shaped`, in the run's order. A pending one has a row of nulls."""
    query = (
        select(*(t.documents.c[name] for name in DOCUMENT))
        .add_columns(*(t.findings.c[name] for name in StoredFinding._fields))
        .join_from(t.members, t.documents, t.documents.c.id == t.members.c.document_id)
        .outerjoin(t.findings, t.findings.c.proof_id == t.members.c.proof_id)
        .where(t.members.c.run_id == run_id)
        .order_by(t.members.c.position, t.findings.c.position)
    )
    queries = [query]
    if case is not None or documents is not None:
        places = chunks(positions(db, run_id, case, documents))
        queries = [query.where(t.members.c.position.in_(chunk)) for chunk in places]
    for each in queries:
        rows = db.execute(each.execution_options(yield_per=2000))
        grouped = (list(group) for _, group in groupby(rows, itemgetter(0)))
        yield from chunks(grouped, _DOCUMENTS_AT_ONCE)


def positions(db: Db, run_id: int, case: str | None, documents: Sequence[int] | None) -> list[int]:
    # `+ 0` keeps a planner from walking the whole run to find a few documents.
    query = (
        select(t.members.c.position)
        .join_from(t.documents, t.members, t.members.c.document_id == t.documents.c.id)
        .where(t.members.c.run_id + 0 == run_id)
    )
    if case is not None:
        query = query.where(t.documents.c.case == case)
    if documents is None:
        return sorted(db.scalars(query))
    return sorted(values_for(db, query.where(t.documents.c.id.in_(KEYS)), documents))
