"""A case's report and a run's, and their JSON.

Claims, syntheses and verdicts are JSON throughout. They hold a model's words, and no values.
"""

from dataclasses import dataclass

from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.flags import CheckResult, Conflict, Decidable, Duplicate
from sourcemark.domain.keys import Json
from sourcemark.domain.payables import SupplierAccount, accounts_json
from sourcemark.domain.values import Value, to_json


@dataclass(frozen=True, kw_only=True)
class Gap:
    """Something that a case's documents leave unanswered."""

    status: str
    field: str | None
    documents: list[str]
    source_ids: list[str]
    finding_ids: list[str]
    candidates: tuple[Value, ...] = ()
    reason: str
    requirement: str | None = None  # the one that asks for a missing document
    required_for: Value | None = None

    def to_json(self) -> Json:
        own: Json = to_json(vars(self))
        required = {"requirement": own.pop("requirement"), "for": own.pop("required_for")}
        return own | required if self.requirement else own


@dataclass(frozen=True)
class ReportHeading:
    run: str
    revision: int
    status: str
    spec: str
    date: str


@dataclass(frozen=True, kw_only=True)
class CaseReport:
    case: str
    heading: ReportHeading
    claims: list[Json]
    rejected: list[Json]
    synthesis: Json | None
    conflicts: list[Conflict]
    duplicates: list[Duplicate]
    payables: list[SupplierAccount] | None  # None if the spec is not for them
    gaps: list[Gap]
    coverage: dict[str, dict[str, int]]
    checks: list[CheckResult]
    verdict: Json | None
    sources: list[CaseDocument]

    @property
    def findings(self) -> list[CaseFinding]:
        """Those that a claim, a reason or a gap can cite."""
        citable = ("found", "ambiguous", "unverified", "rejected")
        return [f for each in self.sources for f in each.findings if f.current.status in citable]

    def to_json(self) -> Json:
        return {
            "case": self.case,
            **vars(self.heading),
            "claims": self.claims,
            "rejected": self.rejected,
            "synthesis": self.synthesis,
            "conflicts": [*map(_with_decision, self.conflicts)],
            "duplicates": [each.to_json() for each in self.duplicates],
            **({} if self.payables is None else {"payables": accounts_json(self.payables)}),
            "gaps": [each.to_json() for each in self.gaps],
            "coverage": self.coverage,
            "checks": [*map(_with_decision, self.checks)],
            "verdict": self.verdict,
            "sources": [*map(_source, self.sources)],
            "findings": [*map(_finding, self.findings)],
        }


@dataclass(frozen=True, kw_only=True)
class RunReport:
    heading: ReportHeading
    counts: Json  # those of the run's summary
    conflicts: list[Conflict]
    checks: list[CheckResult]  # those that did not pass
    verdicts: list[Json]
    pending: int
    missing_documents: list[tuple[str, Gap]] | None  # each after its case, if they were asked for

    @property
    def gaps(self) -> list[Gap]:
        return [gap for _, gap in self.missing_documents or ()]

    def to_json(self) -> Json:
        gaps = [{"case": case, **gap.to_json()} for case, gap in self.missing_documents or ()]
        return {
            **vars(self.heading),
            "counts": self.counts,
            "conflicts": [{"case": each.case, **_with_decision(each)} for each in self.conflicts],
            "checks": [{"case": each.case, **_with_decision(each)} for each in self.checks],
            "verdicts": self.verdicts,
            "pending": self.pending,
            **({} if self.missing_documents is None else {"gaps": gaps}),
        }


def _with_decision(flag: Decidable) -> Json:
    return flag.to_json() | {"decision": flag.decision and flag.decision.shown()}


def _source(source: CaseDocument) -> Json:
    return {
        "source_id": source.source_id,
        "document": source.path,
        "kind": source.kind,
        "published": source.published,
        "url": source.url,
        "state": source.state,
    }


def _finding(finding: CaseFinding) -> Json:
    return {
        "id": finding.id,
        "document": finding.document.path,
        "source_id": finding.document.source_id,
        "field": finding.current.field,
        "row": finding.current.row,
        **finding.current.to_json("status", "confidence", "value", "quote", "page"),
        "decision": finding.decision and finding.decision.shown(),
    }
