"""Jobs: which are ready to prove, what they know, and their proofs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import bindparam, exists, select, true, update

from sourcemark.domain.keys import digest, dumps
from sourcemark.domain.requests import Outcome, Request
from sourcemark.ledger.by_keys import KEYS, RUN, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Job, Proof, Reading, StoredFinding
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.files.documents import READING
from sourcemark.ledger.store.requests import queue
from sourcemark.ledger.store.rows import insert, intern

_ASKED = t.job_requests.c
_OF_JOBS = select(_ASKED.job_id, _ASKED.request_id, _ASKED.subject).where(_ASKED.job_id.in_(KEYS))
# Two nested look-ups by key: given a join, a planner may scan the queue once for each job.
_WANTED = exists().where(
    t.wants.c.run_id == RUN, t.wants.c.request_id == _ASKED.request_id, t.wants.c.open
)
_READY = select(t.members.c.job_id).where(
    t.members.c.run_id == RUN,
    t.members.c.proof_id.is_(None),
    ~exists().where(_ASKED.job_id == t.members.c.job_id, _WANTED),
)
_WHOLE = (
    select(*t.jobs.c["id", "key", "locale", "kinds"], t.contents.c.pages, *READING)
    .join(t.readings, t.readings.c.id == t.jobs.c.reading_id)
    .join(t.contents, t.contents.c.reading_id == t.jobs.c.reading_id)
    .where(t.jobs.c.id.in_(KEYS))
)
_FILES = _WHOLE.with_only_columns(t.readings.c.sha256, maintain_column_froms=True)


def add_jobs(db: Db, rows: Iterable[dict[str, Any]]) -> dict[str, int]:
    return intern(db, t.jobs, rows)[0]


def ready(db: Db, run_id: int) -> Sequence[int]:
    """The run's pending jobs that wait for no request."""
    return sorted(set(db.scalars(_READY, {"run": run_id})))


def present(db: Db, job_ids: Iterable[int], *, unproved: bool = False) -> set[int]:
    """Those of the jobs that are still there and, if `unproved`, have no final proof."""
    query = select(t.jobs.c.id).where(t.jobs.c.proof_id.is_(None) if unproved else true())
    return values_for(db, query.where(t.jobs.c.id.in_(KEYS)), job_ids)


def load(db: Db, run_id: int | None, job_ids: Sequence[int]) -> Iterable[Job]:
    """Those jobs, with the outcome of each request that the run has no more to do for."""
    asked = sorted(map(tuple, rows_for(db, _OF_JOBS, job_ids)))
    settled = queue.outcomes(db, run_id, {request_id for _, request_id, _ in asked})
    known: dict[int, dict[str, dict[str, Outcome]]] = defaultdict(dict)
    for job_id, request_id, subject in asked:
        if request_id in settled:
            key, outcome = settled[request_id]
            known[job_id].setdefault(subject, {})[key] = outcome
    drawn = pictures.of_files(db, values_for(db, _FILES, job_ids))
    with db.execute(_WHOLE, {"keys": job_ids}) as rows:  # closed even if the caller stops early
        for number, key, locale, kinds, pages, *reading in rows:
            read = Reading(*reading)
            own = tuple(drawn[read.sha256].values())
            yield Job(number, key, read, pages, locale, known[number], own, kinds)


def note_requests(db: Db, asked: Iterable[tuple[int, int, Request]]) -> None:
    """Note that each job depends on each request, for what that need of its is about."""
    new = {(job, request): need for job, request, need in asked}
    for job, request, subject in rows_for(db, _OF_JOBS, {job for job, _ in new}):
        if (need := new.pop((job, request), None)) and need.subject != subject:
            one = update(t.job_requests).filter_by(job_id=job, request_id=request)
            db.execute(one.values(subject=need.subject, background=need.background))
    rows = [
        dict(job_id=job, request_id=request, subject=need.subject, background=need.background)
        for (job, request), need in new.items()
    ]
    insert(db, t.job_requests, rows)


def findings_digest(findings: Iterable[Sequence[object]]) -> str:
    return digest(*map(tuple, findings))


def add_proofs(
    db: Db,
    run_id: int,
    proofs: Sequence[tuple[int, Proof]],
    price: Callable[[Sequence[int]], int | None] | None = None,
) -> None:
    """Store each job's proof, and give it to the run's documents that wait for it.

    `price` gives the nanodollars of the messages that a fallback engine was spared.
    """
    if not proofs:
        return
    rows = [_proof_row(job_id, proof) for job_id, proof in proofs]
    ids, new = intern(db, t.proofs, rows)
    by_job = dict(proofs)
    findings = [
        dict(zip(StoredFinding._fields, finding, strict=True), proof_id=row["id"], position=place)
        for row in new
        for place, finding in enumerate(by_job[row["job_id"]].findings)
    ]
    insert(db, t.findings, findings)
    probabilities = [
        dict(proof_id=row["id"], position=place, probability=probability)
        for row in new
        for place, probability in enumerate(by_job[row["job_id"]].probabilities)
        if probability is not None
    ]
    insert(db, t.probabilities, probabilities)
    routes = [
        dict(proof_id=row["id"], run_id=run_id, way=route.way, disagreed=route.disagreed)
        | {"nanousd": price(route.spared)}
        for row in new
        if price and (route := by_job[row["job_id"]].route)
    ]
    insert(db, t.routes, routes)
    given = [{"job": row["job_id"], "proof": ids[row["key"]]} for row in rows]
    mine = (t.members.c.job_id == bindparam("job")) & (t.members.c.run_id == run_id)
    db.execute(update(t.members).where(mine).values(proof_id=bindparam("proof")), given)
    if final := [pair for pair in given if by_job[pair["job"]].final]:
        settle = update(t.jobs).where(t.jobs.c.id == bindparam("job"))
        db.execute(settle.values(proof_id=bindparam("proof")), final)


def _proof_row(job_id: int, proof: Proof) -> dict[str, Any]:
    row = {
        "job_id": job_id,
        "normaliser": proof.normaliser,
        "state": proof.state,
        "category": proof.failure and proof.failure.category,
        "reason": proof.failure and proof.failure.reason,
        "retryable": bool(proof.failure and proof.failure.retryable),
        "custom_ids": dumps(proof.custom_ids),
        "attempts": proof.attempts,
        "findings_sha256": findings_digest(proof.findings),
    }
    return row | {"key": digest(row)}


def reopen(db: Db, run_id: int, request_ids: Collection[int]) -> None:
    """Make the run's documents that depend on these requests pending again."""
    jobs = select(_ASKED.job_id).where(_ASKED.request_id.in_(KEYS))
    mine = update(t.members).where(t.members.c.job_id.in_(jobs), t.members.c.run_id == run_id)
    execute_for(db, mine.values(proof_id=None), request_ids)
    execute_for(db, update(t.jobs).where(t.jobs.c.id.in_(jobs)).values(proof_id=None), request_ids)
