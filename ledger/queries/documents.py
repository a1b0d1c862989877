"""A run's documents, a record for each, as `export --documents` gives them."""

from collections.abc import Iterator

import orjson
from sqlalchemy import func, select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.flags import Duplicate
from sourcemark.domain.spec import KIND
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries.findings import finding_id
from sourcemark.ledger.records import Record
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import flags, runs
from sourcemark.ledger.store.files import packets
from sourcemark.ledger.store.runs import MEMBERS, Run

_AT_ONCE = 200


def of_run(db: Db, run: Run, *, pages: bool = True, case: str | None = None) -> Iterator[Record]:
    """In the run's order. Without `pages`, which takes each document's text, that key is null."""
    spec, d, f = runs.spec_of(db, run), t.documents.c, t.findings.c
    shown = (f.proof_id == t.members.c.proof_id) & (f.position == 0) & (f.field == KIND)
    query = (
        select(d.path, d.source_id, d.case, d.copy, d.reading_id)
        .add_columns(func.coalesce(t.proofs.c.state, "pending").label("state"))
        .add_columns(f.digest, f.value, f.confidence, f.quote, f.page, f.reason)
        .select_from(MEMBERS)
        .outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id)
        .outerjoin(t.findings, shown & spec.sorts)
        .where(t.members.c.run_id == run.id)
        .order_by(t.members.c.position)
    )
    rows = db.execute(query if case is None else query.where(d.case == case)).all()
    first = {row.source_id: row.path for row in sorted(rows, key=lambda row: -row.copy)}
    copied = {
        each.document: each.duplicate_of for each in flags.listed(db, run, Duplicate, case=case)
    }
    originals = set(copied.values())
    for row in rows:
        if first[row.source_id] != row.path and row.path not in originals:
            copied.setdefault(row.path, first[row.source_id])
    for chunk in chunks(rows, _AT_ONCE):
        spans = _spans(db, {row.reading_id for row in chunk}) if pages else {}
        for row in chunk:
            yield {
                "document": row.path,
                "source_id": row.source_id,
                "case": row.case,
                "kind": spec.kind_named(orjson.loads(row.value or "null")),
                "pages": spans.get(row.reading_id),
                "duplicate_of": copied.get(row.path),
                "state": row.state,
                "kind_id": row.digest and finding_id(row.source_id, row.digest, row.copy),
                "kind_confidence": row.confidence,
                "kind_quote": row.quote,
                "kind_page": row.page,
                "kind_reason": row.reason,
            }


def _spans(db: Db, reading_ids: set[int]) -> dict[int, list[int]]:
    read = ((n, orjson.loads(pages)) for n, pages in packets.stored_pages(db, reading_ids))
    return {number: [pages[0]["number"], pages[-1]["number"]] for number, pages in read if pages}
