"""What needs no weighing: a summary page, and the table and balances of a bank statement."""

from dataclasses import replace

from sourcemark.domain.findings import Answer, Pointer, Row
from sourcemark.extract import summaries
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules.reconciliation import unsupported
from sourcemark.extract.engines.rules.tables import cell_value
from sourcemark.extract.engines.rules.unheaded import DatedLine, dated_lines
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, SearchPlan, Target
from sourcemark.extract.labels.vocabulary import phrases, says
from sourcemark.extract.layout import Layout, Span
from sourcemark.extract.proof.fieldtypes.in_statement import yearless
from sourcemark.extract.statements import (
    BALANCES,
    BankStatement,
    StatementFigure,
    Transaction,
    is_signed,
    statement_of,
)


class KnownForms:
    """Answers that take the place of those which labels give."""

    def __init__(self, content: Content, sought: SearchPlan) -> None:
        self._content, self._sought = content, sought
        self._facts: dict[str, list[Pointer]] = {}
        self._rows: dict[str, list[Row]] = {}
        for target in sought.targets:
            name = target.field.name
            signed = _signed(target)
            if content.summary and target.columns:
                # A bank file with no rows has none: its tags may hold pending ones, with no signs.
                if (rows := summaries.rows(content.summary, target)) or signed:
                    self._rows[name] = rows
            elif content.summary:
                if facts := summaries.facts(content.summary, target):
                    self._facts[name] = facts
            elif signed and (rows := _transactions(target, statement_of(content))):
                self._rows[name] = rows

    def left_for(self, layout: Layout) -> SearchPlan:
        """What is still sought on a page. A PDF's own pages may contradict its summary."""
        summary = self._content.summary
        facts = {} if summary and layout.page.number < summary.number else self._facts
        left = (t for t in self._sought.targets if t.field.name not in facts | self._rows)
        return replace(self._sought, targets=tuple(left))

    def over(self, answer: Answer) -> Answer:
        pointers = dict(answer.pointers)
        printed = {page.number for page in self._content.printed}
        for target in self._sought.targets:
            name = target.field.name
            if facts := self._facts.get(name):
                rivals = [one for one in pointers[name] if one.page in printed]
                pointers[name] = facts if target.field.many else rivals + facts
            elif target.concept.name in BALANCES and not target.field.many:
                statement = statement_of(self._content)
                pointers[name] = _balance(target, statement, pointers[name])
        tables = answer.tables | self._rows
        for target in self._sought.targets if not self._content.summary else ():
            name, signed = target.field.name, _signed(target)
            # A spec's own labels may have found what the known headings did not.
            rows = () if name in self._rows else tables.get(name, ())
            lacking = signed and not any(row[each] for row in rows for each in signed)
            if lacking and (lines := dated_lines(statement_of(self._content))):
                tables[name] = _unheaded(target, lines) + self._rows.get(name, [])
        return replace(answer, pointers=pointers, tables=tables)


def _signed(table: Target) -> list[str]:
    return [column.field.name for column in table.columns if is_signed(column.field)]


def _unheaded(table: Target, lines: list[DatedLine]) -> list[Row]:
    """With one column of figures, each is a doubtful amount. Else each line is a gap that shows."""
    lone = len({column for line in lines for column in line.figures}) == 1
    why = "no known heading shows what it is, or whether it was paid in or out"
    dates = [column for column in table.columns if column.field.type == "date"][:1]
    rows = []
    for layout, date, figures in lines:
        first = next(iter(figures.values())).mention
        amount = _words(layout, Span(first.start, first.end), why)
        day = [
            replace(one, ceiling="to_verify", note="no known heading shows which date it is")
            for column in dates
            for one in _value(column, layout, date)
        ]
        row = {name: [amount if lone else _gap(layout, date)] for name in _signed(table)}
        rows.append(row | {column.field.name: day for column in dates})
    return rows


def _words(layout: Layout, span: Span, doubt: str) -> Pointer:
    words = layout.page.text[span.start : span.end]
    return Pointer(layout.page.number, words, words, span.start, "to_verify", doubt)


def _gap(layout: Layout, cell: Span) -> Pointer:
    """A pointer at the cell's line that names no value, so that the proof shows the row as lost."""
    why = "no known heading shows which of its line's figures is the amount"
    return replace(_words(layout, layout.line_at(cell.start), why), value="")


