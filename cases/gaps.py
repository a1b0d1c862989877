"""What a case's documents leave unanswered, and how much they cover."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date

from sourcemark.cases.required import lacking
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.reports import Gap
from sourcemark.domain.spec import KIND, OTHER, Field, Spec
from sourcemark.domain.values import display

# These are true of a whole document, so they are listed once and not for each field.
_OF_DOCUMENTS = ("unreadable", "failed", "pending")
_UNSETTLED = ("ambiguous", "unverified", "rejected")


def of_case(spec: Spec, sources: Sequence[CaseDocument]) -> list[Gap]:
    """Documents that were not read or answered, then doubtful findings, then silent fields."""
    documents = (gap for source in sources if (gap := _of_document(source)))
    findings = (
        _of_finding(finding)
        for source in sources
        for finding in source.findings
        if finding.current.status in _UNSETTLED
    )
    fields = (gap for field in spec.fields for gap in _of_field(spec, field, sources))
    # Such a document is asked nothing, which a report must not pass over.
    unsorted = (
        _gap("other_kind", None, [source], kind.current.reason or "it is none of the spec's kinds")
        for source in sources
        if spec.asked.sorts and not spec.of(OTHER).fields and source.kind == OTHER
        for kind in source.about(KIND)
        if kind.current.status == "not_stated"
    )
    return [*documents, *unsorted, *findings, *fields]


def of_requirements(spec: Spec, sources: Sequence[CaseDocument], today: date) -> list[Gap]:
    return [
        replace(
            _gap("missing_document", wanted.for_each or None, papers, f"{wanted.message}: {why}"),
            requirement=wanted.id,
            finding_ids=[subject.id] if subject else [],
            required_for=subject.current.value if subject else None,
        )
        for wanted, why, papers, subject in lacking(spec, sources, today)
    ]


def coverage(spec: Spec, sources: Sequence[CaseDocument]) -> dict[str, dict[str, int]]:
    states = Counter(source.state for source in sources)
    stated = {finding.current.whole for source in sources for finding in source.found}
    asked = {field.name for source in sources for field in spec.of(source.kind).fields}
    by_state = {state: states[state] for state in ("succeeded", *_OF_DOCUMENTS)}
    return {
        "documents": {"total": len(sources), **by_state},
        "fields": {"total": len(asked), "found": len(stated & asked)},
    }


def _gap(status: str, field: str | None, where: Sequence[CaseDocument], reason: str) -> Gap:
    return Gap(
        status=status,
        field=field,
        documents=[source.path for source in where],
        source_ids=[source.source_id for source in where],
        finding_ids=[],
        reason=reason,
    )


def _of_document(source: CaseDocument) -> Gap | None:
    # A document also fails for one unverified finding, which is a gap of its own.
    answered = source.state == "failed" and all(
        each.current.status != "failed" for each in source.findings
    )
    if source.state == "succeeded" or answered:
        return None
    return _gap(source.state, None, [source], source.reason or "it is not answered yet")


def _of_finding(finding: CaseFinding) -> Gap:
    now = finding.current
    reason = now.reason or f"it is {now.status}"
    if finding.decision:
        reason = f"{finding.decision.by} rejected it" + (f": {now.reason}" if now.reason else "")
    elif now.candidates:
        reason = f"it could be {' or '.join(map(display, now.candidates))}: {reason}"
    gap = _gap(now.status, now.field, [finding.document], reason)
    return replace(gap, finding_ids=[finding.id], candidates=now.candidates)


def _of_field(spec: Spec, field: Field, sources: Sequence[CaseDocument]) -> Iterator[Gap]:
    sources = [each for each in sources if each.about(field.name)] if spec.kinds else sources
    statuses = [{each.current.status for each in source.about(field.name)} for source in sources]
    silent = [each for each, own in zip(sources, statuses, strict=True) if own == {"not_stated"}]
    spoken = any(own - {"not_stated", *_OF_DOCUMENTS} for own in statuses)
    if not silent or (spoken and of_the_case(spec, field)):
        return
    if len(silent) == len(sources):
        reason = "no document states it"
    elif not spoken:
        reason = "no document that was read states it"
    else:
        reason = f"it is not stated in {len(silent):,} of {len(sources):,} documents"
    yield _gap("not_stated", field.name, silent, reason)


def of_the_case(spec: Spec, field: Field) -> bool:
    """Whether one document that states the field is enough."""
    return field.scope == "case" or any(each.period == field.name for each in spec.fields)
