"""A run's summary, counted from its rows."""

import shlex
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import orjson
from sqlalchemy import Select, bindparam, case, distinct, exists, func, select

from sourcemark.domain.spec import OTHER, Spec
from sourcemark.ledger.by_keys import KEYS, RUN, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import costs
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import erased, flags, nights, runs, verdicts
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.runs import MEMBERS, Run

ALL_LOST = "the input has lost all its documents"
_ONLY_STRAYS = "the input holds no document, only a stray file; check that the folder is mounted"
_FOR_EVER = "9999"  # later than any time that is stored
_MOST_STRAYS = 100  # a larger run is not listed just to look for them
NO_VERDICTS = "only a model gives verdicts; use --engine batch or --engine direct"

_STATES = (
    select(t.proofs.c.state, func.count())
    .select_from(MEMBERS.outerjoin(t.proofs, t.proofs.c.id == t.members.c.proof_id))
    .where(t.members.c.run_id == RUN)
    .group_by(t.proofs.c.state)
)
_STATUSES = (
    select(t.findings.c.status, func.count())
    .select_from(MEMBERS.join(t.findings, t.findings.c.proof_id == t.members.c.proof_id))
    .where(t.members.c.run_id == RUN)
    .group_by(t.findings.c.status)
    .order_by(t.findings.c.status)
)
_UNSUCCESSFUL = (
    select(t.documents.c.path, t.proofs)
    .select_from(MEMBERS.join(t.proofs, t.proofs.c.id == t.members.c.proof_id))
    .where(t.members.c.run_id == RUN, t.proofs.c.state != "succeeded")
    .order_by(t.members.c.position)
)


def summarise(db: Db, run: Run) -> dict[str, Any]:
    """The JSON of a run's `Summary`."""
    documents = dict.fromkeys(("succeeded", "unreadable", "failed", "pending"), 0)
    spec, statuses, mine = runs.spec_of(db, run), _STATUSES, {"run": run.id}
    documents |= {state or "pending": count for state, count in db.execute(_STATES, mine)}
    if spec.sorts:  # as exports have them
        more = t.findings.alias()
        alone = ~exists().where(more.c.proof_id == t.members.c.proof_id, more.c.position == 1)
        statuses = statuses.where((t.findings.c.position > 0) | alone)
    findings = {status: count for status, count in db.execute(statuses, mine)}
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
    cost, asked = costs.of_run_since(db, run.id, "")
    return {
        "run": run.name,
        "revision": run.revision,
        "status": run.status,
        "reason": run.reason,
        "documents": {"total": sum(documents.values()), **documents},
        "findings": findings,
        "requests": {
            "sent": asked["sent"],
            "reused": _reused(db, run),
            "retried": asked["retried"],
        },
        "cost": cost,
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


def _reused(db: Db, run: Run) -> int:
    """How many of the run's requests were answered for another run, and not sent by this one."""
    # What a later run had answered was of no use to this one.
    until = runs.last_ended_at(db, run.id) if run.finished else _FOR_EVER
    return sum(db.execute(_answered_for_others(), {"run": run.id, "until": until}).one())


@cache
def _answered_for_others() -> Select[*tuple[Any, ...]]:
    r = t.replies.c
    answered = exists().where(
        r.attempt_id == t.attempts.c.id, r.outcome == "succeeded", r.at <= bindparam("until")
    )
    none_ours = func.min(case((t.attempts.c.run_id == RUN, 0), else_=1))
    of_documents = t.members.join(t.job_requests, t.job_requests.c.job_id == t.members.c.job_id)
    counts = []
    for rows, owner, request in (
        (of_documents, t.members.c.run_id, t.job_requests.c.request_id),
        (t.run_verdicts, t.run_verdicts.c.run_id, t.run_verdicts.c.request_id),
    ):
        by_others = select(none_ours).where(t.attempts.c.request_id == request, answered)
        query = select(func.count(distinct(request))).select_from(rows)
        counts.append(query.where(owner == RUN, by_others.scalar_subquery() == 1).scalar_subquery())
    return select(*counts)


def _missing(db: Db, run: Run) -> list[dict[str, Any]]:
    before = nights.baseline(db, run)
    old = set(db.scalars(_UNSUCCESSFUL, {"run": before.id})) if before else set()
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
        for row in db.execute(_UNSUCCESSFUL, {"run": run.id})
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
    a, r, asking = t.attempts.c, t.replies.c, t.job_requests.c
    named = select(asking.request_id, t.documents.c.path).select_from(MEMBERS)
    named = named.join(t.job_requests, asking.job_id == t.members.c.job_id)
    named = named.where(t.members.c.run_id == run.id, asking.request_id.in_(KEYS))
    sent = (
        select(a.request_id, a.custom_id, r.category, r.reason, r.retryable)
        .outerjoin_from(t.attempts, t.replies, r.attempt_id == a.id)
        .where(a.request_id.in_(KEYS), a.state != "unsent")
        .order_by(a.id)
    )
    paths, every = dict(rows_for(db, named, request_ids)), list(rows_for(db, sent, request_ids))
    counts = Counter(row.request_id for row in every)
    return [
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
    rows = db.execute(_UNSUCCESSFUL, {"run": run_id})
    names = [name for row in rows for name in orjson.loads(row.custom_ids)]
    names += [each["custom_id"] for each in verdicts.listed(db, runs.get(db, run_id), failed=True)]
    return list(dict.fromkeys(filter(None, names)))
