"""Investigations as people see them: listed, and loaded with their rounds and calls."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import orjson

from sourcemark.cases.claims import citations
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import Json
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import costs
from sourcemark.ledger.store import agent_log
from sourcemark.ledger.store.agent_log import Investigation

SCRATCHPAD = "investigation-scratchpad.md"


def folder(ledger: Ledger, case: str, name: str) -> Path:
    return ledger.case_folder(case) / "investigations" / name


def listing(db: Db, case: str | None = None) -> list[Json]:
    """Newest first. One that was killed is `running` until it is resumed."""
    return [heading(db, each) for each in agent_log.newest_first(db, case)]


def heading(db: Db, investigation: Investigation) -> Json:
    report = agent_log.standing_report(db, investigation)
    return {
        "investigation": investigation.name,
        "case": investigation.case,
        "question": investigation.question,
        "status": report["status"] if report else "running",
        "reason": report["reason"] if report else None,
        "started_at": investigation.at,
        "model": investigation.options["model"],
        "strategy": investigation.options["strategy"],
        "rounds": len(agent_log.rounds(db, investigation)),
        "cost": costs.of_investigation(db, investigation.id),
    }


def load(db: Db, name: str) -> Json:
    investigation = agent_log.find(db, name)
    report = agent_log.standing_report(db, investigation)
    context = [
        {key: row[key] for key in ("round", "agent", "conversation")} | orjson.loads(row["context"])
        for row in agent_log.rounds(db, investigation)
    ]
    compactions = [
        {key: row[key] for key in ("round", "agent", "cause", "before", "after")}
        | {key: orjson.loads(row[key]) for key in ("stages", "summary")}
        for row in agent_log.rows(db, "compactions", investigation)
    ]
    names = ("call_id", "round", "agent", "tool")
    calls = [
        {key: row[key] for key in names}
        | {"arguments": orjson.loads(row["arguments"]), "failed": row["category"] is not None}
        for row in agent_log.rows(db, "tool_calls", investigation, *names, "arguments", "category")
    ]
    return heading(db, investigation) | {
        "budget": max(
            (each["budget"] for each in context), default=investigation.options["context_budget"]
        ),
        "context": context,
        "compactions": compactions,
        "calls": calls,
        "report": orjson.loads(report["body"]) if report else None,
    }


def call(db: Db, name: str, call_id: str) -> Json:
    """One tool call: its arguments, its raw result, and what the model saw of it."""
    investigation = agent_log.find(db, name)
    row = agent_log.of_call(db, "tool_calls", investigation, call_id)
    if row is None:
        raise ConfigError(f'investigation {name} made no call "{call_id}"')
    view = agent_log.of_call(db, "tool_views", investigation, call_id)
    return {
        **{key: row[key] for key in ("call_id", "round", "agent", "at", "tool")},
        **{key: orjson.loads(row[key]) for key in ("arguments", "raw")},
        "shown": view["shown"] if view else None,
    }


def logged(db: Db, investigation: Investigation, call_id: str) -> citations.ToolCall | None:
    """A tool call as a citation is checked against it."""
    row = agent_log.of_call(db, "tool_calls", investigation, call_id)
    return citable(row) if row else None


def citable(row: Mapping[Any, Any]) -> citations.ToolCall:
    return citations.ToolCall(row["tool"], orjson.loads(row["raw"]))
