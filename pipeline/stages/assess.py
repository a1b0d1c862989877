"""The third stage: store a run's conflicts and checks, once its documents are done."""

from collections.abc import Iterator
from datetime import date
from itertools import groupby
from operator import attrgetter

from sourcemark.cases import conflicts
from sourcemark.cases.matching import duplicates
from sourcemark.domain.cases import CaseDocument
from sourcemark.domain.chunks import chunks
from sourcemark.domain.flags import Flag
from sourcemark.domain.keys import digest
from sourcemark.domain.spec import Check, Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import cases
from sourcemark.ledger.stamps import software
from sourcemark.ledger.store import decisions, flags, revisions, runs
from sourcemark.ledger.store.runs import Run, run_date

# Whole cases are gathered up to about this many documents, and checked as one frame.
_DOCUMENTS_AT_ONCE = 2000
_CASES_AT_ONCE = 500


def assess(db: Db, run: Run) -> bool:
    """Store the run's flags, unless those stored are of its findings as they stand; then False.

    Where the previous run had the same spec, only the cases that have changed are looked at.
    """
    spec = runs.spec_of(db, run)
    if not (spec.checks or spec.verdict or spec.compares or duplicates.inputs(spec)):
        flags.clear(db, run.id)  # the spec may have had some when the run began
        return False
    basis = digest(software(), spec.version, decisions.mark(db), revisions.members(db, run.id))
    if flags.rest_on(db, run.id, basis):
        return False
    flags.clear(db, run.id)
    inputs = _inputs(spec)
    earlier = runs.precedent(db, run)
    if (
        earlier
        and earlier.spec_id == run.spec_id
        and flags.are_stored(db, earlier)
        and ("" not in inputs or run_date(earlier) == run_date(run))
    ):
        flags.copy(db, earlier.id, run.id)
        _redo(db, run, spec, sorted(cases.changed(db, earlier, run)))
    elif inputs:
        flags.add(db, run.id, _flags(spec, cases.sources(db, run, fields=inputs), run_date(run)))
    flags.close(db, run.id, basis)
    return True


def refresh(db: Db, run: Run, case: str) -> None:
    """Draw up one case's flags again, after a person's decision."""
    if flags.are_stored(db, run):
        _redo(db, run, runs.spec_of(db, run), [case])
        flags.recount(db, run.id)


def _redo(db: Db, run: Run, spec: Spec, names: list[str]) -> None:
    flags.clear_cases(db, run.id, names)
    for chunk in chunks(names, _CASES_AT_ONCE):
        every = cases.sources(db, run, case=chunk, fields=_inputs(spec))
        flags.add(db, run.id, _flags(spec, every, run_date(run)))


def _inputs(spec: Spec) -> set[str]:
    """The names of the findings that conflicts and checks read; "" stands for the run's date."""
    names = {field.name for field in spec.fields if field.scope == "case"} | duplicates.inputs(spec)
    if spec.checks:
        from sourcemark.cases.checks import fields_read  # it imports polars

        names.update(name for check in spec.checks for name in fields_read(spec, check))
    for field in [field for field in spec.fields if field.name in names]:
        names.update(leaf.name for leaf in field.leaves)
        names.update([field.period] if field.period else [])
    return names


def _flags(spec: Spec, every: Iterator[CaseDocument], today: date) -> Iterator[Flag]:
    matched = bool(duplicates.inputs(spec))
    whole = matched or spec.compares or any(check.scope == "case" for check in spec.checks)
    for group in _groups(every, whole=whole):
        matches = [duplicates.match(spec, own) for own in group]
        for own, found in zip(group, matches, strict=True):
            yield from conflicts.of_case(spec, own, found)
            yield from found.duplicates() if matched else ()
        for check in spec.checks:
            yield from _unpassed(spec, check, group, matches, today)


def _groups(every: Iterator[CaseDocument], *, whole: bool) -> Iterator[list[list[CaseDocument]]]:
    """Cases, several at a time. A large one comes in pieces unless it must be `whole`."""
    group: list[list[CaseDocument]] = []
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
    spec: Spec,
    check: Check,
    group: list[list[CaseDocument]],
    matches: list[duplicates.Matches],
    today: date,
) -> Iterator[Flag]:
    from sourcemark.cases.checks import evaluate  # it imports polars

    judged = evaluate(spec, check, group, today, matches)
    return (each.result() for each in judged if each.outcome != "pass")
