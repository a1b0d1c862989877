"""People's decisions as a truth file, for `eval`."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from sourcemark.domain.spec import Field
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import decisions, documents, runs
from sourcemark.ledger.store.runs import Run


def of_run(db: Db, run: Run) -> Iterator[Record]:
    """A row for each document with a value that a person vouched for.

    A rejection says what a value is not, so it gives no label. A list or a table gives one only
    when every row has been decided, since a part of it would be scored as the whole.
    """
    fields = runs.spec_of(db, run).fields
    decided = findings.documents_of(db, decisions.subjects(db))
    every = findings.of_run(db, run, documents=decided, detail=True)
    for document_id, group in groupby(every, itemgetter("document_id")):
        own = list(group)
        labels = {field.name: _label(field, own) for field in fields}
        if known := {name: label for name, label in labels.items() if label is not None}:
            document = documents.get_document(db, document_id)
            assert document is not None
            yield {"file": document.path, "locale": document.locale, "fields": known}


def _label(field: Field, of_document: list[Record]) -> Any:
    own = [each for each in of_document if each["field"].partition(".")[0] == field.name]
    if any(each["status"] != "not_stated" and not each["decision"] for each in own):
        return None
    vouched = [each for each in own if each["decision"] and each["value"] is not None]
    if not field.columns:
        stated = [each["value"] for each in vouched]
        return (stated if field.many else stated[0]) if stated else None
    rows: dict[int, Record] = {}
    for each in vouched:
        rows.setdefault(each["row"], {})[each["field"].partition(".")[2]] = each["value"]
    return list(rows.values()) or None
