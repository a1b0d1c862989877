"""What a person reviews: one document with its findings and decisions, and the open flags."""

from dataclasses import dataclass
from typing import Literal

from sourcemark.cases.content import content_of
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import findings
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import decisions, documents, runs
from sourcemark.ledger.store.decisions import Decision, as_answered
from sourcemark.ledger.store.runs import Run

# The flags that wait for a person. The others are settled by a rule, or lack an input.
OPEN_FLAGS: dict[Literal["conflict", "check"], tuple[str, ...]] = {
    "conflict": ("open", "not_comparable"),
    "check": ("fail",),
}


@dataclass(frozen=True)
class ReviewedDocument:
    """One document of a run, with the machine's findings in detail and every decision on them."""

    spec: Spec
    findings: list[Record]
    history: dict[str, list[Decision]]  # by finding id
    adrift: list[Decision]  # those that fit none of these findings

    @property
    def document_id(self) -> int:
        return int(self.findings[0]["document_id"])

    def finding(self, name: str) -> Record | None:
        return next((each for each in self.findings if each["id"] == name), None)


def open_document(db: Db, run: Run, name: str) -> ReviewedDocument | None:
    """The document with this `source_id`, or the one that a finding's id belongs to."""
    source_id, _, rest = name.partition("-")
    copy = rest.partition("-")[2]
    every = findings.of_run(db, run, documents=findings.documents_of(db, [source_id]), detail=True)
    copies: dict[str, list[Record]] = {}
    for each in every:
        copies.setdefault("".join(each["id"].split("-")[2:]), []).append(as_answered(each))
    # A `source_id` alone names the first copy that is left.
    own = copies.get(copy if rest else min(copies, default=""))
    if not own:
        return None
    spec, made = runs.spec_of(db, run), decisions.on(db, [source_id]).get(source_id, [])
    history = findings.history(spec, own, findings.text_sha256(db, own[0]["document_id"]), made)
    placed = {decision.id for group in history.values() for decision in group}
    adrift = [each for each in made if each.id not in placed and each.is_of(own[0])]
    return ReviewedDocument(spec, own, history, adrift)


def content(db: Db, opened: ReviewedDocument) -> Content:
    document = documents.get_document(db, opened.document_id)
    assert document is not None
    pages = documents.get_pages(db, document.reading_id)
    return content_of(documents.get_reading(db, document.reading_id), pages, document.locale)
