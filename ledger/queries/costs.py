"""What replies cost: nanodollars in rows, and dollars and tokens in a summary's `cost`."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from sqlalchemy import ColumnElement, Table, func, select

from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.schema.requests import TOKENS as TOKENS


def nanodollars(usd: Decimal) -> int:
    return int(usd.scaleb(9))


def dollars(nanousd: int) -> str:
    """Exact, with at least cents."""
    amount = Decimal(nanousd).scaleb(-9).normalize()
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"


def total(db: Db, replies: Table, *where: ColumnElement[bool]) -> dict[str, Any]:
    """The `cost` of some replies. One with no price makes the dollars unknown."""
    sums = (func.coalesce(func.sum(replies.c[name]), 0) for name in ("nanousd", *TOKENS))
    query = select(func.count().filter(replies.c.nanousd.is_(None)), *sums).where(*where)
    unpriced, nanousd, *tokens = map(int, db.execute(query).one())
    return {"usd": None if unpriced else dollars(nanousd), **dict(zip(TOKENS, tokens, strict=True))}


def prompt_tokens(cost: Mapping[str, Any]) -> int:
    return int(cost["input_tokens"]) + shared_tokens(cost)


def shared_tokens(cost: Mapping[str, Any]) -> int:
    """Those of the prompt that were read from the cache or written to it."""
    return int(cost["cache_read_tokens"] + cost["cache_write_tokens"])


def cache_hits(cost: Mapping[str, Any]) -> float | None:
    """The share of the shared tokens that were read from the cache. None if there were none."""
    shared = shared_tokens(cost)
    return cost["cache_read_tokens"] / shared if shared else None


def of_investigation(db: Db, investigation_id: int, since: str = "") -> dict[str, Any]:
    """What its replies reported, in the shape of a run summary's `cost`."""
    c = t.model_replies.c
    return total(db, t.model_replies, c.investigation_id == investigation_id, c.at >= since)


def of_run_since(db: Db, run_id: int, since: str) -> tuple[dict[str, Any], dict[str, int]]:
    """The `cost` of the replies that came from then on, and the `requests` that were sent."""
    a, r = t.attempts.c, t.replies.c
    counts = select(func.count(), func.count().filter(a.retry))
    sent, retried = db.execute(
        counts.where(a.run_id == run_id, a.state != "unsent", a.at >= since)
    ).one()
    cost = total(db, t.replies, r.attempt_id == a.id, a.run_id == run_id, r.at >= since)
    return cost, {"sent": sent, "retried": retried}
