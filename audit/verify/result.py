"""What a verification found: how many links hold, and which do not."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from sourcemark.audit.verify import checks
from sourcemark.audit.verify.checks import AuditCheck
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.queries.evidence import DocumentEvidence

# One cut in the chain can leave every later row without its event, and nobody reads them all.
MOST_LISTED = 1000
# Folios travel to a worker together, up to this many or this much text.
_PARCEL_FOLIOS = 200
_PARCEL_CHARACTERS = 2_000_000

# Like `map`, in any order. A caller with worker processes hands in one that uses them.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Parcel = list[tuple[DocumentEvidence, str | None]]  # each with its spec, as JSON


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
        for link in found:
            if link.status == "verified":
                self._checked[link.name] += 1
                continue
            heap = "faults" if link.status == "broken" else "notes"
            if len(self._listed[heap]) < MOST_LISTED:
                self._listed[heap][link._replace(place=str(link.place))] = None
            else:
                self._unlisted[heap] += 1

    def fault(self, name: str, place: str, detail: str) -> None:
        self.add(checks.broken(name, place, detail))

    def event(self, seq: int, hashed: str) -> None:
        """Note the chain's next event."""
        self._events, self._head = self._events + 1, hashed
        if hashed == self._expected:
            self._expected_at = seq

    def derive(self, folios: Iterable[tuple[DocumentEvidence, str | None]], mapper: Mapper) -> None:
        """Check each folio's text, quotes, values and citations, wherever `mapper` runs them."""
        parcels = _parcels(folios)
        self._merge(_derived(next(parcels, [])))  # a few are done before a worker could start
        for derived in mapper(_derived, parcels):
            self._merge(derived)

    def _merge(self, derived: tuple[Counter[str], Sequence[AuditCheck]]) -> None:
        self._checked += derived[0]
        self.add(*derived[1])

    def result(self) -> dict[str, Any]:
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
            **{heap: [link._asdict() for link in found] for heap, found in self._listed.items()},
            "unlisted": {heap: self._unlisted[heap] for heap in self._listed},
        }


def _parcels(folios: Iterable[tuple[DocumentEvidence, str | None]]) -> Iterator[Parcel]:
    parcel: Parcel = []
    size = 0
    for folio, spec in folios:
        parcel.append((folio, spec))
        size += len(str(folio["pages"]))
        if len(parcel) >= _PARCEL_FOLIOS or size >= _PARCEL_CHARACTERS:
            yield parcel
            parcel, size = [], 0
    if parcel:
        yield parcel


def _derived(parcel: Parcel) -> tuple[Counter[str], list[AuditCheck]]:
    """How many links of each name hold, and the rest."""
    found = [link for folio, spec in parcel for link in checks.of_folio(folio, spec)]
    held = Counter(link.name for link in found if link.status == "verified")
    return held, [link for link in found if link.status != "verified"]
