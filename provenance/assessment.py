"""A whole run's conflicts and checks, drawn up once when its documents are done, and stored."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import attrgetter

from sourcemark.extract.spec import Check, Spec
from sourcemark.ledger import cases, flags, rosters, runs
from sourcemark.ledger.cases import Source
from sourcemark.ledger.database import Db
from sourcemark.ledger.encoding import digest, software
from sourcemark.ledger.flags import Counts, Flag
from sourcemark.ledger.rows import chunks
from sourcemark.ledger.runs import Run
from sourcemark.provenance import conflicts

# Whole cases are gathered up to about this many documents, and checked as one frame.
_DOCUMENTS_AT_ONCE = 2000


def run_date(run: Run) -> date:
    """What a check means by `today`: the day in UTC on which the run started."""
    return date.fromisoformat(run.started_at[:10])


def assess(db: Db, run: Run) -> bool:
    """Store the run's flags, unless those stored are of its findings as they stand; then False."""
    spec = runs.spec_of(db, run)
    if not (spec.checks or spec.verdict or _compares(spec)):
        flags.clear(db, run.id)  # the spec may have had some when the run began
        return False
    inputs = _inputs(spec)
    day = run_date(run) if "" in inputs else None
    basis = digest(software(), spec.version, day, rosters.members(db, run.id))
    if flags.basis_of(db, run.id) == basis:
        return False
    flags.clear(db, run.id)
    if not flags.borrow(db, run.id, basis):
        tally: Counter[str] = Counter()
        if inputs:
            every = cases.sources(db, run, fields=inputs)
            flags.add(db, run.id, _flags(spec, every, run_date(run), tally))
        flags.note(db, run.id, basis, _counts(spec, tally))
    return True


def refresh(db: Db, run: Run, case: str) -> None:
    """Draw up one case's flags again, after a person's decision."""
    before = flags.counts(db, run)
    if not before:
        return
    spec, old, new = runs.spec_of(db, run), flags.clear_case(db, run.id, case), Counter[str]()
    flags.add(db, run.id, _flags(spec, cases.sources(db, run, case=case), run_date(run), new))
    old["pass"] = sum(new[each] for each in ("pass", "fail", "unknown")) - old["fail"]
    old["pass"] -= old["unknown"]
    tally = Counter({name: count for own in before.values() for name, count in own.items()})
    flags.note(db, run.id, None, _counts(spec, tally + new - old))


def _compares(spec: Spec) -> bool:
    return any(field.scope == "case" for field in spec.fields)


def _inputs(spec: Spec) -> set[str]:
    """The names of the findings that conflicts and checks read; "" stands for the run's date."""
    names = {field.name for field in spec.fields if field.scope == "case"}
    if spec.checks:
        from sourcemark.extract.expressions import compile_check  # it imports polars

        for check in spec.checks:
            names.update(each.field.partition(".")[0] for each in compile_check(check, spec).inputs)
    for field in [field for field in spec.fields if field.name in names]:
        names.update(leaf.name for leaf in field.leaves)
        names.update([field.period] if field.period else [])
    return names


def _flags(spec: Spec, every: Iterator[Source], today: date, tally: Counter[str]) -> Iterator[Flag]:
    """The flags of these documents. Every outcome is counted in `tally`, passes too."""
    by_document = [check for check in spec.checks if check.scope == "document"]
    by_case = [check for check in spec.checks if check.scope == "case"]
    for group in _groups(every, whole=bool(by_case) or _compares(spec)):
        for own in group:
            for conflict in conflicts.of_case(spec, own):
                tally[conflict["status"]] += 1
                yield Flag(own[0].case, conflict["status"], conflict)
        for check in by_case + by_document:
            yield from _unpassed(spec, check, group, today, tally)


def _groups(every: Iterator[Source], *, whole: bool) -> Iterator[list[list[Source]]]:
    """Cases, several at a time. A large one comes in pieces unless it must be `whole`."""
    group: list[list[Source]] = []
    size = 0
    for _, own in groupby(every, attrgetter("case")):
        for piece in [list(own)] if whole else chunks(own, _DOCUMENTS_AT_ONCE):
            group.append(piece)
            size += len(piece)
            if size >= _DOCUMENTS_AT_ONCE:
                yield group
                group, size = [], 0
    if group:
        yield group


def _unpassed(
    spec: Spec, check: Check, group: list[list[Source]], today: date, tally: Counter[str]
) -> Iterator[Flag]:
    from sourcemark.provenance.checks import evaluate  # it imports polars

    for result in evaluate(spec, check, group, today):
        tally[result.outcome] += 1
        if result.outcome != "pass":
            yield Flag(result.sources[0].case, result.outcome, result.shaped())


def _counts(spec: Spec, tally: Counter[str]) -> Counts:
    counts = {}
    if _compares(spec):
        counts["conflicts"] = {name: tally[name] for name in flags.OUTCOMES["conflict"]}
    if spec.checks:
        counts["checks"] = {name: tally[name] for name in ("pass", *flags.OUTCOMES["check"])}
    return counts
