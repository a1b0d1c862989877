"""Attempts: recorded before they are sent, and closed by their results."""

import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Executable, Row, Select, bindparam, func, select, update

from sourcemark.domain.documents import printable
from sourcemark.domain.requests import AttemptResult
from sourcemark.ledger.by_keys import KEYS, RUN, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now, software
from sourcemark.ledger.store.requests.queue import Due
from sourcemark.ledger.store.rows import add

# However many tries there are, none waits more than this many times the first wait.
MAX_BACKOFF = 64

_A, _R = t.attempts.c, t.replies.c
_ATTEMPTS = (
    select(_A.id, _A.custom_id, _A.request_id, t.envelopes.c.model, _A.sent_with)
    .join(t.requests, t.requests.c.id == _A.request_id)
    .join(t.envelopes, t.envelopes.c.id == t.requests.c.envelope_id)
)
# `|| ''` keeps a planner off the index on state, which would read every attempt in that state.
_STATE = _A.state + ""
_OPEN = _ATTEMPTS.where(_STATE == "open")
_OPEN_DIRECT = _OPEN.where(_A.batch_id.is_(None))
_TRIED = select(_A.request_id).where(_A.request_id.in_(KEYS), _STATE == "done")
_STATES = select(_A.id, _A.state).where(_A.id.in_(KEYS))
_SET_STATE = update(t.attempts).where(_A.id.in_(KEYS))
_WANTS = t.wants.c.request_id.in_(KEYS)
_CLOSE_WANTS = update(t.wants).where(_WANTS).values(open=False)
_JOBS = select(t.job_requests.c.job_id).where(t.job_requests.c.request_id.in_(KEYS))
_UNPROVE = update(t.jobs).where(t.jobs.c.id.in_(_JOBS), t.jobs.c.proof_id.is_not(None))


class Attempt(NamedTuple):
    id: int
    custom_id: str
    request_id: int
    model: str
    sent_with: str | None  # JSON; null in format 0001, which sent an envelope as it stood


def begin(
    db: Db,
    run_id: int,
    requests: Sequence[tuple[Due, int | None]],
    *,
    model: str,
    batch_id: int | None,
    sent_with: str | None = None,
    text_only: bool = False,
) -> list[Attempt]:
    """Record the intent to send each request, with the most that it could cost."""
    tried = values_for(db, _TRIED, (due.request_id for due, _ in requests))
    shared = {"run_id": run_id, "batch_id": batch_id, "at": now(), "software": software()}
    shared |= {"engine": "direct" if batch_id is None else "batch", "state": "open"}
    new: list[dict[str, Any]] = [
        {
            **shared,
            # Random, so that not even a copy of this workspace can take our batch for its own.
            "custom_id": f"sm-{secrets.token_hex(10)}",
            "request_id": due.request_id,
            "retry": due.repair or due.request_id in tried,
            "worst_nanousd": worst,
            "sent_with": sent_with,
            "text_only": text_only or None,
        }
        for due, worst in requests
    ]
    add(db, t.attempts, new)
    return [
        Attempt(row["id"], row["custom_id"], row["request_id"], model, sent_with) for row in new
    ]


def _select(db: Db, query: Executable) -> list[Attempt]:
    return [Attempt(*row) for row in db.execute(query)]


def of_batch(db: Db, batch_id: int) -> list[Attempt]:
    """The batch's attempts that Anthropic has given no result for."""
    answered = select(_R.id).where(_R.attempt_id == _A.id, _R.outcome.not_in(["stuck", "lost"]))
    return _select(db, _ATTEMPTS.where(_A.batch_id == batch_id, ~answered.exists()))


def open_in(db: Db, batch_id: int) -> list[Attempt]:
    return _select(db, _OPEN.where(_A.batch_id == batch_id))


def open_direct(db: Db) -> list[Attempt]:
    return _select(db, _OPEN_DIRECT)


