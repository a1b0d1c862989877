"""A check across documents: a case's tables, what its query finds, and what leaves it unknown."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from itertools import count
from typing import Any, NamedTuple

from sourcemark.cases.matching.duplicates import Copies
from sourcemark.cases.matching.references import reference
from sourcemark.domain.cases import CaseDocument, CaseFinding, unsorted
from sourcemark.domain.spec import KIND, Spec
from sourcemark.domain.values import Date, Money, display, measured
from sourcemark.exports.text import counted, few
from sourcemark.extract.spec.queries import CURRENCY, KindTable, TableQuery, connect, tables_of
from sourcemark.extract.spec.sql_writer import TODAY
from sourcemark.normalize import names

# A join by keys takes some tens of SQLite's steps for each row. This many is a join of every pair.
_STEPS, _STEPS_PER_ROW, _STEP = 5_000_000, 2_000, 10_000
_MOST_CITED = 200


class _Row(NamedTuple):
    cells: list[Any]
    findings: list[CaseFinding]


class CaseTables:
    """The rows that one query reads. A text has one spelling throughout, so that `=` joins it."""

    def __init__(self, spec: Spec, query: TableQuery, distinct: Sequence[Copies]) -> None:
        self.query, self.absent = query, list[str]()
        self.doubts = unsorted([each.first for each in distinct])
        # A doubt about a figure bears only on its own row. One about a key might move a row.
        self.keys_in_doubt, self.shaky = bool(self.doubts), set[CaseDocument]()
        self.measures = defaultdict[type, set[str]](set)
        self.spelled = {_key(each): each for each in query.literals}
        tables = tables_of(spec)
        self.rows = {
            name: [row for each in distinct for row in self._rows(tables[name], used, each)]
            for name, used in query.used.items()
        }

    def _rows(self, table: KindTable, used: list[str], copies: Copies) -> Iterator[_Row]:
        source = copies.first
        if table.kind not in ("", source.kind):
            return
        if copies.disputed and table.kind:
            self.doubts.append(f"{source.path} is in a conflict about {copies.disputed}")
            self.shaky.update(copies.documents)
        rows = defaultdict[int | None, dict[str, CaseFinding]](dict)
        leaves = {leaf.name for column in used if (leaf := table.columns[column])}
        for name in [table.listed.name] if table.listed else leaves:
            for each in copies.about(name):
                rows[each.current.row][each.current.field] = each
        named: dict[str, Any] = dict(document=source.path, source_id=source.source_id)
        for number, found in rows.items() if table.listed else [(None, rows[None])]:
            if table.listed and number is None:  # the list as a whole is empty, or in doubt
                for each in found.values():
                    self._cell(table.listed.name, each)
                    self.keys_in_doubt |= each.current.status != "not_stated"
                continue
            own = named | {"kind": source.kind, "row": number}
            cited = {c: found.get(leaf.name) for c in used if (leaf := table.columns[c])}
            cells = [self._cell(c, cited[c]) if c in cited else own[c] for c in used]
            for column, finding in cited.items():
                leaf, status = table.columns[column], finding and finding.current.status
                if leaf and leaf.type in ("text", "choice"):
                    self.keys_in_doubt |= status not in ("found", "not_stated", None)
                elif finding and cells[used.index(column)] is None and not self.query.monotonic:
                    excused = status == "not_stated" and column in self.query.nullable
                    self.shaky.update([] if excused else [finding.document])
            yield _Row(cells, [*filter(None, cited.values())] or copies.about(KIND))

    def _cell(self, column: str, finding: CaseFinding | None) -> Any:
        if finding is None:
            return None
        now, value = finding.current, finding.current.value
        where = f"{now.field} is {now.status.replace('_', ' ')} in {finding.document.path}"
        if value is None:
            if now.status != "not_stated":
                self.doubts.append(where)
            elif column not in self.query.nullable:
                self.absent.append(where)
            return None
        if isinstance(value, Date):
            if len(value.iso) >= len("2026-01-01"):
                return value.iso[:10]
            self.doubts.append(f"{now.field} names no day in {finding.document.path}")
            return None
        if isinstance(value, str | bool):
            return self.spelled.setdefault(_key(value), value) if isinstance(value, str) else value
        number, unit = measured(value)
        if isinstance(value, Money) and column.endswith(CURRENCY):
            if not unit and column not in self.query.nullable:
                self.absent.append(f"{now.field} has no currency in {finding.document.path}")
            return unit
        self.measures[type(value)].update(filter(None, [unit]))
        return float(number)

    def judge(self, today: date) -> tuple[str, str | None, list[CaseFinding]]:
        """The outcome, its reason, and the findings that it rests on."""
        query, every = self.query, [row for own in self.rows.values() for row in own]
        if any(column.endswith(CURRENCY) for own in query.used.values() for column in own):
            self.measures.pop(Money, None)
        if mixed := next((own for own in self.measures.values() if len(own) > 1), None):
            units = " and ".join(sorted(mixed))
            return "unknown", f"amounts in {units} are not comparable", _cited(every)
        cells = {name: [row.cells for row in own] for name, own in self.rows.items()}
        steps, most = count(0, _STEP), _STEPS + _STEPS_PER_ROW * len(every)
        with closing(connect(query.used, cells, {})) as db:
            db.set_progress_handler(lambda: next(steps) > most, _STEP)
            try:
                cursor = db.execute(query.sql, {TODAY: today.isoformat()})
                found, headings = cursor.fetchall(), [each[0] for each in cursor.description]
            except sqlite3.Error:
                if next(steps) > most:
                    return "unknown", "it sets too many rows together; join by a key", []
                return "unknown", "it divides by zero, or reckons with text", []
        failed = [row for row in found if not query.conditional or row[0] == 0]
        lacking = [*dict.fromkeys(self.doubts + self.absent)]
        unanswered = not found or any(row[0] is None for row in found)
        if query.conditional and unanswered and not lacking:
            lacking.append("a table that it needs has no rows")
        if not failed:
            return "unknown" if lacking else "pass", few(lacking) or None, _cited(every)
        behind = self._behind(failed)
        shaky = any(each.document in self.shaky for row in behind for each in row.findings)
        sure = not shaky and (query.monotonic or not self.keys_in_doubt)
        shown = [row[: len(row) - len(query.traced)] for row in failed]
        listed = few([", ".join(map(_shown, headings, row)) for row in shown])
        said = [] if query.conditional else [f"it finds {counted(len(failed), 'row')}: {listed}"]
        if sure:
            return "fail", few(said) or None, _cited(behind)
        return "unknown", few(said + lacking) or None, _cited(behind)

    def _behind(self, failed: list[Any]) -> list[_Row]:
        """The rows that failed, and those of other tables that share a text with them."""
        traced = self.query.traced
        own = [
            self.rows[name][int(rowid) - 1]
            for row in failed[:_MOST_CITED]
            for name, ids in zip(traced, row[len(row) - len(traced) :], strict=True)
            for rowid in dict.fromkeys(str(ids).split(",") if ids else ())
        ]
        keys = _texts([c for row in (*failed, *(each.cells for each in own)) for c in row])
        others = (row for name in sorted(self.rows.keys() - traced) for row in self.rows[name])
        linked = [r for r in others if not (keys and (texts := _texts(r.cells))) or texts & keys]
        return own + linked


def _key(text: str) -> str:
    coded = len(text.split()) < 4 and any(map(str.isdigit, text)) and text == text.upper()
    return "-".join(reference(text)[:2]) if coded else names.name_of(text).key


def _texts(cells: Sequence[Any]) -> set[str]:
    return {each for each in cells if isinstance(each, str) and len(each) > len("EUR")}


def _cited(rows: Sequence[_Row]) -> list[CaseFinding]:
    return [finding for row in rows[:_MOST_CITED] for finding in row.findings]


def _shown(heading: str, cell: Any) -> str:
    """A cell after its column's name, unless that is arithmetic as it was rewritten for SQLite."""
    text = f"{cell:,.15g}" if isinstance(cell, float) else display(cell) or "nothing"
    return f"{heading.lower()} = {text}" if re.fullmatch(r"\w+(\([\w.*]+\))?", heading) else text
