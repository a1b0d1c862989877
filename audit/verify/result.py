"""What a verification found: how many checks pass, and which do not."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

from sourcemark.audit import checks
from sourcemark.audit.checks import AuditCheck
from sourcemark.audit.verify.originals import GuardedMapper, Rereading
from sourcemark.domain.chunks import packed
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.chain.merkle import Frontier, Subtree, leaf
from sourcemark.ledger.queries.evidence import DocumentEvidence

# One cut in the chain can leave every later row without its event, and nobody reads them all.
MOST_LISTED = 1000
# Documents travel to a worker together, up to this many or this much text.
_GROUP_DOCUMENTS = 200
_GROUP_CHARACTERS = 2_000_000

SpecifiedDocument = tuple[DocumentEvidence, str | None]  # with its spec, as JSON


def as_head(given: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", head := given.strip().lower()):
        raise ConfigError("--head takes the 64 hexadecimal digits that `verify` printed")
    return head


class VerifyResult:
    """`head` is one that the chain must have passed through, and `signer` a known public key."""

    def __init__(self, head: str | None = None, signer: str | None = None) -> None:
        self._expected = None if head is None else as_head(head)
        self._expected_at: int | None = None
        self.signer = signer
        self.signature = "none"  # or verified, broken, or unchecked against a known key
        self.tree = Frontier()
        self.old_head: str | None = None  # of a bundle in format 1
        self._is_pruned = False
        self._not_reread: Counter[str] = Counter()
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

    def event(self, entry: str, hashed: str | None) -> None:
        """Note the chain's next event. Its own hash was the head before there was a tree."""
        self.tree.add(leaf(entry))
        self._seek(hashed)

    def hidden(self, subtree: Subtree) -> None:
        """Note the chain's next events, of which a bundle shows only that they are there."""
        self.tree.add(subtree)
        self._is_pruned = True
        self._seek(None)

    def _seek(self, hashed: str | None) -> None:
        sought = None if self._expected_at else self._expected
        if sought and sought in (hashed, self.tree.root()):
            self._expected_at = self.tree.end

    @property
    def head(self) -> str | None:
        return self.old_head or (self.tree.root() if self.tree.end else None)

    def signed(self, holds: object, place: str, fault: str) -> None:
        """Note a signature, or the lack of one."""
        if not holds:
            self.signature = "broken"
            self.fault("signature", place, fault)
        elif self.signature != "broken":
            self.signature = "verified" if self.signer else "unchecked"

    def reread(self, rereading: Rereading) -> None:
        for check in rereading.checks():
            self.add(check)
        self._not_reread = rereading.unchecked

    def derive(self, documents: Iterable[SpecifiedDocument], mapper: GuardedMapper) -> None:
        """Check each document's text, quotes, values and citations, wherever `mapper` runs them."""
        groups = packed(
            documents, _GROUP_DOCUMENTS, lambda each: len(str(each[0]["pages"])), _GROUP_CHARACTERS
        )
        first = list(islice(groups, 2))
        # A few are done before a worker could start. With more, only workers load the word lists.
        done = mapper(_derived, chain(first, groups)) if first[1:] else [(g, None) for g in first]
        for group, derived in done:
            passed, others = derived or _derived(group)
            self._checked += passed
            self.add(*others)

    def to_json(self) -> dict[str, Any]:
        """The `verify` command's JSON."""
        if self._expected and self._expected_at is None:
            why = "the chain was cut short or rewritten, or that head is a later or another one"
            if self._is_pruned:
                why += ", or one that this bundle does not carry: ask for `audit --head HASH`"
            self.fault("head", "the chain", f"no event has the hash {self._expected}: {why}")
        return {
            "verified": not self._listed["faults"],
            "head": self.head,
            "events": self.tree.end,
            "kept_head_at": self._expected_at,
            "signature": self.signature,
            "not_reread": dict(sorted(self._not_reread.items())),
            "checked": dict(sorted(self._checked.items())),
            **{kind: [check._asdict() for check in found] for kind, found in self._listed.items()},
            "unlisted": {kind: self._unlisted[kind] for kind in self._listed},
        }


def _derived(group: list[SpecifiedDocument]) -> tuple[Counter[str], list[AuditCheck]]:
    """How many checks of each name pass, and the rest."""
    found = [check for gathered, spec in group for check in checks.of_document(gathered, spec)]
    held = Counter(check.name for check in found if check.status == "verified")
    return held, [check for check in found if check.status != "verified"]
