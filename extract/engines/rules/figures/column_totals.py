"""The total at the foot of a column of amounts."""

from decimal import Decimal
from itertools import islice

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import lead, weigh
from sourcemark.extract.engines.rules.figures.labelled import key_of_mention, only_value
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import Layout, Span

# A summary by month or by account has no more rows than this.
_MOST_ROWS = 40


def column_total(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """Where a column that the field's label heads meets a row of totals."""
    cell = layout.cell(label.start)
    caption = weigh(target, layout, lead(layout, label), label, cell.end)
    if not caption or caption.role is not PhraseRole.LABEL or caption.strays:
        return []
    if layout.mentions(*cell) or layout.text[cell.end - 1] == ":":
        return []
    parts: list[Decimal] = []
    for under in islice(layout.column(cell), _MOST_ROWS):
        mention = only_value(target.field, layout, under)
        if mention is None or not isinstance(amount := key_of_mention(mention), Decimal):
            break
        row = layout.cells(layout.row(under.start))
        names = [one for one in row if one < under and key_of(layout.of(one)) in _totals()]
        if names and parts:
            found = caption.candidate(layout, names[-1].start, Span(mention.start, mention.end))
            found.key, found.label, found.summed = amount, label, sum(parts) == amount
            found.score += weights.COLUMN_ADDS_UP * found.summed
            found.doubt = None if found.summed else "the amounts above it do not add up to it"
            return [found]
        parts.append(amount)
    return []


def _totals() -> frozenset[str]:
    return phrases("total.labels", "total.short", "words.totals")
