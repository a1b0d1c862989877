"""What a verification found: how many checks pass, and which do not."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from sourcemark.audit import checks
from sourcemark.audit.checks import AuditCheck
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.queries.evidence import DocumentEvidence

# One cut in the chain can leave every later row without its event, and nobody reads them all.
MOST_LISTED = 1000
# Documents travel to a worker together, up to this many or this much text.
_GROUP_DOCUMENTS = 200
_GROUP_CHARACTERS = 2_000_000

# Like `map`, in any order. A caller with worker processes hands in one that uses them.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
DocumentGroup = list[tuple[DocumentEvidence, str | None]]  # each with its spec, as JSON


class VerifyResult:
    def __init__(self, expected_head: str | None = None) -> None:
        self._expected = expected_head if expected_head is None else expected_head.strip().lower()
        if self._expected is not None and not re.fullmatch("[0-9a-f]{64}", self._expected):
            raise ConfigError("--head takes the 64 hexadecimal digits that `verify` printed")
        self._expected_at: int | None = None
        self._head: str | None = None
        self._events = 0
        self._checked: Counter[str] = Counter()
        self._listed: dict[str, dict[AuditCheck, None]] = {"faults": {}, "notes": {}}
        self._unlisted: Counter[str] = Counter()

    def add(self, *found: AuditCheck) -> None:
        for check in found:
            if check.status == "verified":
                self._checked[check.name] += 1
                continue
            kind = "faults" if check.status == "broken" else "notes"
            if len(self._listed[kind]) < MOST_LISTED:
                self._listed[kind][check._replace(place=str(check.place))] = None
            else:
                self._unlisted[kind] += 1

    def fault(self, name: str, place: str, detail: str) -> None:
        self.add(checks.broken(name, place, detail))

    def event(self, seq: int, hashed: str) -> None:
        """Note the chain's next event."""
        self._events, self._head = self._events + 1, hashed
        if hashed == self._expected:
            self._expected_at = seq

    def derive(
        self, documents: Iterable[tuple[DocumentEvidence, str | None]], mapper: Mapper
    ) -> None:
        """Check each document's text, quotes, values and citations, wherever `mapper` runs them."""
        groups = _groups(documents)
        self._merge(_derived(next(groups, [])))  # a few are done before a worker could start
        for derived in mapper(_derived, groups):
            self._merge(derived)

    def _merge(self, derived: tuple[Counter[str], Sequence[AuditCheck]]) -> None:
        self._checked += derived[0]
        self.add(*derived[1])

    def to_json(self) -> dict[str, Any]:
        """The `verify` command's JSON."""
        if self._expected and self._expected_at is None:
            why = "the chain was cut short or rewritten, or that head is a later or another one"
            self.fault("head", "the chain", f"no event has the hash {self._expected}: {why}")
        return {
            "verified": not self._listed["faults"],
            "head": self._head,
            "events": self._events,
            "kept_head_at": self._expected_at,
            "checked": dict(sorted(self._checked.items())),
            **{kind: [check._asdict() for check in found] for kind, found in self._listed.items()},
            "unlisted": {kind: self._unlisted[kind] for kind in self._listed},
        }


def _groups(documents: Iterable[tuple[DocumentEvidence, str | None]]) -> Iterator[DocumentGroup]:
    group: DocumentGroup = []
    size = 0
    for gathered, spec in documents:
        group.append((gathered, spec))
        size += len(str(gathered["pages"]))
        if len(group) >= _GROUP_DOCUMENTS or size >= _GROUP_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _derived(group: DocumentGroup) -> tuple[Counter[str], list[AuditCheck]]:
    """How many checks of each name pass, and the rest."""
    found = [check for gathered, spec in group for check in checks.of_document(gathered, spec)]
    held = Counter(check.name for check in found if check.status == "verified")
    return held, [check for check in found if check.status != "verified"]