def _transactions(table: Target, statement: BankStatement) -> list[Row]:
    headings = list(dict.fromkeys(key for entry in statement.entries for key in entry.cells))
    named = {column: _headings_of(column, headings) for column in table.columns}
    rows = [
        {column.field.name: _cell(column, named[column], entry) for column in table.columns}
        for entry in statement.entries
    ]
    signed = _signed(table)
    doubts = unsupported(statement)
    for row, entry in zip(rows, statement.entries, strict=True):
        if (place := entry.amount.place) in doubts and place not in statement.doubts:
            row |= {
                n: [replace(row[n][0], ceiling="to_verify", note=doubts[place])] for n in signed
            }
    # A row whose amount cannot be read is given all the same, so that the proof shows the gap.
    for index, cells in reversed(statement.spoilt.items()):
        for layout, cell in reversed(cells):
            pointer = _words(layout, cell, "its cell or its heading leaves its sign unknown")
            rows.insert(index, {name: [pointer] for name in signed})
    return rows


def _balance(target: Target, statement: BankStatement, found: list[Pointer]) -> list[Pointer]:
    """The first opening or the last closing balance. `found` is what labels alone gave."""
    name = target.concept.name
    opens = name == BALANCES[0]

    def stated(words: str) -> list[tuple[int, StatementFigure]]:
        return [(start, one) for each, start, one in statement.balances if each == words]

    if named := stated(f"{name}.labels") or stated(f"{name}.hints"):
        astray = opens and 0 < len(statement.entries) == len(unsupported(statement))
        why = "the transactions do not follow from it" if astray else None
        return [_pointer(*named[0 if opens else -1], why)]
    dated = stated("statement.balances")  # a lone balance "as at" some day is the latest
    if len(dated) > opens and not (found and found[0].ceiling == "established"):
        why = f"it is the {'first' if opens else 'last'} balance stated"
        return [_pointer(*dated[0 if opens else -1], why)]
    if not (found or opens) and (last := statement.last_balance):
        return [_pointer(last.mention.start, last, "it is the last running balance")]
    return found


def _headings_of(column: Target, headings: list[str]) -> list[str]:
    """The headings that name a column: whole labels first, and then in the spec's order."""
    own = list(map(key_of, column.field.labels))
    booked = phrases("headings.booked_on")
    wants_booked = column.field.type == "date" and not booked.isdisjoint(own[:1])
    ranks = {}
    for heading in headings:
        hits = list(column.roles.find(heading))
        keys = [key_of(heading[a:b]) for a, b, role in hits if role >= PhraseRole.SHORT]
        if keys or (wants_booked and says(heading, "headings.date")):
            rank = min((own.index(key) for key in keys if key in own), default=len(own))
            of_value = says(heading, "statement.value_dates")
            of_booking = wants_booked and key_of(heading) in booked
            ranks[heading] = (not of_booking, not keys, key_of(heading) not in keys, of_value, rank)
    return sorted(ranks, key=ranks.__getitem__)


def _cell(column: Target, headings: list[str], entry: Transaction) -> list[Pointer]:
    if is_signed(column.field):
        return [_pointer(entry.amount.mention.start, entry.amount)]
    for heading in headings:
        cell = entry.cells.get(heading)
        if cell and (found := _value(column, *cell, wrapped=heading in entry.wrapped)):
            return found
    return []


def _value(column: Target, layout: Layout, span: Span, *, wrapped: bool = False) -> list[Pointer]:
    if column.field.type == "date" and yearless(layout.content, layout.page, *span):
        words = layout.page.text[span.start : span.end]
        return [Pointer(layout.page.number, words, words, span.start)]
    if (cell := cell_value(column, layout, span)) and wrapped and column.field.type == "text":
        cell.doubt = "it goes on in another line"
    return [cell.pointer()] if cell else []


def _pointer(start: int, figure: StatementFigure, doubt: str | None = None) -> Pointer:
    page, mention = figure.layout.page, figure.mention
    quote, words = page.text[start : mention.end], page.text[mention.start : mention.end]
    return Pointer(page.number, quote, words, start, "inferred" if doubt else "established", doubt)
