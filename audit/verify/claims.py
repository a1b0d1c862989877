"""From an investigation's claim back through its tool calls and prompts, with each step checked."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from sourcemark.audit import checks, investigations
from sourcemark.audit.checks import AuditCheck
from sourcemark.audit.explain import explain
from sourcemark.cases.claims import citations
from sourcemark.domain.errors import ConfigError
from sourcemark.ledger import chain
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import evidence
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import agent_log
from sourcemark.ledger.store.agent_log import Investigation

_OF_A_CALL: tuple[agent_log.LogPart, ...] = ("tool_calls", "tool_views")
_OF_A_SOURCE = ("original", "text", "seal")
_MOST_SOURCES = 10
# A record may also come from a reference table, or from a search of the whole case.
_NO_DOCUMENT = ("table:", "case:")


def of_claim(
    ledger: Ledger, db: Db, investigation: Investigation, claim: Mapping[str, Any]
) -> Record:
    """`links` for the claim itself, and for each source that it cites a step with its own."""
    logged = partial(investigations.logged, db, investigation)
    try:
        citations.check({"confidence": "established", **claim}, logged)
    except citations.CitationRejected as fault:
        own = checks.broken("claim", "", str(fault))
    else:
        own = checks.verified("claim", "", "each of its figures is in a record that it cites")
    steps = [_step(db, investigation, source, logged) for source in claim["sources"]]
    for step in steps:
        cited = step["record"].get("source_ids", []) if step["record"] else []
        documents = [name for name in cited if not name.startswith(_NO_DOCUMENT)]
        step |= _origin(ledger, db, documents[:_MOST_SOURCES])
    return {"links": [own], "steps": steps}


def _origin(ledger: Ledger, db: Db, source_ids: list[str]) -> Record:
    """The documents that a record was drawn from, and their checks."""
    stories, found = [], []
    for name in source_ids:
        try:
            stories.append(story := explain(ledger, db, name))
        except ConfigError:
            found.append(checks.broken("original", name, f"the source {name} is not in the ledger"))
            continue
        checked = (AuditCheck(**check) for check in story["links"])
        found += (each for each in checked if each.name in _OF_A_SOURCE or each.status == "broken")
    return {"stories": stories, "origin": found}


def report_seal(db: Db, investigation: Investigation) -> list[AuditCheck]:
    report = agent_log.standing_report(db, investigation)
    return list(_seals(db, "investigation_reports", "id", [report["id"]] if report else []))


def _step(
    db: Db, investigation: Investigation, source: Mapping[str, Any], logged: citations.ToolCallLog
) -> Record:
    step: Record = {"source": source, "call": None, "record": None, "asked": [], "prompt": []}
    try:
        step["record"] = citations.resolve(source, logged).record
    except citations.CitationRejected as fault:
        return step | {"links": [checks.broken("call", "", str(fault))]}
    call = step["call"] = investigations.call(db, investigation.name, source["call_id"])
    step["links"] = [checks.verified("call", "", "the record is in the call's logged result")]
    for table in _OF_A_CALL:
        if row := agent_log.of_call(db, table, investigation, call["call_id"]):
            step["links"] += _seals(db, table, "id", [row["id"]])
    made = agent_log.rows(db, "model_calls", investigation, "id", "agent", "round", "purpose")
    wanted = (call["agent"], call["round"], "round")
    ids = [row["id"] for row in made if (row["agent"], row["round"], row["purpose"]) == wanted]
    step["asked"] = list(evidence.by_id(db, "model_calls", ids).values())
    step["prompt"] = [
        *_seals(db, "model_calls", "id", ids),
        *_seals(db, "model_replies", "model_call_id", ids),
    ] or [checks.broken("prompt", "", "the log has no request for this round")]
    return step


def _seals(db: Db, table: str, column: str, ids: list[int]) -> Iterator[AuditCheck]:
    for record in evidence.having(db, table, column, ids):
        yield checks.seal(table, record, partial(chain.entry_at, db), table)
