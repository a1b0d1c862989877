"""Requests, which runs want them, and where each stands."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import orjson
from sqlalchemy import Row, bindparam, delete, exists, func, select, update

from sourcemark.domain.chunks import chunks
from sourcemark.domain.requests import Envelope, Failure, Outcome, Reply, Request
from sourcemark.ledger.by_keys import KEYS, RUN, execute_for, rows_for, values_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import ids_by_key, insert, intern

_CANCELED = Failure("transient", "the run was canceled before this was answered", True)
_UNRETURNED = Failure(
    "transient",
    "its batch was not found, or its result was missing from every download; the next run asks "
    "again, and `sourcemark rerun` gives it up and pays for a new one",
    True,
)
# `|| ''` keeps a planner off the index on state, which would read every open attempt each time.
_IN_FLIGHT = exists().where(
    t.attempts.c.request_id == t.wants.c.request_id, t.attempts.c.state + "" == "open"
)
_THESE = (t.wants.c.run_id == RUN) & t.wants.c.request_id.in_(KEYS)
_WANTED = select(t.wants.c.request_id, t.wants.c.open).where(_THESE)
_DUE = (
    select(*t.requests.c["id", "envelope_id", "size", "repair", "most_tokens"])
    .join_from(t.wants, t.requests, t.requests.c.id == t.wants.c.request_id)
    .where(t.wants.c.run_id == RUN, t.wants.c.open, t.wants.c.engine == bindparam("transport"))
    .where(t.wants.c.not_before <= bindparam("now"), ~_IN_FLIGHT)
    .order_by(t.wants.c.request_id)
)
_TEXTS = select(t.messages).where(t.messages.c.request_id.in_(KEYS))
_HISTORIES = (
    select(*t.requests.c["id", "key"], *t.attempts.c["custom_id", "state", "sent_with"])
    .add_columns(*t.replies.c["outcome", "category", "reason", "retryable", "body"])
    .add_columns(t.envelopes.c.max_tokens)
    .outerjoin_from(t.requests, t.envelopes, t.envelopes.c.id == t.requests.c.envelope_id)
    .outerjoin(t.attempts, t.attempts.c.request_id == t.requests.c.id)
    .outerjoin(t.replies, t.replies.c.attempt_id == t.attempts.c.id)
    .where(t.requests.c.id.in_(KEYS))
    .order_by(t.attempts.c.id, t.replies.c.id)
)


class Due(NamedTuple):
    """A request that a run may send now."""

    request_id: int
    envelope_id: int
    size: int
    repair: bool
    most_tokens: int | None = None


def add_requests(db: Db, endpoint: str, requests: Iterable[Request]) -> dict[str, int]:
    by_key = {request.key: request for request in requests}
    envelopes = {request.envelope.key: request.envelope for request in by_key.values()}
    envelope_ids, _ = intern(db, t.envelopes, map(asdict, envelopes.values()))
    rows = (
        {
            "key": key,
            "endpoint": endpoint,
            "envelope_id": envelope_ids[request.envelope.key],
            "size": request.size,
            "repair": request.repair,
            "most_tokens": request.most_tokens,
        }
        for key, request in by_key.items()
    )
    ids, new = intern(db, t.requests, rows)
    texts = [dict(request_id=row["id"], text=by_key[row["key"]].text) for row in new]
    insert(db, t.messages, texts)
    return ids


def want(db: Db, run_id: int, request_ids: Collection[int], transport: str, tries: int) -> None:
    """Queue the requests that have no outcome for this run and are not queued yet."""
    new = set(request_ids) - outcomes(db, run_id, request_ids).keys()
    new -= values_for(db, _WANTED, new, run=run_id)
    canceled = db.scalar(select(t.runs.c.canceled).where(t.runs.c.id == run_id))
    _insert_wants(db, run_id, new, transport, 0 if canceled else tries)


def want_again(
    db: Db, run_id: int, request_ids: Collection[int], transport: str, tries: int
) -> None:
    """Queue requests whatever came of them before."""
    execute_for(db, delete(t.wants).where(_THESE), request_ids, run=run_id)
    _insert_wants(db, run_id, request_ids, transport, tries)


def _insert_wants(db: Db, run_id: int, ids: Iterable[int], transport: str, tries: int) -> None:
    each = dict(run_id=run_id, open=tries > 0, engine=transport, tries=tries, tried=0, not_before=0)
    insert(db, t.wants, [dict(each, request_id=number) for number in sorted(ids)])


def give_up(db: Db, run_id: int, request_ids: Iterable[int]) -> None:
    execute_for(db, update(t.wants).where(_THESE).values(open=False), request_ids, run=run_id)


def awaited(db: Db, run_id: int, request_ids: Iterable[int]) -> set[int]:
    """Those of the requests that the run is waiting for."""
    return values_for(db, _WANTED.where(t.wants.c.open), request_ids, run=run_id)


def drop_unneeded(db: Db, run_id: int) -> None:
    """Forget what the run wanted for files that have since changed or gone."""
    member = exists().where(
        t.members.c.job_id == t.job_requests.c.job_id, t.members.c.run_id == run_id
    )
    needed = exists().where(t.job_requests.c.request_id == t.wants.c.request_id, member)
    of_a_file = exists().where(t.job_requests.c.request_id == t.wants.c.request_id)
    mine = (t.wants.c.run_id == run_id) & t.wants.c.open
    db.execute(delete(t.wants).where(mine, of_a_file, ~needed))


def withdraw(db: Db, run_id: int) -> None:
    """Want nothing more for this run than the results of what is already in flight."""
    mine = (t.wants.c.run_id == run_id) & t.wants.c.open
    db.execute(update(t.wants).where(mine).values(tries=0, open=_IN_FLIGHT))


def withdrawn(db: Db, run_id: int) -> set[int]:
    """The requests that the run stopped wanting when it was canceled."""
    mine = (t.wants.c.run_id == run_id) & (t.wants.c.tries == 0)
    return set(db.scalars(select(t.wants.c.request_id).where(mine, ~t.wants.c.open)))


def due(db: Db, run_id: int, transport: str, limit: int | None = None) -> list[Due]:
    given = {"run": run_id, "transport": transport, "now": time.time()}
    return [Due(*row) for row in db.execute(_DUE.limit(limit) if limit else _DUE, given)]


def count_open(db: Db, run_id: int) -> int:
    return db.scalar(select(func.count()).where(t.wants.c.run_id == run_id, t.wants.c.open)) or 0


def already_sent(db: Db, keys: Iterable[str]) -> set[str]:
    """Of the requests with these keys, those that a new run would not send."""
    ids = ids_by_key(db, t.requests, keys)
    done = outcomes(db, None, ids.values()).keys() | in_flight(db, ids.values())
    return {key for key, number in ids.items() if number in done}


def in_flight(db: Db, request_ids: Iterable[int]) -> set[int]:
    query = select(t.attempts.c.request_id).where(t.attempts.c.state + "" == "open")
    return values_for(db, query.where(t.attempts.c.request_id.in_(KEYS)), request_ids)


def envelope_of(db: Db, request_id: int) -> int | None:
    query = select(t.requests.c.envelope_id).where(t.requests.c.id == request_id)
    number: int | None = db.scalar(query)
    return number


def get_envelope(db: Db, envelope_id: int) -> Envelope:
    c = t.envelopes.c
    query = select(c.key, c.model, c.max_tokens, c.params).where(c.id == envelope_id)
    return Envelope(*db.execute(query).one())


def texts(db: Db, request_ids: Iterable[int]) -> dict[int, str]:
    return dict(rows_for(db, _TEXTS, request_ids))


def outcomes(
    db: Db, run_id: int | None, request_ids: Iterable[int]
) -> dict[int, tuple[str, Outcome]]:
    """The key and outcome of each request that is answered, hopeless, or out of tries."""
    settled = {}
    for chunk in chunks(request_ids):
        wanted, histories = dict(rows_for(db, _WANTED, chunk, run=run_id)), defaultdict(list)
        for row in rows_for(db, _HISTORIES, chunk):
            histories[row.id].append(row)
        for number, history in histories.items():
            if not wanted.get(number) and (outcome := _outcome(history, spent=number in wanted)):
                settled[number] = history[0].key, replace(outcome, max_tokens=history[0].max_tokens)
    return settled


def _outcome(history: Sequence[Row[*tuple[Any, ...]]], *, spent: bool) -> Outcome | None:
    counted = [row for row in history if row.state in ("open", "done")]
    count = len({row.custom_id for row in counted})
    replies = [
        (Reply.of(orjson.loads(row.body)), row) for row in counted if row.outcome == "succeeded"
    ]
    if replies:
        # A rerun's reply replaces the one before, unless it broke off and that one did not.
        whole = [pair for pair in replies if pair[0].stop_reason == "end_turn"]
        reply, row = (whole or replies)[-1]
        lowered = row.sent_with and orjson.loads(row.sent_with)["max_tokens"] < row.max_tokens
        return Outcome(reply, row.custom_id, count, lowered=bool(lowered))
    if not counted:
        return Outcome(_CANCELED, None, 0) if spent else None
    last = counted[-1]
    failure = Failure(last.category, last.reason, last.retryable) if last.outcome else _UNRETURNED
    return Outcome(failure, last.custom_id, count) if spent or not failure.retryable else None
