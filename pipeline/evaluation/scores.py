"""Scoring findings against labels: right, wrong or abstained, and how sure each share is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import isclose, sqrt
from typing import Any, Literal

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Quantity
from sourcemark.normalize.typography import fold
from sourcemark.normalize.units import convert
from sourcemark.pipeline.evaluation.truth_file import Cells

Outcome = Literal["right", "wrong", "abstained"]
# A finding as exports give it.
Record = Mapping[str, Any]

# The normal quantile of a 95 % interval.
_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Score:
    """How one labelled field of one document was answered."""

    file: str
    field: Field
    outcome: Outcome
    expected: Sequence[Cells]
    findings: Sequence[Record]
    cited: Record  # the finding that best explains the outcome

    @property
    def established(self) -> bool:
        confidences = {finding["confidence"] for finding in self.findings} - {None}
        return self.outcome != "abstained" and confidences == {"established"}

    def to_json(self) -> dict[str, Any]:
        shown = ("id", "status", "confidence", "quote", "page", "reason", "candidates")
        return {
            "file": self.file,
            "field": self.field.name,
            "outcome": self.outcome,
            "expected": self._shaped(self.expected) if self.expected else [],
            "value": self._shaped([_values(row) for row in _rows(self.findings)]),
            **{key: self.cited[key] for key in shown},
        }

    def _shaped(self, rows: Sequence[Cells]) -> Any:
        if self.field.columns:
            return [{name.partition(".")[2]: cell for name, cell in row.items()} for row in rows]
        values = [row[self.field.name] for row in rows]
        return values if self.field.many else next(iter(values), None)


def mark(file: str, field: Field, expected: Sequence[Cells], findings: Sequence[Record]) -> Score:
    """Wrong if any value given is not in the label; right if all that is in the label is given."""
    types = {leaf.name: leaf.type for leaf in field.leaves}
    left, whole = list(expected), True
    for row in _rows(findings):
        given = _values(row)
        at = next((at for at, cells in enumerate(left) if _fits(types, given, cells)), None)
        if at is None:
            return Score(file, field, "wrong", expected, findings, row[0])
        whole &= left.pop(at).keys() <= given.keys()
    silent = [finding for finding in findings if finding["status"] != "found"]
    unsettled = [finding for finding in silent if finding["status"] != "not_stated"]
    right = whole and not left and bool(expected or not unsettled)
    cited = [*unsettled, *silent, *findings][0]
    return Score(file, field, "right" if right else "abstained", expected, findings, cited)


def _rows(findings: Sequence[Record]) -> list[list[Record]]:
    rows: dict[int | None, list[Record]] = {}
    for finding in findings:
        if finding["status"] == "found":
            rows.setdefault(finding["row"], []).append(finding)
    return list(rows.values())


def _values(row: Sequence[Record]) -> Cells:
    return {finding["field"]: finding["value"] for finding in row}


def _fits(types: Mapping[str, str], given: Cells, expected: Cells) -> bool:
    return all(_agree(types[name], given[name], expected[name]) for name in given.keys() & expected)


def _agree(field_type: str, given: Any, expected: Any) -> bool:
    match field_type:
        case "text":
            return _letters(given) == _letters(expected)
        case "date":
            return expected in (given, given.partition("T")[0])
        case "number":
            return Decimal(given) == Decimal(expected)
        case "money":
            currencies = {given["currency"], expected["currency"]} - {None}
            return Decimal(given["amount"]) == Decimal(expected["amount"]) and len(currencies) < 2
        case "quantity":
            try:
                alike = convert(
                    Quantity(Decimal(given["magnitude"]), given["unit"]), expected["unit"]
                )
            except ValueError:
                return False
            return isclose(alike.magnitude, Decimal(expected["magnitude"]))
    return bool(given == expected)


def _letters(text: str) -> str:
    return "".join(fold(text).split()).casefold()


def score(marks: Iterable[Score]) -> dict[str, Any]:
    """Counts and shares. `accuracy` is of all labels, and `precision` of the answers given."""
    every: Counter[Outcome] = Counter()
    established: Counter[Outcome] = Counter()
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
