"""Attempts: recorded before they are sent, and closed by their results."""

import secrets
import time
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Row, bindparam, func, select, update

from sourcemark.domain.chunks import chunks
from sourcemark.domain.requests import AttemptResult
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.stamps import now, software
from sourcemark.ledger.store.requests.queue import Due
from sourcemark.ledger.store.rows import add

# However many tries there are, none waits more than this many times the first wait.
MAX_BACKOFF = 64


class Attempt(NamedTuple):
    id: int
    custom_id: str
    request_id: int
    model: str


def begin(
    db: Db,
    run_id: int,
    requests: Sequence[tuple[Due, int | None]],
    *,
    model: str,
    batch_id: int | None,
    text_only: bool = False,
) -> list[Attempt]:
    """Record the intent to send each request, with the most that it could cost."""
    tried: set[int] = set()
    for chunk in chunks(due.request_id for due, _ in requests):
        query = select(t.attempts.c.request_id, t.attempts.c.state)
        rows = db.execute(query.where(t.attempts.c.request_id.in_(chunk)))
        tried |= {number for number, state in rows if state == "done"}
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
            "text_only": text_only or None,
        }
        for due, worst in requests
    ]
    add(db, t.attempts, new)
    return [Attempt(row["id"], row["custom_id"], row["request_id"], model) for row in new]


def _select(db: Db, *conditions: ColumnElement[bool]) -> list[Attempt]:
    query = (
        select(t.attempts.c.id, t.attempts.c.custom_id, t.attempts.c.request_id)
        .add_columns(t.envelopes.c.model)
        .join(t.requests, t.requests.c.id == t.attempts.c.request_id)
        .join(t.envelopes, t.envelopes.c.id == t.requests.c.envelope_id)
    )
    return [Attempt(*row) for row in db.execute(query.where(*conditions))]


def of_batch(db: Db, batch_id: int) -> list[Attempt]:
    """The batch's attempts that Anthropic has given no result for."""
    answered = select(t.replies.c.id).where(
        t.replies.c.attempt_id == t.attempts.c.id, t.replies.c.outcome.not_in(["stuck", "lost"])
    )
    return _select(db, t.attempts.c.batch_id == batch_id, ~answered.exists())


def open_in(db: Db, batch_id: int) -> list[Attempt]:
    return _select(db, t.attempts.c.batch_id == batch_id, t.attempts.c.state + "" == "open")


def open_direct(db: Db) -> list[Attempt]:
    return _select(db, t.attempts.c.batch_id.is_(None), t.attempts.c.state + "" == "open")


def unreturned(db: Db, request_ids: Iterable[int]) -> list[Attempt]:
    """These requests' open attempts whose batch has ended, or is not found."""
    ended = select(t.batches.c.id).where(
        t.batches.c.state == "open",
        t.batches.c.ended_at.is_not(None) | t.batches.c.doubted_at.is_not(None),
    )
    waiting = _select(db, t.attempts.c.batch_id.in_(ended), t.attempts.c.state + "" == "open")
    wanted = set(request_ids)
    return [attempt for attempt in waiting if attempt.request_id in wanted]


def answered(db: Db, request_ids: Iterable[int], *, after: str = "") -> set[int]:
    """Those of the requests that have a reply which was paid for, stored `after` that time."""
    return _with_reply(db, request_ids, after, t.replies.c.outcome == "succeeded")


def attempted(db: Db, request_ids: Iterable[int], *, after: str) -> set[int]:
    """Those of the requests that have used up an attempt `after` that time, whatever came of it."""
    return _with_reply(db, request_ids, after, t.attempts.c.state + "" == "done")


def failed_with(db: Db, request_ids: Iterable[int], words: str) -> set[int]:
    """Those of the requests that have failed for a reason which starts with these words."""
    return _with_reply(db, request_ids, "", t.replies.c.reason.startswith(words))


def _with_reply(
    db: Db, request_ids: Iterable[int], after: str, condition: ColumnElement[bool]
) -> set[int]:
    query = (
        select(t.attempts.c.request_id)
        .join(t.replies, t.replies.c.attempt_id == t.attempts.c.id)
        .where(condition, t.replies.c.at > after)
    )
    return {
        number
        for chunk in chunks(request_ids)
        for number in db.scalars(query.where(t.attempts.c.request_id.in_(chunk)))
    }


def by_custom_id(db: Db, custom_id: str) -> Row[*tuple[Any, ...]] | None:
    query = (
        select(t.attempts, t.requests.c.endpoint)
        .join(t.requests, t.requests.c.id == t.attempts.c.request_id)
        .where(t.attempts.c.custom_id == custom_id)
    )
    return db.execute(query).first()


def finish(
    db: Db, results: Sequence[tuple[Attempt, AttemptResult]], *, backoff: float, retry: bool = True
) -> None:
    """Store results, and settle or requeue each request for every run that wants it."""
    at = now()
    states: dict[int, str] = {}
    for chunk in chunks(attempt.id for attempt, _ in results):
        query = select(t.attempts.c.id, t.attempts.c.state).where(t.attempts.c.id.in_(chunk))
        states |= {number: state for number, state in db.execute(query)}
    # An attempt that is no longer there was erased while in flight, and its reply goes with it.
    results = [(attempt, result) for attempt, result in results if attempt.id in states]
    add(db, t.replies, [_reply_row(attempt, result, at) for attempt, result in results])
    for excused, state in ((True, "excused"), (False, "done")):
        _set_state(db, (each.id for each, result in results if result.excused == excused), state)

    answered = [each.request_id for each, result in results if result.outcome == "succeeded"]
    for chunk in chunks(answered):
        db.execute(update(t.wants).where(t.wants.c.request_id.in_(chunk)).values(open=False))
        # Whatever was proved from an earlier reply must be proved again.
        jobs = select(t.job_requests.c.job_id).where(t.job_requests.c.request_id.in_(chunk))
        proved = t.jobs.c.id.in_(jobs) & t.jobs.c.proof_id.is_not(None)
        db.execute(update(t.jobs).where(proved).values(proof_id=None))

    failed = {
        each.request_id: result
        for each, result in results
        if result.failure and states[each.id] == "open"
    }
    _requeue(db, failed, backoff, retry)


