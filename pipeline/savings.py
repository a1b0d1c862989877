"""What the requests that a fallback was spared would have cost."""

from collections.abc import Callable, Sequence

from sourcemark.domain.messages.models import POINTER_TOKENS, USUAL_ROWS, cache_minimum, pointers
from sourcemark.domain.messages.wire import prefix_tokens
from sourcemark.domain.requests import Usage
from sourcemark.domain.spec import Spec
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.settings import Settings


def pricer(
    options: RunOptions, settings: Settings, spec: Spec
) -> Callable[[Sequence[int]], int | None]:
    """From the messages' tokens to nanodollars, with every cache hit and the shortest kind."""
    shared = prefix_tokens(options.model_engine().envelope(spec))
    cached = shared if shared >= cache_minimum(options.model) else 0
    asked = spec.for_engines
    kinds = [asked.of(kind.name) for kind in asked.kinds if kind.fields] or [asked]
    output = min(pointers(each, USUAL_ROWS) for each in kinds) * POINTER_TOKENS
    rates = options.price_list(settings).rates(options.model, batch=options.batched)

    def price(messages: Sequence[int]) -> int | None:
        usages = (Usage(tokens + shared - cached, cached, 0, output) for tokens in messages)
        return sum(rates.nanousd(usage, 0) for usage in usages) if rates else None

    return price
