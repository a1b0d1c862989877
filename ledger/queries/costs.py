"""What replies cost: nanodollars in rows, and dollars and tokens in a summary's `cost`."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from sqlalchemy import Select, Table, Text, bindparam, func, select

from sourcemark.ledger.by_keys import RUN
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.schema.requests import TOKENS as TOKENS


def nanodollars(usd: Decimal) -> int:
    return int(usd.scaleb(9))


def dollars(nanousd: int) -> str:
    """Exact, with at least cents."""
    amount = Decimal(nanousd).scaleb(-9).normalize()
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount:f}"


def _sums(replies: Table) -> Select[*tuple[Any, ...]]:
    sums = (func.coalesce(func.sum(replies.c[name]), 0) for name in ("nanousd", *TOKENS))
    return select(func.count().filter(replies.c.nanousd.is_(None)), *sums)


_A, _SINCE = t.attempts.c, bindparam("since", type_=Text)
_OF_RUN = _sums(t.replies).where(
    t.replies.c.attempt_id == _A.id, _A.run_id == RUN, t.replies.c.at >= _SINCE
)
_SENT = select(func.count(), func.count().filter(_A.retry)).where(
    _A.run_id == RUN, _A.state != "unsent", _A.at >= _SINCE
)


def _cost(sums: Iterable[int]) -> dict[str, Any]:
    """The `cost` of some replies. One with no price makes the dollars unknown."""
    unpriced, nanousd, *tokens = map(int, sums)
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
    own = _sums(t.model_replies).where(c.investigation_id == investigation_id, c.at >= since)
    return _cost(db.execute(own).one())


def of_run_since(db: Db, run_id: int, since: str) -> tuple[dict[str, Any], dict[str, int]]:
    """The `cost` of the replies that came from then on, and the `requests` that were sent."""
    given = {"run": run_id, "since": since}
    sent, retried = db.execute(_SENT, given).one()
    return _cost(db.execute(_OF_RUN, given).one()), {"sent": sent, "retried": retried}
