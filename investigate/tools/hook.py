"""The one path that every tool call takes: run it, log its raw result, then shape what is seen."""

import time
from dataclasses import fields, replace

import orjson

from sourcemark.audit import investigations
from sourcemark.cases.claims.citations import ToolCall
from sourcemark.domain.keys import Json, dumps
from sourcemark.investigate.folder import InvestigationFolder
from sourcemark.investigate.markup import without_controls
from sourcemark.investigate.tools.tool import Tool, ToolError, ToolResult, invalid
from sourcemark.investigate.tools.views import ResultView, view
from sourcemark.ledger.store import agent_log

# Tries of a tool whose fault is transient.
TOOL_ATTEMPTS = 3
# Records that one `recall` logs again. A view shows fewer than this.
_RECALLED = 100


class ToolHook:
    def __init__(self, folder: InvestigationFolder, retry_wait: float) -> None:
        self._folder, self._retry_wait = folder, retry_wait
        with folder.ledger.reading() as db:
            self._count = agent_log.count(db, "tool_calls", folder.investigation)

    def run(self, tool: Tool, arguments: object) -> ToolResult:
        """Try a tool until it works or trying cannot help. A fault is a result too."""
        attempts = 0
        while True:
            attempts += 1
            try:
                return tool.run(self._folder.investigation.case, arguments)
            except ToolError as error:
                if error.category != "transient" or attempts == TOOL_ATTEMPTS:
                    return ToolResult(error=error.to_json(attempts))
            time.sleep(self._retry_wait * 2 ** (attempts - 1))

    def after(
        self, use: Json, result: ToolResult, *, agent: str, round: int, most: int
    ) -> ResultView:
        """Log a `tool_use` with its result, and give at most `most` bytes for the model."""
        self._count += 1
        call_id, name = f"c{self._count}", without_controls(use["name"])[:64]
        raw = dumps({each.name: getattr(result, each.name) for each in fields(result)})
        self._folder.log(
            "tool_calls",
            call_id=call_id,
            agent=agent,
            round=round,
            tool_use_id=without_controls(use["id"]),
            tool=name,
            arguments=dumps(use["input"]),
            category=result.error["category"] if result.error else None,
            raw=raw,
        )
        shown = view(orjson.loads(raw), most, call_id=call_id, tool=name)
        self._folder.log("tool_views", call_id=call_id, shown=shown.text)
        return shown

    def logged(self, call_id: str) -> ToolCall | None:
        with self._folder.ledger.reading() as db:
            return investigations.logged(db, self._folder.investigation, without_controls(call_id))

    def recall(
        self, call_id: str, skip: int = 0, record_id: str | None = None, start: int = 0
    ) -> ToolResult:
        """Show an earlier call's result again, exactly, from the log: its records after the first
        `skip`, or every field of one record from character `start`."""
        call = self.logged(call_id)
        if call is None:
            raise invalid(f"there was no call {call_id}")
        records, skip = call.raw["records"], max(skip, 0)
        if record_id is None:
            part = {"call_id": call_id, "skip": skip, "total": len(records)}
            chosen = records[skip : skip + _RECALLED]
        else:
            part = {"call_id": call_id, "skip": 0, "total": 1, "start": max(start, 0)}
            chosen = [each for each in records if each["id"] == record_id][:1]
        if not chosen and (skip or record_id):
            raise invalid(f"call {call_id} has no such record")
        notes = [*call.raw["notes"], *([call.raw["error"]["message"]] if call.raw["error"] else [])]
        return replace(ToolResult(**call.raw), records=chosen, notes=notes, error=None, part=part)
