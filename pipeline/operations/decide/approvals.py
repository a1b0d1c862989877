"""Storing decisions, or holding them until a second person approves, where the spec asks."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from sourcemark.domain.decisions import Decision
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import listings
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import decisions, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.normalize.typography import evened
from sourcemark.pipeline.operations.decide.submitted import DecisionInput, DecisionRefused
from sourcemark.pipeline.stages import assess


def record(db: Db, run: Run, made: Sequence[Decision]) -> bool:
    """Store what one form decides. Says whether it waits for a second person."""
    places = set(map(_place, made))
    for own in decisions.awaiting(db, made[0].case).values():
        if places.intersection(map(_place, own)):
            raise DecisionRefused(
                f"A decision by {own[0].by} on this waits for a second person. "
                "It must be approved or declined first."
            )
    # A decision holds in every run, so one made in an earlier run must not escape today's spec.
    named = {name for each in _affected(db, run) for name in runs.spec_of(db, each).second_approval}
    if waits := any(named & {each.topic, each.topic.partition(".")[0]} for each in made):
        approval = {"name": uuid4().hex, "state": "pending"}
        made = [replace(each, about=each.about | {"approval": approval}) for each in made]
    _store(db, run, made)
    return waits


def answer(ledger: Ledger, run: Run, name: str, submitted: DecisionInput) -> None:
    """Approve a pending decision (`accept`) or decline it. Its author may only decline."""
    with ledger.writing() as db:
        if not (made := decisions.awaiting(db).get(name)):
            raise DecisionRefused("That decision has been approved or declined already.")
        submitted.check()
        approves = submitted.action == "accept"
        if approves and _person(submitted.by) == _person(made[0].by):
            raise DecisionRefused("You made this decision, so another person must approve it.")
        approval = {"name": name, "state": "approved" if approves else "declined"}
        approval |= {"by": submitted.by, "at": now(), "reason": submitted.reason}
        copies = [replace(each, id=0, about=each.about | {"approval": approval}) for each in made]
        _store(db, run, copies)


def _person(name: str) -> str:
    return "".join(filter(str.isalnum, evened(name).casefold()))


def _place(made: Decision) -> tuple[object, ...]:
    """What a decision is on. An added row has no number until it stands."""
    finding = made.about.get("finding", {})
    return made.subject, made.topic, finding["id"] if "added" in made.about else finding.get("row")


def _affected(db: Db, run: Run) -> list[Run]:
    """This run, the last under a spec of the same name, and the last of all."""
    return [runs.get(db, each) for each in {run.id, listings.last_like(db, run), runs.find(db).id}]


def _store(db: Db, run: Run, made: Sequence[Decision]) -> None:
    decisions.add(db, made)
    if made[0].kind != "check" and made[0].stands:
        for each in _affected(db, run):
            assess.refresh(db, each, made[0].case)