def unreturned(db: Db, request_ids: Iterable[int]) -> list[Attempt]:
    """These requests' open attempts whose batch has ended, or is not found."""
    ended = select(t.batches.c.id).where(
        t.batches.c.state == "open",
        t.batches.c.ended_at.is_not(None) | t.batches.c.doubted_at.is_not(None),
    )
    waiting = _select(db, _OPEN.where(_A.batch_id.in_(ended)))
    wanted = set(request_ids)
    return [attempt for attempt in waiting if attempt.request_id in wanted]


def answered(db: Db, request_ids: Iterable[int], *, after: str = "") -> set[int]:
    """Those of the requests that have a reply which was paid for, stored `after` that time."""
    return _with_reply(db, request_ids, after, _R.outcome == "succeeded")


def attempted(db: Db, request_ids: Iterable[int], *, after: str) -> set[int]:
    """Those of the requests that have used up an attempt `after` that time, whatever came of it."""
    return _with_reply(db, request_ids, after, _STATE == "done")


def failed_with(db: Db, request_ids: Iterable[int], words: str) -> set[int]:
    """Those of the requests that have failed for a reason which starts with these words."""
    return _with_reply(db, request_ids, "", _R.reason.startswith(words))


def _with_reply(
    db: Db, request_ids: Iterable[int], after: str, condition: ColumnElement[bool]
) -> set[int]:
    query = select(_A.request_id).join(t.replies, _R.attempt_id == _A.id)
    query = query.where(_A.request_id.in_(KEYS), condition, _R.at > after)
    return values_for(db, query, request_ids)


def by_custom_id(db: Db, custom_id: str) -> Row[*tuple[Any, ...]] | None:
    query = (
        select(t.attempts, t.requests.c.endpoint)
        .join(t.requests, t.requests.c.id == _A.request_id)
        .where(_A.custom_id == printable(custom_id))
    )
    return db.execute(query).first()


def finish(
    db: Db, results: Sequence[tuple[Attempt, AttemptResult]], *, backoff: float, retry: bool = True
) -> None:
    """Store results, and settle or requeue each request for every run that wants it."""
    at, states = now(), dict(rows_for(db, _STATES, (attempt.id for attempt, _ in results)))
    # An attempt that is no longer there was erased while in flight, and its reply goes with it.
    results = [(attempt, result) for attempt, result in results if attempt.id in states]
    add(db, t.replies, [_reply_row(attempt, result, at) for attempt, result in results])
    for excused, state in ((True, "excused"), (False, "done")):
        ids = (each.id for each, result in results if result.excused == excused)
        execute_for(db, _SET_STATE, ids, state=state)

    answered = [each.request_id for each, result in results if result.outcome == "succeeded"]
    execute_for(db, _CLOSE_WANTS, answered)
    # Whatever was proved from an earlier reply must be proved again.
    execute_for(db, _UNPROVE, answered, proof_id=None)

    failed = {
        each.request_id: result
        for each, result in results
        if result.failure and states[each.id] == "open"
    }
    _requeue(db, failed, backoff, retry)


def _reply_row(attempt: Attempt, result: AttemptResult, at: str) -> dict[str, Any]:
    failure = result.failure
    return {
        "attempt_id": attempt.id,
        "at": at,
        "outcome": result.outcome,
        "category": failure and failure.category,
        "reason": failure and failure.reason,
        "retryable": bool(failure and failure.retryable),
        **{name: getattr(result.usage, name) for name in t.TOKENS},
        "nanousd": result.nanousd,
        "body": result.body,
    }


def _requeue(db: Db, failed: dict[int, AttemptResult], backoff: float, retry: bool) -> None:
    changes, moment = [], time.time()
    for want in rows_for(db, select(t.wants).where(_WANTS), failed):
        if not want.open:
            continue
        result = failed[want.request_id]
        tried = want.tried + (not result.excused)
        hopeful = result.excused or (retry and result.failure and result.failure.retryable)
        wait = 0 if result.excused else backoff * min(2 ** (tried - 1), MAX_BACKOFF)
        changes.append(
            {
                "run": want.run_id,
                "request": want.request_id,
                "tried": tried,
                "open": bool(hopeful) and tried < want.tries,
                "not_before": moment + max(wait, result.retry_after),
            }
        )
    if changes:
        db.execute(update(t.wants).filter_by(run_id=RUN, request_id=bindparam("request")), changes)


