"""Making one set of findings of two engines': agreement is noted, and disagreement shown."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import KIND, OTHER, Spec
from sourcemark.domain.values import Value, canonical
from sourcemark.extract.proof.evidence import ambiguous
from sourcemark.normalize.compare import compare

FindingsByColumn = dict[str, Finding]


@dataclass
class Opinions:
    """Ours are the first engine's findings. Theirs, the fallback's, count for what was `asked`."""

    spec: Spec
    asked: set[str]
    models: Sequence[str]  # the fallback's
    differed: bool = False

    def merged(self, ours: Sequence[Finding], theirs: Sequence[Finding]) -> list[Finding]:
        spec, findings = self.spec, []
        if spec.sorts:
            # A kind that no model claimed, or failed to give, comes from the titles, as ours does.
            judged = KIND in self.asked and theirs[0].answered_by in (*self.models, None)
            findings.append(self._one(ours[0], theirs[0]) if judged else ours[0])
            spec = spec.of(spec.kind_named(findings[0].value))
        for field in spec.fields:
            one, other = ([f for f in side if f.whole == field.name] for side in (ours, theirs))
            if not (one and other):  # only one of them took the document for this kind
                findings += one or other
            elif field.name not in self.asked:
                findings += other if field.sum_of and other[0].confidence == "to_verify" else one
            elif field.many or field.columns:
                findings += self._rows(one, other)
            else:
                findings.append(self._one(one[0], other[0]))
        return findings

    def _one(self, ours: Finding, theirs: Finding) -> Finding:
        if not ours.readings:
            return theirs
        if not theirs.readings and theirs.status != "not_stated":  # it has no opinion
            unproved = theirs.status == "unverified" and ours.confidence != "established"
            return theirs if unproved else ours
        new = [each for each in ours.readings if not self._among(each, theirs)]
        if theirs.status == "unverified":  # only a picture shows it
            return replace(theirs, candidates=(*theirs.candidates, *new))
        if theirs.value is not None and len(new) < len(ours.readings):
            said = f"{ours.answered_by} and {theirs.answered_by} agree"
            if ours.value is None:
                said = f"{theirs.answered_by} chose among the values that {ours.answered_by} saw"
            kept = ours if ours.confidence == "established" else theirs
            return replace(kept, reason="; ".join(filter(None, (kept.reason, said))))
        if ours.value is None and not new:
            return theirs
        self.differed = True
        unsorted = (OTHER,) if self.spec.sorts and ours.field == KIND else ()
        why = f"the engines disagree: {_said(ours)}; {_said(theirs)}"
        cited = replace(theirs if theirs.readings else ours, probability=ours.probability)
        return ambiguous(cited, why, *(theirs.readings or unsorted), *new)

    def _among(self, value: Value, finding: Finding) -> bool:
        grades = (compare(self.spec.leaves[finding.field], value, v) for v in finding.readings)
        return any(grade not in ("wider", "different") for grade in grades)

    def _rows(self, ours: list[Finding], theirs: list[Finding]) -> list[Finding]:
        """Their rows, each against ours for it, then the rows that only we have."""
        rest = [each for each in theirs if each.row is None]
        nothing = Finding("", "not_stated", answered_by=theirs[0].answered_by)
        rows, free = list(_by_row(theirs).values()), defaultdict(set)
        for at, row in enumerate(rows):
            for mark in _marks(row):
                free[mark].add(at)
        for row in _by_row(ours).values():
            votes = Counter(at for mark in _marks(row) for at in free[mark])
            if votes:
                at = min(votes, key=lambda at: (-votes[at], at))
                for mark in _marks(rows[at]):
                    free[mark].discard(at)
                rows[at] = {name: self._one(row[name], cell) for name, cell in rows[at].items()}
            elif any(cell.readings for cell in row.values()):
                # One that cites a line says only that they left rows out.
                silence = rest[0] if rest and not rest[0].citation else nothing
                rows.append({n: self._one(c, silence) if c.readings else c for n, c in row.items()})
        cells = [replace(c, field=n, row=at) for at, r in enumerate(rows, 1) for n, c in r.items()]
        return cells + [each for each in rest if not cells or each.status != "not_stated"]


def _by_row(findings: Sequence[Finding]) -> dict[int, FindingsByColumn]:
    rows: dict[int, FindingsByColumn] = defaultdict(dict)
    for each in findings:
        if each.row is not None:
            rows[each.row][each.field] = each
    return rows


def _marks(row: FindingsByColumn) -> Iterator[Hashable]:
    """What two answers for the same row share: their cells' places, or their values."""
    for name, cell in row.items():
        if cell.citation and cell.readings:
            yield name, cell.citation.page, cell.citation.words_start
            yield name, canonical(cell.readings[0])


def _said(finding: Finding) -> str:
    given = " or ".join(map(canonical, finding.readings))
    where = f" on page {finding.citation.page}" if finding.citation else ""
    return f"{finding.answered_by} " + (f"gives {given}{where}" if given else "finds none")
