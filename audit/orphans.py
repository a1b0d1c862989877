"""Checking that what rests on findings cites things that are there: no orphan citations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import orjson

from sourcemark.audit.checks import MALFORMED, AuditCheck, broken, judged, verified
from sourcemark.audit.investigations import citable
from sourcemark.cases.claims import citations
from sourcemark.ledger.records import Record
from sourcemark.ledger.stamps import software

RowsOfTable = Callable[[str], Iterable[Record]]  # a table's, by its name
Ids = Callable[[str], Collection[str]]  # a case's source_ids, findings' ids and custom_ids

# A synthesis is stored as the model wrote it, and a report checks it each time that it shows it.
_CITING = ("verdicts", "flags")
_ID_KEYS = ("source_id", "source_ids", "finding_id", "finding_ids", "custom_id")


def check(rows: RowsOfTable, ids_of: Ids) -> Iterator[AuditCheck]:
    for table in _CITING:
        for row in rows(table):
            yield from of_record(table, row, ids_of)
    try:
        yield from _investigations(rows)
    except MALFORMED:
        yield broken("citation", "investigations", "a report or a tool call is malformed")


def of_record(table: str, row: Record, ids_of: Ids) -> list[AuditCheck]:
    if table not in _CITING:
        return []
    place = f"case {row.get('case')}: row {row.get('id')} of {table}"
    try:
        cited, known = dict.fromkeys(_ids(orjson.loads(row["body"]))), ids_of(row["case"])
    except MALFORMED:
        return [broken("citation", place, "it is malformed")]
    fault = "which is not in the case"
    return [
        judged("citation", place, name in known, f"it cites {name}", f"it cites {name}, {fault}")
        for name in cited
    ]


def _ids(value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _ids(each)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key in _ID_KEYS:
                yield from filter(None, inner if isinstance(inner, list) else [inner])
            else:
                yield from _ids(inner)


def _investigations(rows: RowsOfTable) -> Iterator[AuditCheck]:
    """Each stored claim against the tool calls that it cites. No fault quotes a document."""
    claims: dict[int, dict[str, Record]] = {}  # by investigation, and then by a name for each
    for row in rows("investigation_reports"):
        own = claims.setdefault(row["investigation_id"], {})
        for place, claim in enumerate(orjson.loads(row["body"])["claims"], 1):
            own[f"claim {place} of investigation report {row['id']}"] = claim
    wanted = {
        (number, source["call_id"])
        for number, own in claims.items()
        for claim in own.values()
        for source in claim["sources"]
    }
    calls: dict[int, dict[str, citations.ToolCall]] = defaultdict(dict)
    for row in rows("tool_calls"):
        if (row["investigation_id"], row["call_id"]) in wanted:
            calls[row["investigation_id"]][row["call_id"]] = citable(row)
    for investigation in rows("investigations"):
        if (number := investigation["id"]) in claims:
            yield from _claims(investigation, claims[number], calls[number].get)


def _claims(
    investigation: Record, claims: dict[str, Record], log: citations.ToolCallLog
) -> list[AuditCheck]:
    place, found = f"investigation {investigation['name']}", []
    for name, claim in claims.items():
        try:
            citations.check(claim, log)
        except citations.CitationRejected:
            fault = f"{name} is not borne out by the tool calls that it cites"
            if investigation["software"] == software():
                found.append(broken("citation", place, fault))
            else:
                older = f"{fault}, as this version reads them; {investigation['software']} made it"
                found.append(AuditCheck("citation", "changed", place, older))
    return found or [verified("citation", place, "each claim is in the calls that it cites")]
