"""People's decisions as a truth file, for `eval`."""

from collections.abc import Iterable, Iterator

from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.findings import Finding
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.evaluation.truth_file import LabelledRow, as_label, scored


def of_run(db: Db, run: Run) -> Iterator[Record]:
    """A row for each document with a value that a person vouched for.

    A rejection says what a value is not, so it gives no label. A list or a table gives one only
    when every row has been decided, since a part of it would be scored as the whole.
    """
    fields = scored(runs.spec_of(db, run))
    decided = findings.documents_of(db, decisions.subjects(db))
    for source in cases.of_documents(db, run, decided):
        labels = ((field, vouched(source.about(field.name))) for field in fields)
        if known := {field.name: as_label(field, rows) for field, rows in labels if rows}:
            document = documents.get_document(db, source.document_id)
            assert document is not None
            yield {"file": document.path, "locale": document.locale, "fields": known}


def vouched(own: list[CaseFinding]) -> list[LabelledRow]:
    """A field's rows, if a person has decided all that it states."""
    decided = all(each.decision or each.current.status == "not_stated" for each in own)
    return rows_of(each.current for each in own) if decided else []


def rows_of(stated: Iterable[Finding]) -> list[LabelledRow]:
    rows: dict[int | None, LabelledRow] = {}
    for each in stated:
        if each.value is not None:
            rows.setdefault(each.row, {})[each.field] = each.value
    return list(rows.values())
