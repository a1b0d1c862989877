"""A run's summary, counted from its rows."""

import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

import orjson
from sqlalchemy import Select, case, distinct, exists, func, select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.spec import OTHER, Spec
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import costs
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import erased, flags, nights, runs, verdicts
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.runs import MEMBERS, Run

ALL_LOST = "the input has lost all its documents"
_ONLY_STRAYS = "the input holds no document, only a stray file; check that the folder is mounted"
_MOST_STRAYS = 100  # a larger run is not listed just to look for them
NO_VERDICTS = "the rules engine gives no verdicts; use --engine batch or --engine direct"


def summarise(db: Db, run: Run) -> dict[str, Any]:
    """The JSON of a run's `Summary`."""
    documents = dict.fromkeys(("succeeded", "unreadable", "failed", "pending"), 0)
    states = (
        select(t.proofs.c.state, func.count())
        .select_from(MEMBERS.outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id))
        .where(t.members.c.run_id == run.id)
        .group_by(t.proofs.c.state)
    )
    documents |= {state or "pending": count for state, count in db.execute(states)}
    statuses = (
        select(t.findings.c.status, func.count())
        .select_from(MEMBERS.join(t.findings, t.findings.c.proof_id == t.members.c.proof_id))
        .where(t.members.c.run_id == run.id)
        .group_by(t.findings.c.status)
        .order_by(t.findings.c.status)
    )
    spec, more = runs.spec_of(db, run), t.findings.alias()
    if spec.sorts:  # as exports have them
        alone = ~exists().where(more.c.proof_id == t.members.c.proof_id, more.c.position == 1)
        statuses = statuses.where((t.findings.c.position > 0) | alone)
    findings = {status: count for status, count in db.execute(statuses)}
    if documents["pending"]:
        findings["pending"] = documents["pending"] * (len(spec.of(OTHER).fields) or 1)
    missing = _missing(db, run) if documents["unreadable"] + documents["failed"] else []
    missing = _with_absent(db, run, missing, sum(documents.values()))
    extras: dict[str, Any] = {} if documents["pending"] else flags.counts(db, run)
    if spec.sorts:
        extras["kinds"] = _kinds(db, run, spec)
    if spec.verdict:
        extras["verdicts"] = _verdicts(db, run, spec.verdict.choices, due=not documents["pending"])
        missing += _missing_verdicts(db, run) if extras["verdicts"]["failed"] else []
    if run.options.get("fallback_engine"):
        extras["fallback"] = _fallback(db, run)
    if left_out := erased.left_out(db, run.id):
        extras["left_out"] = left_out
    return {
        "run": run.name,
        "revision": run.revision,
        "status": run.status,
        "reason": run.reason,
        "documents": {"total": sum(documents.values()), **documents},
        "findings": findings,
        "requests": _requests(db, run),
        "cost": _cost(db, run.id),
        "missing": missing,
        **extras,
    }


def _kinds(db: Db, run: Run, spec: Spec) -> dict[str, int]:
    """How many of the documents that were answered are of each kind."""
    f = t.findings.c
    first = MEMBERS.join(t.findings, (f.proof_id == t.members.c.proof_id) & (f.position == 0))
    query = select(f.value, func.count()).select_from(first).group_by(f.value)
    query = query.where(t.members.c.run_id == run.id, f.status.not_in(("unreadable", "failed")))
    found = {spec.kind_named(orjson.loads(value)): count for value, count in db.execute(query)}
    return {kind.name: found.get(kind.name, 0) for kind in spec.kinds}


def _fallback(db: Db, run: Run) -> dict[str, Any]:
    """The documents by the way that they took, and what those first settled in this run saved."""
    r = t.routes.c
    query = select(r.way, r.disagreed, func.count()).group_by(r.way, r.disagreed)
    query = query.join_from(t.members, t.routes, r.proof_id == t.members.c.proof_id)
    counts = dict.fromkeys(("settled", "sent", "disagreed", "sampled", "drifted"), 0)
    for way, disagreed, count in db.execute(query.where(t.members.c.run_id == run.id)):
        counts[way] += count
        counts["drifted" if way == "sampled" else "disagreed"] += count * disagreed
    ours = select(t.members.c.proof_id).where(t.members.c.run_id == run.id)
    sums = select(func.count().filter(r.nanousd.is_(None)), func.sum(r.nanousd))
    unpriced, saved = db.execute(sums.where(r.run_id == run.id, r.proof_id.in_(ours))).one()
    return counts | {"saved_usd": None if unpriced else costs.dollars(int(saved or 0))}


def _verdicts(db: Db, run: Run, choices: Sequence[str], *, due: bool) -> dict[str, Any]:
    """Until the documents are done, every case is pending, whatever it was given before."""
    counted = verdicts.by_choice(db, run.id) if due else {}
    total = runs.sizes(db, run.id)["case"] if run.asks_model else 0
    return {
        "given": {choice: counted.get(choice, 0) for choice in choices},
        "failed": counted.get(None, 0),
        "pending": total - sum(counted.values()),
        "reason": None if run.asks_model else NO_VERDICTS,
    }


