"""What tokens cost, from `genai-prices` or the user's own figures. Unknown is never zero."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from decimal import Decimal
from functools import cache
from typing import Any

from sourcemark.domain.requests import Usage

# The provider's usual ratios to the direct input price, for rates that a price list omits.
CACHE_READ = Decimal("0.1")
CACHE_WRITE = Decimal(2)
SHORT_CACHE_WRITE = Decimal("1.25")
BATCH = Decimal("0.5")
US_ONLY = Decimal("1.1")  # on every rate


@dataclass(frozen=True, slots=True)
class Rates:
    """US dollars for a million tokens."""

    input: Decimal
    output: Decimal
    cache_read: Decimal
    cache_write: Decimal  # for an hour
    short_cache_write: Decimal  # for five minutes

    @classmethod
    def of(
        cls,
        input: Decimal,
        output: Decimal,
        cache_read: Decimal | None = None,
        cache_write: Decimal | None = None,
        short_cache_write: Decimal | None = None,
    ) -> "Rates":
        return cls(
            input,
            output,
            input * CACHE_READ if cache_read is None else cache_read,
            input * CACHE_WRITE if cache_write is None else cache_write,
            input * SHORT_CACHE_WRITE if short_cache_write is None else short_cache_write,
        )

    def times(self, factor: Decimal) -> "Rates":
        return Rates(*(rate * factor for rate in astuple(self)))

    def nanousd(self, usage: Usage, short_writes: int = 0) -> int:
        """`short_writes` of the usage's cache writes were for five minutes only."""
        per_million = (
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_read_tokens * self.cache_read
            + (usage.cache_write_tokens - short_writes) * self.cache_write
            + short_writes * self.short_cache_write
        )
        return round(per_million * 1000)


class Prices:
    """`own` gives direct rates by model, and wins over the published list."""

    def __init__(self, own: Mapping[str, Rates] | None = None) -> None:
        self._own = dict(own or {})

    def rates(self, model: str, *, batch: bool, prompt_tokens: int = 0) -> Rates | None:
        if own := self._own.get(model):
            return own.times(BATCH) if batch else own
        tiers = _published(model, batch)
        return next((rates for above, rates in tiers if prompt_tokens > above), None)

    def of_usage(
        self, model: str, usage: Mapping[str, Any], batch: bool, lifetime: str, geo: str | None
    ) -> tuple[Usage, int | None]:
        """A reply's `usage`, counted and priced in nanodollars.

        `lifetime` and `geo` are what was asked for. They count where a gateway drops the details.
        """
        counted = Usage(
            int(usage["input_tokens"]),
            int(usage.get("cache_read_input_tokens") or 0),
            int(usage.get("cache_creation_input_tokens") or 0),
            int(usage["output_tokens"]),
        )
        prompt = counted.input_tokens + counted.cache_read_tokens + counted.cache_write_tokens
        short = counted.cache_write_tokens if lifetime == "5m" else 0
        if writes := usage.get("cache_creation"):
            short = int(writes.get("ephemeral_5m_input_tokens") or 0)
        rates = self.rates(model, batch=batch, prompt_tokens=prompt)
        if rates and (usage.get("inference_geo") or geo) == "us":
            rates = rates.times(US_ONLY)
        return counted, None if rates is None else rates.nanousd(counted, short)

    def worst(self, model: str, size: int, max_tokens: int, *, batch: bool) -> int | None:
        """The most nanodollars a request can cost: a token a byte, all written to the cache."""
        rates = self.rates(model, batch=batch, prompt_tokens=size)
        if rates is None:
            return None
        dearest = max(rates.input, rates.cache_write, rates.short_cache_write)
        # An account can turn on US-only inference unknown to us.
        return round((size * dearest + max_tokens * rates.output) * US_ONLY * 1000)


@cache
def _published(model: str, batch: bool) -> list[tuple[int, Rates]]:
    """Rates for prompts above each length, longest first. Asking for each reply is too slow."""
    import genai_prices
    from genai_prices.types import TieredPrices

    try:
        price = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=1),
            model,
            provider_id="anthropic",
            price_context={"processing": "batch"} if batch else None,
        ).model_price
    except LookupError:
        return []
    names = ("input", "output", "cache_read", "cache_write_1h", "cache_write")
    listed = [getattr(price, f"{name}_mtok", None) for name in names]
    if None in listed[:2]:
        return []

    def above(rate: Any, length: int) -> Any:
        if not isinstance(rate, TieredPrices):
            return rate
        return [rate.base, *(tier.price for tier in rate.tiers if tier.start <= length)][-1]

    starts = {
        tier.start for rate in listed if isinstance(rate, TieredPrices) for tier in rate.tiers
    }
    return [
        (start, Rates.of(*(above(rate, start) for rate in listed)))
        for start in sorted({-1, *starts}, reverse=True)
    ]
