"""Scoring findings against labels: right, wrong or abstained, and how sure each share is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any, Literal

from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import Field
from sourcemark.normalize.compare import Agreement, compare
from sourcemark.pipeline.evaluation.truth_file import LabelledRow, as_label

LabelOutcome = Literal["right", "wrong", "abstained"]
_RIGHT: tuple[Agreement, ...] = ("equal", "rounding", "no_currency", "no_time")

# The normal quantile of a 95 % interval.
_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Score:
    """How one labelled field of one document was answered."""

    file: str
    field: Field
    outcome: LabelOutcome
    expected: Sequence[LabelledRow]
    findings: Mapping[str, Finding]  # by id
    cited: str  # the id of the finding that best explains the outcome

    @property
    def established(self) -> bool:
        confidences = {finding.confidence for finding in self.findings.values()} - {None}
        return self.outcome != "abstained" and confidences == {"established"}

    def to_json(self) -> dict[str, Any]:
        shown = ("status", "confidence", "quote", "page", "reason", "candidates")
        return {
            "file": self.file,
            "field": self.field.name,
            "outcome": self.outcome,
            "expected": as_label(self.field, self.expected) if self.expected else [],
            "value": as_label(self.field, list(_rows(self.findings).values())),
            "id": self.cited,
            **self.findings[self.cited].to_json(*shown),
        }


def mark(
    file: str, field: Field, expected: Sequence[LabelledRow], findings: Mapping[str, Finding]
) -> Score:
    """Wrong if any value given is not in the label; right if all that is in the label is given."""
    leaves = {leaf.name: leaf for leaf in field.leaves}
    left, whole = list(expected), True
    for first, given in _rows(findings).items():
        at = next((at for at, cells in enumerate(left) if _fits(leaves, given, cells)), None)
        if at is None:
            return Score(file, field, "wrong", expected, findings, first)
        whole &= left.pop(at).keys() <= given.keys()
    silent = [name for name, finding in findings.items() if finding.status != "found"]
    unsettled = [name for name in silent if findings[name].status != "not_stated"]
    right = whole and not left and bool(expected or not unsettled)
    cited = [*unsettled, *silent, *findings][0]
    return Score(file, field, "right" if right else "abstained", expected, findings, cited)


def _rows(findings: Mapping[str, Finding]) -> dict[str, LabelledRow]:
    """The values given in each row, under the id of the row's first."""
    rows: dict[int | None, tuple[str, LabelledRow]] = {}
    for name, finding in findings.items():
        if finding.value is not None:
            rows.setdefault(finding.row, (name, {}))[1][finding.field] = finding.value
    return dict(rows.values())


def _fits(leaves: Mapping[str, Field], given: LabelledRow, expected: LabelledRow) -> bool:
    shared = given.keys() & expected
    return all(compare(leaves[name], given[name], expected[name]) in _RIGHT for name in shared)


def score(marks: Iterable[Score]) -> dict[str, Any]:
    """Counts and shares. `accuracy` is of all labels, and `precision` of the answers given."""
    every: Counter[LabelOutcome] = Counter()
    established: Counter[LabelOutcome] = Counter()
    for each in marks:
        every[each.outcome] += 1
        established[each.outcome] += each.established
    return {
        "labelled": every.total(),
        "right": every["right"],
        "wrong": every["wrong"],
        "abstained": every["abstained"],
        "accuracy": _share(every["right"], every.total()),
        "precision": _share(every["right"], every["right"] + every["wrong"]),
        "established": {
            "right": established["right"],
            "wrong": established["wrong"],
            "precision": _share(established["right"], established.total()),
        },
    }


def _share(hits: int, count: int) -> dict[str, Any] | None:
    """With Wilson's interval, which stays honest for few labels and for shares near 1."""
    if not count:
        return None
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    reach = _Z * sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    interval = [round(max(0.0, centre - reach), 4), round(centre + reach, 4)]
    return {"share": round(hits / count, 4), "interval": interval}
