"""Recording a list member or a table row that the machine missed."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from sourcemark.cases.review import ReviewedDocument, content, open_document
from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import PERSON, Decision, field_named
from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import Field
from sourcemark.domain.values import to_json
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries import added, findings
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.operations.decide.approvals import record
from sourcemark.pipeline.operations.decide.submitted import (
    DecisionInput,
    DecisionRefused,
    StaleDecision,
)
from sourcemark.pipeline.operations.decide.values import on_finding, read_entered


def list_of(opened: ReviewedDocument, about: CaseFinding) -> Field | None:
    """The list or table that a finding is of, if any."""
    field = field_named(opened.spec, about.finding.field.partition(".")[0])
    return field if field and (field.many or field.columns) else None


def additions(opened: ReviewedDocument) -> list[Decision]:
    """The decisions that added the document's rows, oldest first."""
    made = (each for own in opened.history.values() for each in own if each.about.get("added"))
    return sorted(made, key=lambda each: each.id)


def add_row(
    ledger: Ledger, run: Run, name: str, cells: Sequence[str], submitted: DecisionInput
) -> bool:
    """Add to the list or table of the finding `name`. `cells` has each column, as typed."""
    with ledger.writing() as db:
        opened = open_document(db, run, name)
        about = opened.finding(name) if opened else None
        field = list_of(opened, about) if opened and about else None
        if not (opened and field and len(cells) == len(field.leaves)):
            raise StaleDecision
        submitted.follows(additions(opened))
        submitted.check()
        text, document = content(db, opened), opened.document
        typed = {leaf: cell for leaf, cell in zip(field.leaves, cells, strict=True) if cell.strip()}
        if not typed:
            raise DecisionRefused("Type the value to add.")
        values = {leaf.name: read_entered(text, leaf, words) for leaf, words in typed.items()}
        own, stated = document.about(field.name), to_json(values)
        if field.many and added.rows_stating(opened.spec, (e.current for e in own), stated):
            raise DecisionRefused("The list has that value already.")
        alike = added.rows_stating(opened.spec, document.machine.values(), stated)
        row = {"name": uuid4().hex, "field": field.name, "cells": stated, "alike": alike}
        number, made = 1 + max(each.finding.row or 0 for each in own), []
        for leaf, words in typed.items():
            digest = added.cell_digest(row["name"], leaf.name)
            blank = Finding(leaf.name, "not_stated", number, answered_by=PERSON)
            cell_id = findings.finding_id(document.source_id, digest, document.copy)
            cell = CaseFinding(cell_id, document, blank, blank)
            entry = replace(submitted, action="enter", entered=words)
            decision = on_finding(db, run, opened, cell, entry, (values[leaf.name], None))
            made.append(replace(decision, about=decision.about | {"added": row}))
        return record(db, run, made)
