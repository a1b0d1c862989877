"""The settings that govern how requests are sent."""

from dataclasses import dataclass
from decimal import Decimal


@dataclass(frozen=True, slots=True)
class TransportSettings:
    poll: float  # the longest wait between two looks at a batch; every other wait scales with it
    max_cost: Decimal | None
    max_requests: int  # in one batch
    max_bytes: int  # in one batch
    queue_limit: int
    warm_from: int | None  # the fewest requests worth warming the cache for; None is never
    delete_collected: bool
    concurrency: int  # direct calls at once
    timeout: float

    @property
    def backoff(self) -> float:
        """The first wait before a retry. Each later one is twice the last."""
        return self.poll / 6

    @property
    def listing_delay(self) -> float:
        """How long a batch may take to be listed after its create was cut off."""
        return max(2, self.poll * 10)

    @property
    def expiry_margin(self) -> float:
        """How long past its expiry a batch may stay unended before it is given up."""
        return self.poll * 120
