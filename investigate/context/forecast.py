"""What each strategy would do to an investigation of given sizes. Arithmetic, not a measurement."""

from dataclasses import astuple, dataclass
from typing import Any

from sourcemark.batches.cost.prices import Rates
from sourcemark.domain.requests import Usage
from sourcemark.ledger.queries.costs import dollars

STRATEGIES = ("none", "window", "summary", "hybrid")
MOST_ROUNDS = 10_000
MOST_TOKENS = 100_000_000
# The share of the room that recent rounds take in a new conversation, as compaction leaves it.
_KEPT = {"window": 0.3, "summary": 0.0, "hybrid": 0.2}


@dataclass(frozen=True, slots=True, kw_only=True)
class ForecastSizes:
    """All in tokens, but for `rounds`."""

    rounds: int = 150
    per_round: int = 3300  # a reply and its tools' results
    fixed: int = 7000  # the system prompt and the tools
    reserve: int = 8000  # kept for the reply
    budget: int = 50_000
    window: int = 200_000  # the model's, which is the only limit without management
    summary: int = 2000


def compare(sizes: ForecastSizes, rates: Rates | None = None) -> dict[str, dict[str, Any]]:
    """By strategy: each round's prompt, the totals, and with `rates` the cost of those prompts.

    The cost leaves out replies, which are the same whatever the strategy, and the summariser.
    """
    if not all(0 <= size <= MOST_TOKENS for size in astuple(sizes)) or not sizes.per_round:
        raise ValueError(f"sizes go from 0 to {MOST_TOKENS:,}, and a round takes at least 1 token")
    if not 1 <= sizes.rounds <= MOST_ROUNDS:
        raise ValueError(f"rounds go from 1 to {MOST_ROUNDS:,}")
    least = sizes.fixed + sizes.reserve + sizes.summary + sizes.per_round
    if sizes.budget < least:
        raise ValueError(f"with these sizes the budget must be at least {least:,} tokens")
    return {strategy: _follow(strategy, sizes, rates) for strategy in STRATEGIES}


def _follow(strategy: str, sizes: ForecastSizes, rates: Rates | None) -> dict[str, Any]:
    limit = (sizes.window if strategy == "none" else sizes.budget) - sizes.reserve
    tokens: list[int] = []
    prompt, cached, read, compactions = sizes.fixed, 0, 0, 0
    while len(tokens) < sizes.rounds:
        if prompt > limit:
            if strategy == "none":
                break
            prompt, cached = _opening(strategy, sizes, limit), sizes.fixed
            compactions += 1
        tokens.append(prompt)
        read += cached
        prompt, cached = prompt + sizes.per_round, prompt
    written = sum(tokens) - read
    usage = Usage(cache_read_tokens=read, cache_write_tokens=written)
    return {
        "tokens": tokens,
        "rounds_lasted": len(tokens),
        "peak": max(tokens, default=0),
        "compactions": compactions,
        "input_tokens": sum(tokens),
        "usd": None if rates is None else dollars(rates.nanousd(usage, written)),
    }


def _opening(strategy: str, sizes: ForecastSizes, limit: int) -> int:
    carried = sizes.fixed + (0 if strategy == "window" else sizes.summary)
    kept = max(1, int((limit - carried) * _KEPT[strategy] / sizes.per_round))
    return carried + kept * sizes.per_round
