"""The days that a half, a fiscal year or a split year may cover."""

import pytest

from sourcemark.normalize.compare import days, wider


@pytest.mark.parametrize(
    ("period", "first", "last", "holding"),
    [
        ("2025-H2", "2025-07-01", "2025-12-31", ["2025"]),
        ("2024/2025", "2024-01-01", "2025-12-31", []),
        ("FY2025", "2024-01-01", "2026-12-31", []),
        ("FY2025-Q2", "2024-04-01", "2026-06-30", ["FY2025"]),
    ],
)
def test_a_period_claims_no_days_that_its_name_does_not_give(period, first, last, holding):
    assert [day.isoformat() for day in days(period)] == [first, last]
    assert wider(period) == holding
