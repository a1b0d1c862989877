"""Recording the kind that a person gives a document, which is then to be asked again."""

from sourcemark.cases.review import open_document
from sourcemark.domain.decisions import Decision, meaning
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import KIND
from sourcemark.domain.validation import checked
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries.findings import text_sha256
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.files import kinds
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.keys import work_key
from sourcemark.pipeline.operations.decide.submitted import (
    DecisionInput,
    DecisionRefused,
    StaleDecision,
)
from sourcemark.pipeline.options import RunOptions


def change_kind(ledger: Ledger, run: Run, name: str, submitted: DecisionInput) -> None:
    """`name` is the id of the finding that gives the kind. It holds for the file's copies too."""
    engine = checked(RunOptions, run.options).make_engine()
    with ledger.writing() as db:
        opened = open_document(db, run, name)
        if not opened or not (about := opened.finding(name)):
            raise StaleDecision
        submitted.follows(opened.history.get(name, []))
        submitted.check()
        spec, document = runs.spec_of(db, run), opened.document
        kind = next((each.name for each in spec.kinds if dumps(each.name) == submitted.value), None)
        if kind is None or submitted.action != "pick":
            raise DecisionRefused("Pick one of the spec's kinds.")
        shown = {"id": name, "document": document.path, "row": None}
        decision = Decision(
            case=document.case,
            kind="finding",
            subject=document.source_id,
            topic=KIND,
            about={
                "run": run.name,
                "finding": shown | about.finding.to_json("status", "value"),
                "meaning": meaning(spec, spec.leaves[KIND]),
                "anchor": None,
                "text_sha256": text_sha256(db, document.document_id),
                "changes": KIND,
            },
            action="pick",
            by=submitted.by,
            at=now(),
            reason=submitted.reason,
            value=kind,
        )
        decisions.add(db, [decision])
        kinds.reopen(db, run.id, document.source_id, work_key(engine, spec))
