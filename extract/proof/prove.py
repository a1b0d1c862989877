"""The proof: what a document's own text makes of an engine's pointers."""

from collections.abc import Sequence
from dataclasses import replace

from sourcemark.domain.findings import Answer, Finding, Pointer, doubted
from sourcemark.domain.spec import KIND, SUMMABLE, Field, Spec
from sourcemark.domain.values import canonical
from sourcemark.extract.content import Content
from sourcemark.extract.kinds import papers
from sourcemark.extract.proof import identity_papers, kinds
from sourcemark.extract.proof.embedded import EmbeddedInvoice
from sourcemark.extract.proof.evidence import examine, settle
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.proof.objections.missing_rows import with_gaps
from sourcemark.extract.proof.pictures import seen_on
from sourcemark.extract.proof.places import Locator
from sourcemark.extract.proof.rows import RowPointers, RowProver
from sourcemark.extract.proof.sums import check_sums
from sourcemark.normalize.typography import evened

# Raised whenever the same pointers and the same mentions can give another finding, as they can
# after a change to the label tables.
VERSION = "14"


def prove(
    content: Content, spec: Spec, answers: Sequence[Answer], *, failure: str | None = None
) -> list[Finding]:
    """Findings for every field, from one answer for each answered part, in the parts' order.

    `failure` is the reason that some other part has no answer. Under a spec with kinds, the first
    finding gives the kind, and the rest are for that kind's fields.
    """
    spec, silence = spec.for_engines, _silence(content, answers, failure)
    if not spec.sorts:
        return kinds.in_kind(content, spec, _of_fields(content, spec, answers, silence), None)
    kind = kinds.find_kind(content, spec, answers, silence)
    # A kind that only a picture shows is unproved, but the reviewer needs its fields' candidates.
    spec = spec.of(spec.kind_named(kind.candidates[0] if seen_on(kind) else kind.value))
    return [kind, *kinds.in_kind(content, spec, _of_fields(content, spec, answers, silence), kind)]


def _of_fields(
    content: Content, spec: Spec, answers: Sequence[Answer], silence: Finding
) -> list[Finding]:
    locator = Locator(content)
    embedded = EmbeddedInvoice(content, spec, locator)
    findings: list[Finding] = []
    for field in spec.fields:
        if field.columns or field.many:
            listed = _listed(content, locator, field, answers, silence)
            findings += map(embedded.unless_unseen, listed)
            continue
        evidence = [
            examine(content, field, pointer, answer, locator.places(pointer), spec.fields)
            for answer in answers
            for pointer in dict.fromkeys(answer.pointers.get(field.name, ()))
        ]
        left_out = _left_out(answers, field.name)
        unstated = left_out or replace(silence, field=field.name)
        if evidence and papers.is_of_identity_paper(field):
            findings.append(identity_papers.expiry(content, field, evidence, unstated))
        elif evidence:
            findings.append(embedded.compare(field, evidence) or settle(content, field, evidence))
        else:
            findings.append(unstated)
        if left_out and findings[-1].status == "found":
            findings[-1] = doubted(findings[-1], "the reply for another part left it out")
    findings = check_sums(spec, findings)
    for table in (field for field in spec.fields if field.columns):
        findings = with_gaps(content, spec, table, answers, findings)
    return findings


