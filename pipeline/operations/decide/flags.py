"""Recording what a person decides about a conflict or a failed check."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sourcemark.cases.review import open_document, standing_flag
from sourcemark.domain.decisions import Action, Decision
from sourcemark.domain.flags import CheckResult, Conflict, ConflictSide, Decidable, disputed_field
from sourcemark.domain.spec import Spec
from sourcemark.domain.values import FieldValue, to_json
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize import compare
from sourcemark.pipeline.operations.decide.approvals import record
from sourcemark.pipeline.operations.decide.submitted import (
    DecisionInput,
    DecisionRefused,
    StaleDecision,
)
from sourcemark.pipeline.operations.decide.values import as_found, on_finding


class ReviewedFlag(NamedTuple):
    """A conflict or a failed check, as a person is shown it."""

    flag: Decidable
    spec: Spec  # the one that gave its values their types
    history: list[Decision]  # on it and, since a pick would replace them, on a conflict's findings
    decidable: bool


def open_flag(db: Db, run: Run, case: str, subject: str) -> ReviewedFlag | None:
    """While a pick holds, the conflict is given as it was before, so another can replace it."""
    own = decisions.on(db, [subject]).get(subject, [])
    last = decisions.settled(db, [subject]).get(subject)
    pick = last if last and last.action == "pick" else None
    flag = None if pick else standing_flag(db, run, case, subject)
    decidable, spec = bool(flag or pick), runs.spec_of(db, run)
    if not flag:
        # One that waits for approval can still be declined once its flag has gone.
        waiting = (each for made in decisions.awaiting(db, case).values() for each in made)
        known = [pick] if pick else [*own, *(each for each in waiting if each.subject == subject)]
        if not known or known[-1].kind not in ("conflict", "check"):
            return None
        about, kind = known[-1].about, Conflict if known[-1].kind == "conflict" else CheckResult
        spec = runs.spec_of_named(db, about["run"])
        flag = kind.from_json(spec, about["flag"])
    if isinstance(flag, Conflict):
        own += decisions.of_conflict(db, flag.topic, flag.finding_ids)
    return ReviewedFlag(flag, spec, sorted(own, key=lambda each: each.id), decidable)


def decide_flag(
    ledger: Ledger, run: Run, case: str, subject: str, submitted: DecisionInput
) -> bool:
    """Accept a conflict (its values all stand) or pick a `source_id`'s value; accept a failed
    check as an exception, or reject the document or case that failed it.
    """
    with ledger.writing() as db:
        opened = open_flag(db, run, case, subject)
        submitted.follows(opened.history if opened else [])
        if not (opened and opened.decidable and opened.flag.case == case):
            raise StaleDecision
        submitted.check()
        flag, spec = opened.flag, opened.spec
        if submitted.action not in ("accept", "pick" if isinstance(flag, Conflict) else "reject"):
            raise DecisionRefused(f"You cannot {submitted.action} here.")
        decision = submitted.decision(
            case=case,
            kind=flag.kind,
            subject=flag.subject,
            topic=flag.topic,
            about={"run": run.name, "flag": {"case": case, **flag.to_json()}},
        )
        if isinstance(flag, CheckResult):
            return record(db, run, [decision])
        taken, lost = None, {}
        if submitted.action == "pick":
            if not (taken := next((e for e in flag.values if e.name == submitted.value), None)):
                raise DecisionRefused("Pick one of the values.")
            decision = replace(decision, value=to_json(taken.value))
            lost = {each.finding_ids[0]: gone for each, gone in against(spec, flag, taken)}
        made = list(_following(db, run, flag, taken, lost, submitted))
        if any(lost.values()) and (rest := _left(spec, flag, lost)):
            made.append(replace(decision, subject=rest.subject))
        return record(db, run, [*made, decision])


def against(
    spec: Spec, conflict: Conflict, taken: ConflictSide
) -> list[tuple[ConflictSide, list[FieldValue]]]:
    """The sources that differ from this one, each with the values or members that it would lose."""
    field, stated = disputed_field(spec, conflict.topic, conflict.number), conflict.values
    sides = compare.sides(field, [each.value for each in stated])
    own = sides[stated.index(taken)]
    # A conflict with no period sets a value that gives none beside those of every period.
    strays_only = conflict.period is None and taken.period is not None
    shared = {compare.key(field, each) for each in taken.members}
    return [
        (each, [member for member in each.members if compare.key(field, member) not in shared])
        for each, side in zip(stated, sides, strict=True)
        if side != own and not (strays_only and each.period not in (None, taken.period))
    ]


def _left(spec: Spec, conflict: Conflict, lost: Mapping[str, list[FieldValue]]) -> Conflict | None:
    """A list that lacks a member still differs after a pick, which settles that conflict too."""
    field = disputed_field(spec, conflict.topic, conflict.number)
    if not (field.many or field.columns):
        return None
    kept = (
        replace(each, value=[m for m in each.members if m not in lost.get(each.finding_ids[0], ())])
        for each in conflict.values
    )
    left = [each for each in kept if each.value]
    differs = len({compare.key(field, each.value) for each in left}) > 1
    return replace(conflict, values=left) if differs else None


def _following(
    db: Db,
    run: Run,
    conflict: Conflict,
    taken: ConflictSide | None,
    lost: Mapping[str, list[FieldValue]],
    submitted: DecisionInput,
) -> Iterator[Decision]:
    """Accept what is taken, reject what is lost, and restore what only an earlier pick rejected."""
    for stated in conflict.values:
        names = stated.finding_ids
        opened = open_document(db, run, names[0])
        own = [found for name in names if opened and (found := opened.finding(name))]
        if not opened or len(own) < len(names):
            raise StaleDecision
        rows = dict(zip(dict.fromkeys(e.finding.row for e in own), stated.members, strict=True))
        for each in own:
            loses = rows[each.finding.row] in lost.get(names[0], ())
            rejected = each.current.status == "rejected"
            valued = [one for one in opened.history.get(each.id, ()) if one.value is not None]
            if rejected and not loses and valued:
                about = {key: said for key, said in valued[-1].about.items() if key != "approval"}
                again = replace(valued[-1], id=0, about=about, at=now())
                yield replace(again, by=submitted.by, reason=submitted.reason)
            elif loses != rejected or (stated is taken and not each.decision):
                action: Action = "reject" if loses else "accept"
                given, outcome = replace(submitted, action=action), as_found(each.finding, action)
                yield on_finding(db, run, opened, each, given, outcome)
