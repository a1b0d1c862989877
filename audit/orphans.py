"""Checking that what rests on findings cites things that are there: no orphan citations."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

import orjson

from sourcemark.audit.checks import MALFORMED, AuditCheck, broken, judged
from sourcemark.audit.investigations import recheck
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
    reports = defaultdict(list)
    for row in rows("investigation_reports"):
        reports[row["investigation_id"]].append(row)
    wanted = {
        (number, source["call_id"])
        for number, own in reports.items()
        for row in own
        for claim in orjson.loads(row["body"])["claims"]
        for source in claim["sources"]
    }
    calls = defaultdict(list)
    for row in rows("tool_calls"):
        if (row["investigation_id"], row["call_id"]) in wanted:
            calls[row["investigation_id"]].append(row)
    for investigation in rows("investigations"):
        number, place = investigation["id"], f"investigation {investigation['name']}"
        faults = list(recheck(reports[number], calls[number]))
        if reports[number] and not faults:
            yield AuditCheck(
                "citation", "verified", place, "each claim is in the calls that it cites"
            )
        for fault in faults:
            if investigation["software"] == software():
                yield broken("citation", place, fault)
            else:
                older = f"{fault}, as this version reads them; {investigation['software']} made it"
                yield AuditCheck("citation", "changed", place, older)