def _requests(db: Db, run: Run) -> dict[str, int]:
    mine = (t.attempts.c.run_id == run.id) & (t.attempts.c.state != "unsent")
    sent, retried = db.execute(
        select(func.count(), func.count().filter(t.attempts.c.retry)).where(mine)
    ).one()
    answered = exists().where(
        t.replies.c.attempt_id == t.attempts.c.id, t.replies.c.outcome == "succeeded"
    )
    if run.finished:  # what a later run had answered was of no use to this one
        answered = answered.where(t.replies.c.at <= runs.last_ended_at(db, run.id))
    # Reused: answered for another run, and not sent by this one.
    none_ours = func.min(case((t.attempts.c.run_id == run.id, 0), else_=1))
    of_documents = t.members.join(t.job_requests, t.job_requests.c.job_id == t.members.c.job_id)
    reused = 0
    for rows, owner, request in (
        (of_documents, t.members.c.run_id, t.job_requests.c.request_id),
        (t.run_verdicts, t.run_verdicts.c.run_id, t.run_verdicts.c.request_id),
    ):
        by_others = select(none_ours).where(t.attempts.c.request_id == request, answered)
        query = select(func.count(distinct(request))).select_from(rows)
        reused += db.scalar(query.where(owner == run.id, by_others.scalar_subquery() == 1)) or 0
    return {"sent": sent, "reused": reused, "retried": retried}


def _cost(db: Db, run_id: int) -> dict[str, Any]:
    answers = t.replies.c.attempt_id == t.attempts.c.id
    return costs.total(db, t.replies, answers, t.attempts.c.run_id == run_id)


def _unsuccessful(run_id: int) -> Select[*tuple[Any, ...]]:
    return (
        select(t.documents.c.path, t.proofs)
        .select_from(MEMBERS.join(t.proofs, t.proofs.c.id == t.members.c.proof_id))
        .where(t.members.c.run_id == run_id, t.proofs.c.state != "succeeded")
        .order_by(t.members.c.position)
    )


def _missing(db: Db, run: Run) -> list[dict[str, Any]]:
    before = nights.baseline(db, run)
    old = set(db.scalars(_unsuccessful(before.id))) if before else set()
    return [
        {
            "source": row.path,
            "custom_id": next(iter(orjson.loads(row.custom_ids)), None),
            "category": row.category,
            "reason": row.reason,
            "attempts": row.attempts,
            "retryable": row.retryable,
            "new": row.path not in old,
        }
        for row in db.execute(_unsuccessful(run.id))
    ]


def _with_absent(
    db: Db, run: Run, missing: list[dict[str, Any]], total: int
) -> list[dict[str, Any]]:
    """An entry for each case that lacks files comes first, as it may stand for thousands."""
    places = absences.by_place(absences.absent(db, run.id).values())
    strays = absences.only_strays(db, run) if total <= _MOST_STRAYS else []
    places = places or {each.path: [] for each in strays[:1]}
    before = nights.baseline(db, run) if places else None
    old = absences.absent(db, before.id) if before else {}
    entries = [
        {
            "source": place,
            "custom_id": None,
            "category": "transient",
            "reason": _absence(place, len(files)) if files else _ONLY_STRAYS,
            "attempts": 0,
            "retryable": True,
            "new": not before or any(each.location not in old for each in files),
            "absent": len(files),
        }
        for place, files in places.items()
    ]
    return entries + missing


def _absence(place: str, files: int) -> str:
    lost = "1 file that was here is" if files == 1 else f"{files:,} files that were here are"
    # Prefect is shown what comes before the colon, which names nobody.
    return (
        f"{lost} gone; check that the folder is mounted, or confirm a real removal with "
        f"confirm_removal in Prefect's form, or by adding to the command: "
        f"--confirm-removal {shlex.quote(place)}"
    )


def unanswered(db: Db, run: Run, request_ids: Collection[int]) -> list[dict[str, Any]]:
    """Entries for `missing`, for requests that were sent again and got no reply."""
    a, d = t.attempts.c, t.documents.c
    entries = []
    for chunk in chunks(request_ids):
        asking = t.job_requests.c.request_id
        named = select(asking, d.path).select_from(
            MEMBERS.join(t.job_requests, t.job_requests.c.job_id == t.members.c.job_id)
        )
        rows = db.execute(named.where(t.members.c.run_id == run.id, asking.in_(chunk)))
        paths = {request: path for request, path in rows}
        sent = (
            select(a.request_id, a.custom_id, t.replies.c.category, t.replies.c.reason)
            .add_columns(t.replies.c.retryable)
            .outerjoin_from(t.attempts, t.replies, t.replies.c.attempt_id == a.id)
            .where(a.request_id.in_(chunk), a.state != "unsent")
            .order_by(a.id)
        )
        every = db.execute(sent).all()
        counts = Counter(row.request_id for row in every)
        entries += [
            {
                "source": paths.get(request, row.custom_id),  # a verdict has no document
                "custom_id": row.custom_id,
                "category": row.category or "transient",
                "reason": "it got no new reply, so the earlier one stands: "
                + (row.reason or "it was not sent"),
                "attempts": counts[request],
                "retryable": bool(row.retryable),
                "new": True,
            }
            for request, row in {row.request_id: row for row in every}.items()
        ]
    return entries


def _missing_verdicts(db: Db, run: Run) -> list[dict[str, Any]]:
    before = nights.baseline(db, run)
    old = {each["case"] for each in verdicts.listed(db, before, failed=True)} if before else set()
    return [
        {
            "source": each["case"],
            "custom_id": each["custom_id"],
            "category": each["category"],
            "reason": f"it has no verdict: {each['reason']}",
            "attempts": each["attempts"],
            "retryable": each["retryable"],
            "new": each["case"] not in old,
            "verdict": True,
        }
        for each in verdicts.listed(db, run, failed=True)
    ]


def failed_custom_ids(db: Db, run_id: int) -> list[str]:
    """The last attempt of every request that left a document or a verdict of this run missing."""
    rows = db.execute(_unsuccessful(run_id))
    names = [name for row in rows for name in orjson.loads(row.custom_ids)]
    names += [each["custom_id"] for each in verdicts.listed(db, runs.get(db, run_id), failed=True)]
    return list(dict.fromkeys(filter(None, names)))
