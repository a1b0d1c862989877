"""What needs no weighing: a summary page, and the table and balances of a bank statement."""

from dataclasses import replace

from sourcemark.domain.findings import Answer, Pointer, Row
from sourcemark.extract import summaries
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules.reconciliation import unsupported
from sourcemark.extract.engines.rules.tables import cell_value
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, SearchPlan, Target
from sourcemark.extract.labels.vocabulary import says
from sourcemark.extract.layout import Layout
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
            signed = any(is_signed(column.field) for column in target.columns)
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
        return replace(answer, pointers=pointers, tables=tables)


def _transactions(table: Target, statement: BankStatement) -> list[Row]:
    headings = list(dict.fromkeys(key for entry in statement.entries for key in entry.cells))
    named = {column: _headings_of(column, headings) for column in table.columns}
    rows = [
        {column.field.name: _cell(column, named[column], entry) for column in table.columns}
        for entry in statement.entries
    ]
    signed = [column.field.name for column in table.columns if is_signed(column.field)]
    doubts = unsupported(statement)
    for row, entry in zip(rows, statement.entries, strict=True):
        if (place := entry.amount.place) in doubts and place not in statement.doubts:
            row |= {
                n: [replace(row[n][0], ceiling="to_verify", note=doubts[place])] for n in signed
            }
    # A row whose amount cannot be read is given all the same, so that the proof shows the gap.
    for index, cells in reversed(statement.spoilt.items()):
        for layout, (start, end) in reversed(cells):
            words = layout.page.text[start:end]
            why = "its cell has other words, so its sign is unknown"
            pointer = Pointer(layout.page.number, words, words, start, "to_verify", why)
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
    ranks = {}
    for heading in headings:
        hits = list(column.roles.find(heading))
        keys = [key_of(heading[a:b]) for a, b, role in hits if role >= PhraseRole.SHORT]
        if keys:
            rank = min(own.index(key) if key in own else len(own) for key in keys)
            of_value = says(heading, "statement.value_dates")
            ranks[heading] = (key_of(heading) not in keys, of_value, rank)
    return sorted(ranks, key=ranks.__getitem__)


def _cell(column: Target, headings: list[str], entry: Transaction) -> list[Pointer]:
    if is_signed(column.field):
        return [_pointer(entry.amount.mention.start, entry.amount)]
    for heading in headings:
        if heading in entry.cells and column.field.type == "date":
            layout, span = entry.cells[heading]
            if yearless(layout.content, layout.page, *span):
                words = layout.page.text[span.start : span.end]
                return [Pointer(layout.page.number, words, words, span.start)]
        if heading in entry.cells and (cell := cell_value(column, *entry.cells[heading])):
            if heading in entry.wrapped and column.field.type == "text":
                cell.doubt = "it goes on in another line"
            return [cell.pointer()]
    return []


def _pointer(start: int, figure: StatementFigure, doubt: str | None = None) -> Pointer:
    page, mention = figure.layout.page, figure.mention
    quote, words = page.text[start : mention.end], page.text[mention.start : mention.end]
    return Pointer(page.number, quote, words, start, "inferred" if doubt else "established", doubt)
