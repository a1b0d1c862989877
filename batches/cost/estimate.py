"""What some requests would cost, sent directly or in batches, with and without the cache. Pure."""

from dataclasses import dataclass
from typing import Literal

from sourcemark.batches.cost.prices import US_ONLY, Prices
from sourcemark.domain.messages.models import cache_minimum
from sourcemark.domain.requests import Usage
from sourcemark.ledger.queries.costs import dollars

# cached: at the hit rate given. uncached: with no mark. cold: marked, and missed every time.
Caching = Literal["cached", "uncached", "cold"]


@dataclass(frozen=True, slots=True)
class Workload:
    requests: int
    shared_tokens: int  # in each request: the system prompt and the schema
    input_tokens: int  # in all, beside the shared ones
    output_tokens: int  # in all


def scenarios(
    work: Workload,
    model: str,
    prices: Prices,
    *,
    warm_from: int,
    us_only: bool,
    hit_rate: float = 1,
) -> dict[str, dict[Caching, str | None]]:
    """Dollars by engine and then by caching; None where the model's price is not known."""
    shared = work.requests * work.shared_tokens
    uncached = Usage(work.input_tokens + shared, output_tokens=work.output_tokens)

    def marked(rate: float) -> Usage:
        if work.shared_tokens < cache_minimum(model):
            return uncached
        read = round(max(work.requests - 1, 0) * rate) * work.shared_tokens
        return Usage(work.input_tokens, read, shared - read, work.output_tokens)

    usages: dict[Caching, Usage] = {
        "cached": marked(hit_rate),
        "uncached": uncached,
        "cold": marked(0),
    }
    prompt = uncached.input_tokens // max(work.requests, 1)

    def cost(usage: Usage, *, batch: bool) -> str | None:
        if not (rates := prices.rates(model, batch=batch, prompt_tokens=prompt)):
            return None
        # Only a run that warms the cache writes to it for an hour.
        short = 0 if batch and work.requests >= warm_from else usage.cache_write_tokens
        return dollars((rates.times(US_ONLY) if us_only else rates).nanousd(usage, short))

    return {
        "batch": {name: cost(usage, batch=True) for name, usage in usages.items()},
        "direct": {name: cost(usage, batch=False) for name, usage in usages.items()},
    }
