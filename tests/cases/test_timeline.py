"""A case's dates in order."""

from sourcemark.cases.timeline import events
from sourcemark.domain.documents import Page
from sourcemark.extract.content import Content
from sourcemark.ledger.queries.case_file import Filed


def test_a_quarter_or_a_fiscal_year_stands_where_it_starts():
    text = "Signed on 3 December 2025\nSales in Q2 2025\nAccounts for FY2024\nMade on 2025-02-01"
    filed = Filed("acme/note.txt", "source", None, None, 1, None)
    listed = events([(filed, Content([Page(1, text)], {}, None))], [])
    assert [each.date.iso for each in listed] == ["FY2024", "2025-02-01", "2025-Q2", "2025-12-03"]
