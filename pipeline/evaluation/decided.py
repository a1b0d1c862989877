"""People's decisions as a truth file, for `eval`."""

from collections.abc import Iterator
from typing import Any

from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.spec import Field
from sourcemark.domain.values import to_json
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.evaluation.truth_file import scored


def of_run(db: Db, run: Run) -> Iterator[Record]:
    """A row for each document with a value that a person vouched for.

    A rejection says what a value is not, so it gives no label. A list or a table gives one only
    when every row has been decided, since a part of it would be scored as the whole.
    """
    fields = scored(runs.spec_of(db, run))
    decided = findings.documents_of(db, decisions.subjects(db))
    for source in cases.of_documents(db, run, decided):
        labels = {field.name: label_of(field, source.about(field.name)) for field in fields}
        if known := {name: label for name, label in labels.items() if label is not None}:
            document = documents.get_document(db, source.document_id)
            assert document is not None
            yield {"file": document.path, "locale": document.locale, "fields": to_json(known)}


def label_of(field: Field, own: list[CaseFinding]) -> Any:
    if any(each.current.status != "not_stated" and not each.decision for each in own):
        return None
    vouched = [each.current for each in own if each.current.value is not None]
    if not field.columns:
        stated = [each.value for each in vouched]
        return (stated if field.many else stated[0]) if stated else None
    rows: dict[int | None, Record] = {}
    for each in vouched:
        rows.setdefault(each.row, {})[each.field.partition(".")[2]] = each.value
    return list(rows.values()) or None