def reread(content: Content, spec: Spec, finding: Finding) -> Finding:
    """Derive a finding again from its citation, with no engine.

    Without `written`, the whole quote is the value's words, unless the value is a judged choice.
    A quote that is not at its place gives `unverified`. A finding that cites nothing is returned
    as it is. What rested on other findings or on the engine is not weighed again, so the
    confidence can fall but never rises.
    """
    field = spec.leaves.get(finding.field)
    if field is None or finding.citation is None or finding.status == "unverified":
        return finding
    page, start, end, quote, written = finding.citation
    if start is None or end is None or (spec.kinds and field.name == KIND):
        return finding
    text = content.page(page).text if page in content.by_number else ""
    judged = FIELD_TYPES[field.type].allowed and finding.value is not None
    words = written or (canonical(finding.value) if judged else quote)
    pointer = Pointer(page, quote, words, start, finding.confidence or "established")
    origin = Answer({}, {}, finding.answered_by or "", finding.custom_id)
    if not 0 <= start < end <= len(text) or quote != text[start:end]:
        again = Finding(field.name, "unverified", reason="the quote is not at its place")
    else:
        places = Locator(content).places(pointer)
        again = settle(content, field, [examine(content, field, pointer, origin, places)])
        if field.type == "text" and isinstance(finding.value, str) and again.value != finding.value:
            # The stored text says how a line-end hyphen was taken; it must still be those words.
            pointer = replace(pointer, value=finding.value)
            other = settle(content, field, [examine(content, field, pointer, origin, places)])
            spans = {each.citation and each.citation.written for each in (again, other)}
            again = other if len(spans) == 1 else again
    again = kinds.signed(field, again)
    readings = set(again.readings)
    if finding.status == "ambiguous" and readings and readings.issubset(finding.candidates):
        return finding  # its other candidates come from places that it does not cite
    if again.confidence and again.confidence == finding.confidence:
        again = replace(again, reason=finding.reason or again.reason)
    return replace(
        again, row=finding.row, answered_by=finding.answered_by, custom_id=finding.custom_id
    )


def _silence(content: Content, answers: Sequence[Answer], failure: str | None) -> Finding:
    """What it means that nothing was pointed at. Only a whole, answered document states nothing."""
    if failure is not None or not answers:
        return Finding("", "failed", reason=failure or "no part of the document was answered")
    first = answers[0]
    silence = Finding("", "not_stated", answered_by=first.answered_by, custom_id=first.custom_id)
    if content.partial:
        why = f": {'; '.join(content.warnings)}" if content.warnings else ""
        reason = f"part of the document could not be read{why}"
        return replace(silence, status="unreadable", reason=reason)
    return silence


def _left_out(answers: Sequence[Answer], *names: str) -> Finding | None:
    """The finding for a field that some reply neither answers nor calls not stated."""
    for answer in answers:
        if not answer.unanswered.isdisjoint(names):
            finding = Finding(names[0], "unverified", reason="the reply left it unanswered")
            return replace(finding, answered_by=answer.answered_by, custom_id=answer.custom_id)
    return None


def _listed(
    content: Content, locator: Locator, field: Field, answers: Sequence[Answer], silence: Finding
) -> list[Finding]:
    """A table's cells or a list's values, then a finding with no row if more may be missing."""
    columns = field.leaves
    given = [(cells, answer) for answer in answers for cells in _rows(field, answer) if any(cells)]
    rows = RowProver(content, locator, columns).prove(given) if given else []
    if summary := content.summary:  # its rows are stated again by the tags, and by a PDF's pages
        cited = ([c.citation.page for c in row if c and c.citation] for row in rows)
        rows = [r for r, pages in zip(rows, cited, strict=True) if summary.number in pages] or rows
    if field.many and field.type not in SUMMABLE:
        rows = _distinct(rows)
    blanks = [_left_out(answers, column.name, field.name) or silence for column in columns]
    findings = [
        replace(cell or blank, field=column.name, row=number)
        for number, row in enumerate(rows, 1)
        for column, cell, blank in zip(columns, row, blanks, strict=True)
    ]
    # Rows may be missing if a reply has an answer that fits no cell, or says nothing of the list.
    rowless = [answer for answer in answers if not _rows(field, answer)]
    names = (column.name for column in columns)
    silence = _left_out(answers, field.name) or _left_out(rowless, field.name, *names) or silence
    if not findings or silence.status != "not_stated":
        findings.append(replace(silence, field=field.name))
    return findings


def _rows(field: Field, answer: Answer) -> list[RowPointers]:
    if field.many:
        return [((pointer,),) for pointer in answer.pointers.get(field.name, ())]
    return [
        tuple(tuple(row.get(column.name, ())) for column in field.columns)
        for row in answer.tables.get(field.name, ())
    ]


def _distinct(rows: list[list[Finding | None]]) -> list[list[Finding | None]]:
    """A name or a date said twice is one value, whereas two equal payments are two."""
    kept: dict[object, list[Finding | None]] = {}
    for number, row in enumerate(rows):
        value = row[0] and row[0].value
        kept.setdefault(number if value is None else evened(canonical(value)).casefold(), row)
    return list(kept.values())
