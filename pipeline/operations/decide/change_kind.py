"""Recording the kind that a person gives a document, which is then to be asked again."""

from sourcemark.domain.decisions import meaning
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import KIND
from sourcemark.domain.validation import checked
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries.findings import text_sha256
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.files import kinds
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.keys import work_key
from sourcemark.pipeline.operations.decide.submitted import DecisionInput, DecisionRefused
from sourcemark.pipeline.operations.decide.values import still_shown
from sourcemark.pipeline.options import RunOptions


def change_kind(ledger: Ledger, run: Run, name: str, submitted: DecisionInput) -> None:
    """`name` is the id of the finding that gives the kind. It holds for the file's copies too."""
    engine = checked(RunOptions, run.options).make_engine()
    with ledger.writing() as db:
        opened, about = still_shown(db, run, name, submitted)
        submitted.check()
        spec, document = runs.spec_of(db, run), opened.document
        kind = next((each.name for each in spec.kinds if dumps(each.name) == submitted.value), None)
        if kind is None or submitted.action != "pick":
            raise DecisionRefused("Pick one of the spec's kinds.")
        shown = {"id": name, "document": document.path, "row": None}
        decision = submitted.decision(
            case=document.case,
            kind="finding",
            subject=document.source_id,
            topic=KIND,
            about={
                "run": run.name,
                "finding": shown | about.finding.to_json("status", "value"),
                "copy": document.copy,
                "meaning": meaning(spec, spec.leaves[KIND]),
                "anchor": None,
                "text_sha256": text_sha256(db, document.document_id),
                "changes": KIND,
            },
            value=kind,
        )
        decisions.add(db, [decision])
        kinds.reopen(db, run.id, document.source_id, work_key(engine, spec))
