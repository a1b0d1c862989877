"""Values that might answer a field, and the choice among them."""

from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal

from sourcemark.domain.findings import Pointer
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.weights import FLOOR
from sourcemark.extract.labels.targets import PhraseRole
from sourcemark.extract.layout import Layout, Span
from sourcemark.extract.quotes import cuts_token

# More equally good guesses than this are a list of other things, not a disagreement.
_MOST_TIED = 3


@dataclass(slots=True, eq=False)
class Candidate:
    """Words that might state a field's value, and how well the page supports them."""

    layout: Layout
    quote: Span
    value: Span
    key: Hashable  # equal for candidates that give the same value
    score: float
    role: PhraseRole = PhraseRole.FILLER  # of its label, if it has one
    doubt: str | None = None  # why it is no more than inferred
    suspicion: str | None = None  # why a person must verify it
    prose: bool = False
    label: Span | None = None
    summed: bool = False  # the amounts around it add up to it
    ranged: bool = False  # its words are a whole range of dates
    judged: str | None = None  # a choice or a boolean, which is not the words themselves

    @property
    def position(self) -> int:
        return self.layout.offset + self.value.start

    @property
    def amount(self) -> Decimal | None:
        return self.key if isinstance(self.key, Decimal) else None

    @property
    def is_whole_text(self) -> bool:
        """Whether the proof would take its words as a text: not `12` out of `Invoice-12`."""
        lettered = any(map(str.isalnum, self.layout.of(self.value)))
        return lettered and not cuts_token(self.layout.page.text, self.value)

    @property
    def size(self) -> Decimal:
        """Its amount without the sign, or zero if it has none."""
        return abs(self.amount or Decimal())

    def weaken(self, points: float, doubt: str) -> None:
        self.score += points
        self.doubt = doubt

    def pointer(self) -> Pointer:
        page = self.layout.page
        return Pointer(
            page=page.number,
            quote=page.text[self.quote.start : self.quote.end],
            value=self.judged or page.text[self.value.start : self.value.end],
            start=self.quote.start,
            ceiling="to_verify" if self.suspicion else "inferred" if self.doubt else "established",
            note=self.suspicion or self.doubt,
        )


def ranked(candidates: list[Candidate]) -> list[Candidate]:
    """The best candidate for each value, best first."""
    best: dict[Hashable, Candidate] = {}
    for candidate in sorted(candidates, key=lambda one: (-one.score, bool(one.doubt))):
        if candidate.score >= FLOOR:
            best.setdefault(candidate.key, candidate)
    return list(best.values())


def choose(candidates: list[Candidate]) -> list[Candidate]:
    """The best value; or several, when nothing sets them apart; or none."""
    values = ranked(candidates)
    if not values:
        return []
    best = values[0]
    tied = [one for one in values if best.score - one.score < weights.TIE]
    if len(tied) > _MOST_TIED and (best.prose or best.doubt):
        return []
    if len(values) > 1 and best.score - values[1].score < weights.LEAD:
        best.doubt = best.doubt or "another value has almost as good a label"
    if any(_on_another_page(one, best) for one in values[1:]):
        best.doubt = best.doubt or "another page gives another value under such a label"
    return tied


def _on_another_page(one: Candidate, best: Candidate) -> bool:
    """A file may hold two invoices, of which arithmetic happens to confirm only one."""
    return one.layout is not best.layout and one.role >= best.role and not (one.prose or one.doubt)


def choose_many(candidates: list[Candidate]) -> list[Candidate]:
    """Every value with a true label, in order. Two equal payments are two values."""
    labelled = [one for one in candidates if one.role > PhraseRole.HINT and one.score >= FLOOR]
    best = {one.position: one for one in sorted(labelled, key=lambda one: one.score)}
    return [best[position] for position in sorted(best)]
