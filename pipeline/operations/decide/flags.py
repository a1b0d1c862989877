"""Recording what a person decides about a conflict or a failed check."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from sourcemark.cases.review import OPEN_FLAGS, open_document
from sourcemark.domain.decisions import Action, Decision, field_named, subject_of
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import from_json
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.records import Record
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import decisions, flags, runs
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

    flag: Record
    history: list[Decision]  # on it and, since a pick would replace them, on a conflict's findings
    decidable: bool


def _find(db: Db, run: Run, case: str, subject: str) -> Record | None:
    """The conflict or failed check of that name, if the run still has it."""
    every = (
        flag
        for kind, outcomes in OPEN_FLAGS.items()
        for flag in flags.listed(db, run, kind, outcomes=outcomes, case=case)
    )
    return next((each for each in every if subject_of(case, each) == subject), None)


def open_flag(db: Db, run: Run, case: str, subject: str) -> ReviewedFlag | None:
    """While a pick holds, the conflict is given as it was before, so another can replace it."""
    flag, own = _find(db, run, case, subject), decisions.on(db, [subject]).get(subject, [])
    if (last := decisions.settled(db, [subject]).get(subject)) and last.action == "pick":
        flag = last.about["flag"]
    # One that waits for approval can still be declined once its flag has gone.
    waiting = (each for made in decisions.awaiting(db, case).values() for each in made)
    known = [*own, *(each for each in waiting if each.subject == subject)]
    if not (shown := flag or (known[-1].about.get("flag") if known else None)):
        return None
    history = [*own, *(decisions.of_conflict(db, shown) if "topic" in shown else ())]
    return ReviewedFlag(shown, sorted(history, key=lambda each: each.id), flag is not None)


def decide_flag(
    ledger: Ledger, run: Run, case: str, subject: str, submitted: DecisionInput
) -> bool:
    """Accept a conflict (its values all stand) or pick a `source_id`'s value; accept a failed
    check as an exception, or reject the document or case that failed it.
    """
    with ledger.writing() as db:
        opened = open_flag(db, run, case, subject)
        submitted.follows(opened.history if opened else [])
        if not (opened and opened.decidable and opened.flag["case"] == case):
            raise StaleDecision
        submitted.check()
        flag, conflict = opened.flag, "topic" in opened.flag
        if submitted.action not in (("accept", "pick") if conflict else ("accept", "reject")):
            raise DecisionRefused(f"You cannot {submitted.action} here.")
        stated = flag["values"] if submitted.action == "pick" else ()
        taken = next((each for each in stated if side_name(each) == submitted.value), None)
        if stated and taken is None:
            raise DecisionRefused("Pick one of the values.")
        decision = submitted.decision(
            case=case,
            kind="conflict" if conflict else "check",
            subject=subject_of(case, flag),
            topic=flag["topic"] if conflict else flag["id"],
            about={"run": run.name, "flag": flag},
            value=taken and taken["value"],
        )
        spec = runs.spec_of(db, run)
        losers = against(spec, flag, taken) if taken else ()
        lost = {each["finding_ids"][0]: gone for each, gone in losers}
        made = list(_following(db, run, flag, taken, lost, submitted)) if conflict else []
        if any(lost.values()) and (rest := _left(spec, flag, lost)):
            made.append(replace(decision, subject=subject_of(case, rest)))
        return record(db, run, [*made, decision])


def side_name(stated: Record) -> str:
    """Names a conflict's value by its `source_id` and, for a copy of a file, its number."""
    return "-".join(stated["finding_ids"][0].split("-")[::2])


def against(spec: Spec, conflict: Record, taken: Record) -> list[tuple[Record, list[Any]]]:
    """The sources that differ from this one, each with the values or members that it would lose."""
    field, stated = _field(spec, conflict), conflict["values"]
    sides = compare.sides(field, [from_json(field, each["value"]) for each in stated])
    own = sides[stated.index(taken)]
    # A conflict with no period sets a value that gives none beside those of every period.
    strays_only = conflict["period"] is None and taken["period"] is not None
    shared = {_key(field, each) for each in _members(taken)}
    return [
        (each, [member for member in _members(each) if _key(field, member) not in shared])
        for each, side in zip(stated, sides, strict=True)
        if side != own and not (strays_only and each["period"] not in (None, taken["period"]))
    ]


def _field(spec: Spec, conflict: Record) -> Field:
    return field_named(spec, conflict["topic"]) or Field(conflict["topic"], "text")  # an account


def _key(field: Field, stored: Any) -> Hashable:
    return compare.key(field, from_json(field, stored))


def _members(stated: Record) -> list[Any]:
    return stated["value"] if isinstance(stated["value"], list) else [stated["value"]]


def _left(spec: Spec, conflict: Record, lost: Mapping[str, list[Any]]) -> Record | None:
    """A list that lacks a member still differs after a pick, which settles that conflict too."""
    if not isinstance(conflict["values"][0]["value"], list):
        return None
    kept = (
        each
        | {"value": [m for m in each["value"] if m not in lost.get(each["finding_ids"][0], ())]}
        for each in conflict["values"]
    )
    left = [each for each in kept if each["value"]]
    differs = len({_key(_field(spec, conflict), each["value"]) for each in left}) > 1
    return conflict | {"values": left} if differs else None


def _following(
    db: Db,
    run: Run,
    conflict: Record,
    taken: Record | None,
    lost: Mapping[str, list[Any]],
    submitted: DecisionInput,
) -> Iterator[Decision]:
    """Accept what is taken, reject what is lost, and restore what only an earlier pick rejected."""
    for stated in conflict["values"]:
        names = stated["finding_ids"]
        opened = open_document(db, run, names[0])
        own = [found for name in names if opened and (found := opened.finding(name))]
        if not opened or len(own) < len(names):
            raise StaleDecision
        rows = dict(zip(dict.fromkeys(e.finding.row for e in own), _members(stated), strict=True))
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