def _reply_row(attempt: Attempt, result: AttemptResult, at: str) -> dict[str, Any]:
    failure, usage = result.failure, result.usage
    return {
        "attempt_id": attempt.id,
        "at": at,
        "outcome": result.outcome,
        "category": failure and failure.category,
        "reason": failure and failure.reason,
        "retryable": bool(failure and failure.retryable),
        "input_tokens": usage.input_tokens,
        "cache_read_tokens": usage.cache_read_tokens,
        "cache_write_tokens": usage.cache_write_tokens,
        "output_tokens": usage.output_tokens,
        "nanousd": result.nanousd,
        "body": result.body,
    }


def _requeue(db: Db, failed: dict[int, AttemptResult], backoff: float, retry: bool) -> None:
    changes, moment = [], time.time()
    for chunk in chunks(failed):
        for want in db.execute(select(t.wants).where(t.wants.c.request_id.in_(chunk))).all():
            result = failed[want.request_id]
            if not want.open:
                continue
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
        one = (t.wants.c.run_id == bindparam("run")) & (
            t.wants.c.request_id == bindparam("request")
        )
        db.execute(update(t.wants).where(one), changes)


def unsend(db: Db, attempts: Sequence[Attempt]) -> None:
    """Record that these never reached Anthropic, so their requests are due again."""
    _set_state(db, (attempt.id for attempt in attempts), "unsent")
    for chunk in chunks(attempt.request_id for attempt in attempts):
        canceled = t.wants.c.request_id.in_(chunk) & (t.wants.c.tries == 0)
        db.execute(update(t.wants).where(canceled).values(open=False))


def _set_state(db: Db, ids: Iterable[int], state: str) -> None:
    for chunk in chunks(ids):
        db.execute(update(t.attempts).where(t.attempts.c.id.in_(chunk)).values(state=state))


def committed(db: Db, run_id: int) -> tuple[int, int]:
    """The run's nanodollars: those spent, and the most that what is in flight could add."""
    mine = t.attempts.c.run_id == run_id
    worst = func.coalesce(func.sum(t.attempts.c.worst_nanousd), 0)
    # An attempt whose result never came may have been billed, so it counts at its worst.
    unknown = t.replies.c.outcome.in_(["lost", "gone", "stuck"])
    spent = select(
        func.coalesce(func.sum(t.replies.c.nanousd), 0),
        func.coalesce(func.sum(t.attempts.c.worst_nanousd).filter(unknown), 0),
    ).join_from(t.attempts, t.replies, t.replies.c.attempt_id == t.attempts.c.id)
    flying = db.scalar(select(worst).where(mine, t.attempts.c.state == "open"))
    return int(sum(db.execute(spent.where(mine)).one())), int(flying or 0)


def mean_output_tokens(db: Db, envelope_key: str, endpoint: str) -> int | None:
    """Over the endpoint's replies in this envelope, if there are any."""
    query = (
        select(func.avg(t.replies.c.output_tokens))
        .join_from(t.replies, t.attempts, t.attempts.c.id == t.replies.c.attempt_id)
        .join(t.requests, t.requests.c.id == t.attempts.c.request_id)
        .join(t.envelopes, t.envelopes.c.id == t.requests.c.envelope_id)
        .where(t.envelopes.c.key == envelope_key, t.requests.c.endpoint == endpoint)
        .where(t.replies.c.outcome == "succeeded")
    )
    mean = db.scalar(query)
    return None if mean is None else round(mean)


def last_reply(db: Db, endpoint: str) -> dict[str, Any]:
    """The endpoint's latest message; empty if there is none."""
    query = (
        select(t.replies.c.body)
        .join_from(t.replies, t.attempts, t.attempts.c.id == t.replies.c.attempt_id)
        .join(t.requests, t.requests.c.id == t.attempts.c.request_id)
        .where(t.requests.c.endpoint == endpoint, t.replies.c.outcome == "succeeded")
    )
    return dict(orjson.loads(db.scalar(query.order_by(t.replies.c.id.desc()).limit(1)) or "{}"))


def ran_in_us(db: Db, endpoint: str) -> bool:
    """Whether that reply was of US-only inference, which an account can turn on by itself."""
    return bool(last_reply(db, endpoint).get("usage", {}).get("inference_geo") == "us")


def warmth(db: Db, run_id: int, envelope_id: int) -> tuple[int, int, int]:
    """Of the run's batched attempts in this envelope: how many are open, failed and answered."""
    query = (
        select(t.attempts.c.state, t.replies.c.outcome, func.count())
        .join(t.requests, t.requests.c.id == t.attempts.c.request_id)
        .outerjoin(t.replies, t.replies.c.attempt_id == t.attempts.c.id)
        .where(t.attempts.c.run_id == run_id, t.attempts.c.engine == "batch")
        .where(t.requests.c.envelope_id == envelope_id)
        .group_by(t.attempts.c.state, t.replies.c.outcome)
    )
    rows = db.execute(query).all()
    answered = sum(count for _, outcome, count in rows if outcome == "succeeded")
    done = sum(count for state, _, count in rows if state == "done")
    return sum(count for state, _, count in rows if state == "open"), done - answered, answered
