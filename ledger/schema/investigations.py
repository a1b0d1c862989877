"""Tables that log investigations."""

from typing import Any

from sqlalchemy import BigInteger, Column, Index, Integer, Table

from sourcemark.ledger.schema.columns import Id, column, numbered
from sourcemark.ledger.schema.requests import TOKENS


def _sealed(name: str, *columns: Column[Any]) -> Table:
    every = (column("case", index=True), column("at"), *columns)
    return numbered(name, *every, sealed=[each.name for each in every])


def _log(name: str, *columns: Column[Any]) -> Table:
    return _sealed(name, column("investigation_id", Id, index=True), *columns)


investigations = _sealed(
    "investigations",
    column("name", unique=True),
    column("question"),
    column("runs"),  # the ids of the runs that it reads
    column("options"),  # as it was started
    column("software"),
)

model_calls = _log(
    "model_calls",
    column("agent"),
    column("round", Integer),
    column("purpose"),  # round or summary
    column("conversation", Integer),
    column("endpoint"),
    column("model"),
    # A request is its conversation's `params`, the `start` messages sent before, and `messages`.
    column("params", nullable=True),
    column("start", Integer),
    column("messages"),
    column("sha256"),  # of the whole request, as sent
    column("worst_nanousd", BigInteger, nullable=True),
)

model_replies = _log(
    "model_replies",
    column("model_call_id", Id, index=True),
    column("outcome"),  # succeeded, errored, lost or unsent
    column("reason", nullable=True),
    column("body", nullable=True),
    *(column(name, BigInteger) for name in TOKENS),
    column("nanousd", BigInteger, nullable=True),  # null when the price is unknown
    column("context", nullable=True),  # a round's tokens by part
)

tool_calls = _log(
    "tool_calls",
    column("call_id"),  # c1, c2… across all of an investigation's agents
    column("agent"),
    column("round", Integer),
    column("tool_use_id"),
    column("tool"),
    column("arguments"),
    column("category", nullable=True),  # of its error, if it failed
    column("raw"),
)

Index(None, tool_calls.c.investigation_id, tool_calls.c.call_id, unique=True)

# What the model was shown of a tool call's raw result.
tool_views = _log("tool_views", column("call_id"), column("shown"))

compactions = _log(
    "compactions",
    column("agent"),
    column("round", Integer),
    column("cause"),
    column("stages"),
    column("before", Integer),
    column("after", Integer),
    column("summary"),
)

# One for each time that an investigation stops. The last one stands.
reports = _log(
    "investigation_reports",
    column("model_calls", Integer),  # how many there had been
    column("status"),
    column("reason", nullable=True),
    column("body"),
)

memories = _log("memories", column("text"), column("confidence"), column("sources"))
