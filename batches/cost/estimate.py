"""What some requests would cost, sent directly or in batches, with and without the cache. Pure."""

from dataclasses import dataclass
from typing import Literal

from sourcemark.batches.cost.prices import Prices
from sourcemark.domain.requests import Usage
from sourcemark.domain.wire import cache_minimum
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
    work: Workload, model: str, prices: Prices, *, hit_rate: float = 1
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
    rates = {
        engine: prices.rates(model, batch=engine == "batch", prompt_tokens=prompt)
        for engine in ("batch", "direct")
    }
    return {
        engine: {
            name: dollars(each.nanousd(usage)) if each else None for name, usage in usages.items()
        }
        for engine, each in rates.items()
    }
