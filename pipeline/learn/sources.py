"""Examples from the ledger: a truth file's documents, people's decisions, a model's findings."""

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
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.files import documents
from sourcemark.pipeline.evaluation.decided import rows_of, vouched
from sourcemark.pipeline.evaluation.truth_file import Labelled, LabelledRow
from sourcemark.pipeline.learn.examples import Example

# More take minutes and gigabytes, and add little.
MOST_EXAMPLES = 1000


def example_of(
    db: Db, source: CaseDocument, labels: Mapping[str, Sequence[LabelledRow]]
) -> Example:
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
        fields = _unchanged(spec, runs.spec_of(db, run))
        for source in list(cases.of_documents(db, run, sorted(left))) if left else ():
            left.discard(source.document_id)
            labels, rejected = _decided(source, fields)
            if (labels or rejected) and source.source_id not in seen:
                seen.add(source.source_id)
                yield replace(example_of(db, source, labels), rejected=rejected)


def _unchanged(spec: Spec, then: Spec) -> list[Field]:
    shapes = {each.name: _shape(then, each) for each in askable(then)}
    return [each for each in askable(spec) if shapes.get(each.name) == _shape(spec, each)]


def _shape(spec: Spec, field: Field) -> object:
    return [(leaf.name, meaning(spec, leaf)["shape"]) for leaf in field.leaves]


def _decided(
    source: CaseDocument, fields: Sequence[Field]
) -> tuple[dict[str, list[LabelledRow]], dict[str, list[Value]]]:
    labels: dict[str, list[LabelledRow]] = {}
    rejected: dict[str, list[Value]] = {}
    for field in fields:
        own = source.about(field.name)
        if rows := vouched(own):
            labels[field.name] = rows
            continue
        for each in own:
            leaf = next((one for one in field.leaves if one.name == each.finding.field), None)
            if leaf and each.decision and each.decision.value is None:
                # What the person saw, which a later model may no longer give.
                shown = each.decision.about["finding"]["value"]
                wrong = each.finding.candidates if shown is None else [from_json(leaf, shown)]
                rejected.setdefault(leaf.name, []).extend(wrong)
    return labels, {name: values for name, values in rejected.items() if values}


def with_findings(db: Db, spec: Spec, given: Sequence[Example], endpoint: str) -> list[Example]:
    """The examples, and a model's established findings wherever no person has said anything.

    Only this endpoint's count, so that a rehearsal's answers are never learned as Claude's.
    """
    examples = {(each.sha256, _texts(each)): each for each in given}
    seen: set[int] = set()
    for run in runs.under(db, spec.name):
        if run.options["endpoint"] != endpoint or run.name.startswith(runs.EVALUATION):
            continue
        fields = _unchanged(spec, runs.spec_of(db, run))
        new = [number for number in findings.established_by_model(db, run.id) if number not in seen]
        room = max(MOST_EXAMPLES - len(examples), 0)
        for source in list(cases.of_documents(db, run, new[:room])):
            seen.add(source.document_id)
            if labels := _established(source, fields):
                found = example_of(db, source, {})
                old = examples.get(key := (found.sha256, _texts(found)), found)
                labels = {n: rows for n, rows in labels.items() if not _is_rejected(old, n)}
                examples[key] = replace(old, labels={**labels, **old.labels})
        if len(examples) >= MOST_EXAMPLES:
            break
    return list(examples.values())


def _texts(example: Example) -> tuple[str, ...]:
    return tuple(page.text for page in example.content.pages)


def _is_rejected(example: Example, name: str) -> bool:
    return any(leaf.partition(".")[0] == name for leaf in example.rejected)


def _established(source: CaseDocument, fields: Sequence[Field]) -> dict[str, list[LabelledRow]]:
    labels: dict[str, list[LabelledRow]] = {}
    for field in fields:
        own = source.about(field.name)
        stated = [each.finding for each in own if each.finding.status != "not_stated"]
        sure = all(each.custom_id and each.confidence == "established" for each in stated)
        if stated and sure and not any(each.decision for each in own):
            labels[field.name] = rows_of(stated)
    return labels
