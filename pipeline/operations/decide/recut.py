"""Recording where a person says that the documents of a file start."""

from collections.abc import Sequence
from dataclasses import replace

from sourcemark.cases.review import open_packet
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import decisions
from sourcemark.ledger.store.files import documents, packets
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.operations.decide.submitted import DecisionInput, DecisionRefused


def decide_cuts(
    ledger: Ledger, run: Run, document_id: int, starts: Sequence[int], submitted: DecisionInput
) -> None:
    """From the next run on, the document's file is cut before these pages and no others."""
    with ledger.writing() as db:
        document = documents.get_document(db, document_id)
        if not document or not (opened := open_packet(db, document_id)):
            raise DecisionRefused("This document cannot be cut.")
        file, sha256, packet, history = opened
        submitted.follows(history)
        submitted.check()
        pages = packet.cuts.pages
        if not all(1 < page <= pages for page in starts):
            raise DecisionRefused(f"A later document starts on a page from 2 to {pages:,}.")
        about = {"run": run.name, "file": file, "sha256": sha256, "source_id": document.source_id}
        decision = replace(submitted, action="select").decision(
            case=document.case,
            kind="cuts",
            subject=packets.subject_of(document.case, sha256),
            topic="cuts",
            about=about | {"machine": [*packet.cuts.evidence.items()]},
            value=sorted(set(starts)),
        )
        decisions.add(db, [decision])
