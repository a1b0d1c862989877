"""A bank file's statements, with those that follow on for one account joined into one."""

from collections.abc import Iterator
from itertools import groupby

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.markup import Element
from sourcemark.ingest.readers.summary import SummaryPage, standards, summarised, without_namespaces
from sourcemark.ingest.readers.text import xml

TITLE = "Bank statement"
_FROM_THE_LAST = ("Period end", "Closing balance")


def read_tree(name: str, root: Element) -> ReaderOutput:
    """A file in the standard of this name."""
    standard = standards("bank")[name]
    found = standard.find("each", without_namespaces(root))
    statements = [standard.summary(each, TITLE) for each in found]
    tags = xml.read_root(root)
    if any(standard.find("left_out", each) for each in found):
        tags.remark("pending entries, and trades in securities, are left out of the summary")
    if any(standard.find("astray", each) for each in found):
        tags.lacks("a transaction stands outside its statement's list, so the summary lacks it")
    return summarised(name, joined(statements), tags) if statements else tags


def joined(statements: list[SummaryPage]) -> Iterator[SummaryPage]:
    for _, group in groupby(statements, lambda one: (one.facts["Account"], one.facts["Currency"])):
        days = list(group)
        facts = days[0].facts | {label: days[-1].facts[label] for label in _FROM_THE_LAST}
        yield SummaryPage(TITLE, facts, [row for day in days for row in day.rows])