def unsend(db: Db, attempts: Sequence[Attempt]) -> None:
    """Record that these never reached Anthropic, so their requests are due again."""
    execute_for(db, _SET_STATE, (attempt.id for attempt in attempts), state="unsent")
    canceled = _CLOSE_WANTS.where(t.wants.c.tries == 0)
    execute_for(db, canceled, (attempt.request_id for attempt in attempts))


class Spent(NamedTuple):
    """A run's nanodollars, up to the ledger's reply of that number."""

    nanousd: int = 0
    last_reply: int = 0


def committed(db: Db, run_id: int, known: Spent) -> tuple[Spent, int]:
    """What the run has spent, and the most that what is in flight could add."""
    # `+ 0` keeps a planner from walking all of the run's attempts to find the few new ones.
    mine = _A.run_id + 0 == run_id
    # An attempt whose result never came may have been billed, so it counts at its worst.
    unknown = func.sum(_A.worst_nanousd).filter(_R.outcome.in_(["lost", "gone", "stuck"]))
    new = mine & (_R.id > known.last_reply) if known.last_reply else _A.run_id == run_id
    sums = db.execute(select(func.sum(_R.nanousd), unknown).where(_R.attempt_id == _A.id, new))
    nanousd = known.nanousd + int(sum(filter(None, sums.one())))
    flying = db.scalar(select(func.sum(_A.worst_nanousd)).where(mine, _A.state == "open"))
    return Spent(nanousd, db.scalar(select(func.max(_R.id))) or 0), int(flying or 0)


def _paid_at(endpoint: str, column: ColumnElement[Any]) -> Select[Any]:
    query = select(column).join_from(t.replies, t.attempts, _A.id == _R.attempt_id)
    query = query.join(t.requests, t.requests.c.id == _A.request_id)
    return query.where(t.requests.c.endpoint == endpoint, _R.outcome == "succeeded")


def mean_output_tokens(db: Db, envelope_key: str, endpoint: str) -> int | None:
    """Over the endpoint's replies in this envelope, if there are any."""
    query = _paid_at(endpoint, func.avg(_R.output_tokens)).where(t.envelopes.c.key == envelope_key)
    mean = db.scalar(query.join(t.envelopes, t.envelopes.c.id == t.requests.c.envelope_id))
    return None if mean is None else round(mean)


def last_reply(db: Db, endpoint: str) -> dict[str, Any]:
    """The endpoint's latest message; empty if there is none."""
    body = db.scalar(_paid_at(endpoint, _R.body).order_by(_R.id.desc()).limit(1))
    return dict(orjson.loads(body or "{}"))


def ran_in_us(db: Db, endpoint: str) -> bool:
    """Whether that reply was of US-only inference, which an account can turn on by itself."""
    return bool(last_reply(db, endpoint).get("usage", {}).get("inference_geo") == "us")


def warmth(db: Db, run_id: int, envelope_id: int) -> tuple[int, int, int]:
    """Of the run's batched attempts in this envelope: how many are open, failed and answered."""
    query = (
        select(_A.state, _R.outcome, func.count())
        .join(t.requests, t.requests.c.id == _A.request_id)
        .outerjoin(t.replies, _R.attempt_id == _A.id)
        .where(_A.run_id == run_id, _A.batch_id.is_not(None))
        .where(t.requests.c.envelope_id == envelope_id)
        .group_by(_A.state, _R.outcome)
    )
    rows = db.execute(query).all()
    answered = sum(count for _, outcome, count in rows if outcome == "succeeded")
    done = sum(count for state, _, count in rows if state == "done")
    return sum(count for state, _, count in rows if state == "open"), done - answered, answered
