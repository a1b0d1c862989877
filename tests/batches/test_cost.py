"""Dollars: what is reported, what is estimated, the cache and the cap."""

from decimal import Decimal

import genai_prices
import pytest

import sourcemark

POLICY = "Take only what the document states. " * 200


def billed(server, **context):
    """What the server's calls cost by genai-prices' own arithmetic."""
    total = Decimal(0)
    for usage in (call.usage for call in server.calls if call.billed):
        read, written = usage["cache_read_input_tokens"], usage["cache_creation_input_tokens"]
        counted = genai_prices.Usage(
            input_tokens=usage["input_tokens"] + read + written,
            cache_read_tokens=read,
            cache_write_tokens=written,
            cache_write_1h_tokens=usage["cache_creation"]["ephemeral_1h_input_tokens"],
            output_tokens=usage["output_tokens"],
        )
        price = genai_prices.calc_price(counted, "claude-sonnet-5-5", price_context=context)
        total += price.total_price
    return total


@pytest.mark.parametrize(
    ("engine", "context"), [("batch", {"processing": "batch"}), ("direct", {})]
)
def test_the_cost_is_that_of_the_replies_usage(desk, server, engine, context):
    desk.bills(4)
    assert Decimal(desk.run(engine=engine).cost["usd"]) == billed(server, **context) > 0


def test_an_unknown_price_is_not_zero_and_can_be_given(desk, server, caplog):
    desk.bills(1)
    assert desk.run(engine="direct", model="our-own").cost["usd"] is None
    assert "the price of our-own is not known" in caplog.text
    with pytest.raises(sourcemark.ConfigError, match="needs the price of our-own"):
        desk.run(engine="direct", model="our-own", max_cost=1)
    desk.bills(2)
    desk.settings("[prices.our-own]\ninput = 0\noutput = 1000000")
    cost = desk.run(engine="direct", model="our-own").cost
    assert Decimal(cost["usd"]) == cost["output_tokens"] > 0


@pytest.mark.parametrize(("count", "sizes", "hits"), [(4, [4], 0), (8, [1, 7], 7)])
def test_a_large_run_warms_the_cache_with_one_request(desk, server, count, sizes, hits):
    desk.bills(count)
    desk.write("policy.md", POLICY)
    desk.settings("[batches]\nwarm_from = 5")
    cost = desk.run(engine="batch").cost
    assert [len(batch.calls) for batch in server.batches] == sizes
    shared = (cost["cache_read_tokens"] + cost["cache_write_tokens"]) / count
    assert cost["cache_read_tokens"] == hits * shared
    assert f"cache hit rate {hits / count:.0%}" in desk.cli("status").stdout


def test_a_prefix_too_short_to_cache_gets_a_warning_and_no_warm_up(desk, server, caplog):
    desk.bills(8)
    desk.settings("[batches]\nwarm_from = 5")
    desk.run(engine="batch", model="claude-haiku-4-5")
    assert "too short to cache" in caplog.text
    assert len(server.batches) == 1


@pytest.mark.parametrize(("engine", "cap"), [("batch", "0.016"), ("direct", "0.03")])
def test_the_cap_holds_across_restarts_and_a_higher_one_carries_on(desk, server, engine, cap):
    desk.bills(12)
    desk.settings("[run]\nmax_tokens = 200")
    context = {"processing": "batch"} if engine == "batch" else {}
    first = desk.run(engine=engine, max_cost=cap)
    assert (first.status, 0 < len(server.calls) < 12) == ("paused", True)
    assert "--max-cost" in first.reason and f"${first.cost['usd']} is spent" in first.reason
    again = desk.run(engine=engine, max_cost=cap)
    assert (again.status, again.requests, again.reason) == ("paused", first.requests, first.reason)
    assert billed(server, **context) <= Decimal(cap)
    last = desk.run(engine=engine, max_cost=5)
    assert (last.run, last.status, len(server.calls)) == (first.run, "complete", 12)


def test_what_is_in_flight_counts_at_its_worst(desk, server):
    desk.bills(10)
    server.hold()
    for _ in range(2):
        assert desk.run(engine="batch", max_cost="0.10", no_wait=True).status == "waiting"
    most_output = len(server.calls) * 4096 * Decimal(5) / 10**6
    assert 0 < most_output <= Decimal("0.10")


def test_an_estimate_sends_nothing_and_leaves_out_what_the_ledger_has(desk, server, monkeypatch):
    def estimate():
        with monkeypatch.context() as keyless:
            keyless.delenv("ANTHROPIC_API_KEY")
            return desk.json("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)

    desk.write("policy.md", POLICY)
    desk.settings("[batches]\nwarm_from = 5")
    desk.bills(10)
    desk.bills(10, case="copies")
    before = estimate()
    assert (before["documents"], before["requests"], server.exchanges) == (20, 10, [])
    batch, direct = ({k: Decimal(v) for k, v in each.items()} for each in before["cost"].values())
    assert batch["cached"] < batch["uncached"] < batch["cold"]
    assert direct["uncached"] == 2 * batch["uncached"]
    assert direct["cold"] < 2 * batch["cold"]  # five minutes, against an hour
    spent = Decimal(desk.run(engine="batch").cost["usd"])
    assert abs(batch["cached"] / spent - 1) < 0.15

    desk.bills(12)
    after = estimate()
    assert (after["requests"], after["output_basis"]) == (2, "earlier replies")
    server.hold()
    desk.run(engine="batch", no_wait=True)
    assert estimate()["requests"] == 0
