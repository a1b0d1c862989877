"""What needs no weighing: a summary page, and the table and balances of a bank statement."""

from dataclasses import replace

from sourcemark.domain.findings import Answer, Pointer, Row
from sourcemark.extract import summaries
from sourcemark.extract.content import Content
from sourcemark.extract.engines.rules import statements
from sourcemark.extract.labels.targets import SearchPlan
from sourcemark.extract.layout import Layout
from sourcemark.extract.statements import BALANCES, is_signed, statement_of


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
            elif signed and (rows := statements.transactions(target, statement_of(content))):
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
                pointers[name] = statements.balance(target, statement, pointers[name])
        tables = answer.tables | self._rows
        return replace(answer, pointers=pointers, tables=tables)
