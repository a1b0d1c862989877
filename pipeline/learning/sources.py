"""Examples from the ledger: a truth file's documents, or those that people decided about."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from sourcemark.cases.content import content_of
from sourcemark.domain.cases import CaseDocument
from sourcemark.domain.decisions import meaning
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Value, from_json
from sourcemark.extract.engines.learned.candidates import askable
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases, findings
from sourcemark.ledger.store import decisions, documents, runs
from sourcemark.pipeline.evaluation.decided import label_of
from sourcemark.pipeline.evaluation.truth_file import Cells, Labelled
from sourcemark.pipeline.learning.examples import Example


def example_of(db: Db, source: CaseDocument, labels: Mapping[str, Sequence[Cells]]) -> Example:
    document = documents.get_document(db, source.document_id)
    assert document is not None
    reading = documents.get_reading(db, document.reading_id)
    content = content_of(reading, documents.get_pages(db, document.reading_id), document.locale)
    return Example(source.path, content, labels, document_id=document.id, sha256=reading.sha256)


def of_truth(db: Db, run: str, rows: Mapping[str, Labelled]) -> Iterator[Example]:
    """From the run that read a truth file's documents. A cut file's labels go to its first part."""
    left = dict(rows)
    for source in list(cases.of_documents(db, runs.find(db, run))):
        whole = source.path.rpartition("/page")[0]
        if row := left.pop(source.path, None) or left.pop(whole, None):
            example = example_of(db, source, row.fields)
            yield replace(example, file=row.file, family=row.family or "")


def of_decisions(db: Db, spec: Spec) -> Iterator[Example]:
    """Each decided document, as the latest run that has it under a spec of this name left it."""
    left = set(findings.documents_of(db, decisions.subjects(db)))
    seen: set[str] = set()
    for run in runs.under(db, spec.name):
        then = runs.spec_of(db, run)
        shapes = {each.name: _shape(then, each) for each in askable(then)}
        fields = [each for each in askable(spec) if shapes.get(each.name) == _shape(spec, each)]
        for source in list(cases.of_documents(db, run, sorted(left))) if left else ():
            left.discard(source.document_id)
            labels, rejected = _decided(source, fields)
            if (labels or rejected) and source.source_id not in seen:
                seen.add(source.source_id)
                yield replace(example_of(db, source, labels), rejected=rejected)


def _shape(spec: Spec, field: Field) -> object:
    return [(leaf.name, meaning(spec, leaf)["shape"]) for leaf in field.leaves]


def _decided(
    source: CaseDocument, fields: Sequence[Field]
) -> tuple[dict[str, list[Cells]], dict[str, list[Value]]]:
    labels: dict[str, list[Cells]] = {}
    rejected: dict[str, list[Value]] = {}
    for field in fields:
        own = source.about(field.name)
        if (label := label_of(field, own)) is not None:
            rows = label if isinstance(label, list) else [label]
            labels[field.name] = [
                {f"{field.name}.{name}": cell for name, cell in row.items()}
                if field.columns
                else {field.name: row}
                for row in rows
            ]
            continue
        for each in own:
            leaf = next((one for one in field.leaves if one.name == each.finding.field), None)
            if leaf and each.decision and each.decision.value is None:
                # What the person saw, which a later model may no longer give.
                shown = each.decision.about["finding"]["value"]
                wrong = each.finding.candidates if shown is None else [from_json(leaf, shown)]
                rejected.setdefault(leaf.name, []).extend(wrong)
    return labels, {name: values for name, values in rejected.items() if values}
