"""The what-if comparison of strategies."""

from decimal import Decimal

import pytest

from sourcemark.batches.cost.prices import Rates
from sourcemark.investigate.context.forecast import ForecastSizes, compare


def test_without_management_the_window_fills_and_with_it_every_round_fits():
    outcomes = compare(ForecastSizes(), Rates.of(Decimal(2), Decimal(10)))
    unmanaged = outcomes.pop("none")
    assert unmanaged["rounds_lasted"] == 1 + (200_000 - 7000 - 8000) // 3300
    for outcome in outcomes.values():
        assert (outcome["rounds_lasted"], len(outcome["tokens"])) == (150, 150)
        assert outcome["peak"] <= 50_000 - 8000 and outcome["compactions"] and outcome["usd"]


def test_the_cost_is_that_of_writing_each_token_once_and_reading_it_after():
    sizes = ForecastSizes(rounds=2, fixed=1000, per_round=1000)
    assert compare(sizes, Rates.of(Decimal(4), Decimal(20)))["none"]["usd"] == "0.0104"
    assert compare(sizes)["none"]["usd"] is None


@pytest.mark.parametrize("sizes", [{"budget": 100}, {"rounds": 10**9}, {"per_round": -1}])
def test_sizes_that_cannot_work_are_refused(sizes):
    with pytest.raises(ValueError, match=r"at least|go from"):
        compare(ForecastSizes(**sizes))
