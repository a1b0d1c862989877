"""What a person reviews: a document with its findings, decisions and file, and the open flags."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sourcemark.cases.content import content_of
from sourcemark.cases.report import build
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.decisions import Decision, history
from sourcemark.domain.flags import CheckResult, Conflict, Decidable
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import cases, findings
from sourcemark.ledger.records import Reading
from sourcemark.ledger.store import decisions, flags, runs
from sourcemark.ledger.store.files import documents, packets, pictures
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


class ReviewedPacket(NamedTuple):
    """The file of several pages that a document is, or is cut from."""

    path: str
    sha256: str
    packet: packets.Packet
    history: list[Decision]  # on its cuts


@dataclass(frozen=True)
class StoredFile:
    """The file that a document was read from, which for a part is the whole packet."""

    name: str
    reading: Reading
    original: Path | None  # if it was kept

    def sent_picture(self, db: Db, number: int) -> str | None:
        """The hash of the picture that a model was shown, if it is still kept."""
        file = self.reading.sha256
        sent = pictures.of_files(db, [file], kept=True)[file].get(number)
        return sent.sha256 if sent else None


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


def open_packet(db: Db, document_id: int) -> ReviewedPacket | None:
    document = documents.get_document(db, document_id)
    if not document or not (packet := packets.packet_of(db, document.reading_id)):
        return None
    sha256 = documents.get_reading(db, packet.file_id).sha256
    whole = packet.file_id == document.reading_id
    path = document.path if whole else document.path.rpartition("/")[0]
    return ReviewedPacket(path, sha256, packet, packets.decided(db, document.case, sha256))


def stored_file(ledger: Ledger, db: Db, source_id: str) -> StoredFile | None:
    known = findings.documents_of(db, [source_id])
    if not (document := known and documents.get_document(db, max(known))):
        return None
    reading = documents.get_reading(db, document.reading_id)
    name = PurePosixPath((open_packet(db, document.id) or document).path).name
    kept = ledger.originals.path(reading.sha256)
    return StoredFile(name, reading, kept if kept.is_file() else None)


def open_flags(db: Db, run: Run, case: str | None) -> list[Decidable]:
    """The flags that are for a person. The others are settled by a rule, or lack an input."""
    return [
        *flags.listed(db, run, Conflict, outcomes=UNSETTLED, case=case),
        *flags.listed(db, run, CheckResult, outcomes=["fail"], case=case),
    ]


def standing_flag(db: Db, run: Run, case: str, subject: str) -> Decidable | None:
    """An open flag by its name. A case's report may show one that its run did not store, if an
    earlier release made the run or a person has since decided a finding in another."""
    found = [each for each in open_flags(db, run, case) if each.subject == subject]
    if not found and run.finished and any(cases.sources(db, run, case=case, fields=())):
        report = build.of_case(db, run, case, synthesis=False)
        shown: list[Decidable] = [*report.conflicts, *report.checks]
        found = [e for e in shown if e.subject == subject and e.outcome in (*UNSETTLED, "fail")]
    return next(iter(found), None)


def content(db: Db, opened: ReviewedDocument) -> Content:
    document = documents.get_document(db, opened.document.document_id)
    assert document is not None
    pages = documents.get_pages(db, document.reading_id)
    return content_of(documents.get_reading(db, document.reading_id), pages, document.locale)
