"""A number as read so far, while the grammar takes in what stands around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sourcemark.domain.values import Basis, Kind, Mention, Parsed
from sourcemark.normalize.candidates import times_ten_to


@dataclass(slots=True)
class Figure:
    """It is ambiguous while it has more than one value."""

    values: tuple[Decimal, ...]
    start: int
    end: int
    basis: Basis = "form"
    note: str | None = None
    doubt: str | None = None
    spelled: bool = False
    power: int = 0  # of ten, from the scale words already applied
    either: str = ""  # its digits, if their one mark may group thousands or start decimals
    negative: bool = False  # a sign has been taken in, and is applied last

    @property
    def is_whole(self) -> bool:
        """Whether it has one value, with no fraction."""
        return len(self.values) == 1 and self.values[0] == self.values[0].to_integral_value()

    def scale(self, powers: Sequence[int], end: int) -> None:
        """Take in a scale word, which may mean more than one power of ten."""
        self.values = tuple(times_ten_to(v, power) for v in self.values for power in powers)
        self.power += powers[0]
        self.end = end
        if len(powers) > 1:
            self.note = "its scale word has more than one meaning"

    def add(self, part: Decimal, end: int) -> None:
        self.values = tuple(value + part for value in self.values)
        self.end = end

    def may_also_be(self, others: Sequence[Decimal], note: str) -> None:
        self.values = (*self.values, *others)
        self.note = note

    def signed_values(self) -> Sequence[Decimal]:
        return [-value for value in self.values] if self.negative else self.values

    def mention(self, kind: Kind, values: list[Parsed]) -> Mention:
        distinct = values if len(values) == 1 else list(dict.fromkeys(values))
        value, candidates = (distinct[0], ()) if len(distinct) == 1 else (None, tuple(distinct))
        return Mention(
            kind, self.start, self.end, value, candidates, self.basis, self.note, self.doubt
        )
