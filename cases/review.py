"""What a person reviews: one document with its findings and decisions, and the open flags."""

from dataclasses import dataclass

from sourcemark.cases.content import content_of
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.decisions import Decision, history
from sourcemark.domain.flags import CheckResult, Conflict, Decidable
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, findings
from sourcemark.ledger.store import decisions, flags, runs
from sourcemark.ledger.store.files import documents
from sourcemark.ledger.store.runs import Run

UNSETTLED = ("open", "not_comparable")


@dataclass(frozen=True)
class ReviewedDocument:
    """One document of a run, and every decision on its findings."""

    spec: Spec
    document: CaseDocument
    history: dict[str, list[Decision]]  # by finding id
    adrift: list[Decision]  # those that fit none of its findings

    def finding(self, name: str) -> CaseFinding | None:
        return next((each for each in self.document.findings if each.id == name), None)


def open_document(db: Db, run: Run, name: str) -> ReviewedDocument | None:
    """The document with this `source_id`, or the one that a finding's id belongs to."""
    source_id, _, rest = name.partition("-")
    every = cases.of_documents(db, run, findings.documents_of(db, [source_id]))
    copies = {str(each.copy or ""): each for each in every}
    # A `source_id` alone names the first copy that is left.
    own = copies.get(rest.partition("-")[2] if rest else min(copies, default=""))
    if not own:
        return None
    spec, made = runs.spec_of(db, run), decisions.on(db, [source_id]).get(source_id, [])
    listed = {each.id: each.finding for each in own.findings}
    by_id = history(spec, listed, findings.text_sha256(db, own.document_id), made)
    placed = {decision.id for group in by_id.values() for decision in group}
    adrift = [each for each in made if each.id not in placed and each.is_of(own.findings[0].id)]
    return ReviewedDocument(spec.of(own.kind), own, by_id, adrift)


def open_flags(db: Db, run: Run, case: str | None) -> list[Decidable]:
    """The flags that are for a person. The others are settled by a rule, or lack an input."""
    return [
        *flags.listed(db, run, Conflict, outcomes=UNSETTLED, case=case),
        *flags.listed(db, run, CheckResult, outcomes=["fail"], case=case),
    ]


def content(db: Db, opened: ReviewedDocument) -> Content:
    document = documents.get_document(db, opened.document.document_id)
    assert document is not None
    pages = documents.get_pages(db, document.reading_id)
    return content_of(documents.get_reading(db, document.reading_id), pages, document.locale)
