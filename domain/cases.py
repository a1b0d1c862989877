"""A case's documents in a run, each with its findings and people's decisions on them."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sourcemark.domain.decisions import Decision, is_added
from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import KIND


@dataclass(slots=True, eq=False)
class CaseDocument:
    """A document of the run. `state` and `reason` are those of the run's summary."""

    document_id: int
    case: str
    path: str
    source_id: str
    copy: int
    published: str | None
    url: str | None
    state: str
    reason: str | None
    findings: list["CaseFinding"] = field(default_factory=list)
    kind: str = ""
    pages: Callable[[], Sequence[Page]] = tuple  # read from the ledger when called
    decided_subjects: Container[str] = ()  # among them, its case's conflicts that a person decided

    def about(self, name: str) -> list["CaseFinding"]:
        """A field's findings. A table's are its cells, and a column's include the table's own."""
        own, cells = (name, name.partition(".")[0]), f"{name}."
        return [
            each
            for each in self.findings
            if each.finding.field in own or each.finding.field.startswith(cells)
        ]

    @property
    def found(self) -> list["CaseFinding"]:
        """Its findings that have a value, after people's decisions."""
        return [each for each in self.findings if each.current.status == "found"]

    @property
    def machine(self) -> dict[str, Finding]:
        """Its findings as the machine left them, by id."""
        return {each.id: each.finding for each in self.findings if not each.added}

    @property
    def decided(self) -> bool:
        return any(each.decision for each in self.findings)


class CaseFinding(NamedTuple):
    """A finding in its document."""

    id: str
    document: CaseDocument
    finding: Finding  # as the machine left it
    current: Finding  # with the decision applied
    decision: Decision | None = None

    @property
    def added(self) -> bool:
        return is_added(self.finding.answered_by, self.finding.row)

    @property
    def by_hand(self) -> bool:
        return self.decision is not None and self.decision.action == "enter"


def by_row(findings: Iterable[CaseFinding]) -> dict[int | None, dict[str, CaseFinding]]:
    """A table's cells, by row and then by column."""
    rows: dict[int | None, dict[str, CaseFinding]] = {}
    for each in findings:
        rows.setdefault(each.current.row, {})[each.current.column] = each
    return rows


def unsorted(every: Sequence[CaseDocument]) -> list[str]:
    """What is wrong with each document that might be of any kind, or say anything."""
    doubts = []
    for each in every:
        if each.state in ("unreadable", "pending"):
            doubts.append(f"{each.path} is {each.state}")
        elif any(f.current.status not in ("found", "not_stated") for f in each.about(KIND)):
            doubts.append(f"the kind of {each.path} is not settled")
    return doubts
