"""The settings that govern how requests are sent."""

from decimal import Decimal

from pydantic import BaseModel, ConfigDict, Field

_SHORTEST_LISTING_DELAY = 2  # seconds


class BatchSettings(BaseModel):
    """The `[batches]` table."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # Far below the API's 100,000 and 256 MB: a create holds its body in memory several times over.
    max_requests: int = Field(default=2000, ge=1, le=100_000)
    max_megabytes: float = Field(default=32, gt=0, le=256)
    queue_limit: int = Field(default=200_000, ge=1)  # the lowest account tier's
    warm_from: int = Field(default=100, ge=2)  # the fewest requests worth warming the cache for
    delete_collected: bool = False
    concurrency: int = Field(default=8, ge=1, le=256)  # direct calls at once
    timeout: float = Field(default=600, gt=0)


class TransportSettings(BatchSettings):
    """With what one run adds to them."""

    poll: float  # the longest wait between two looks at a batch; every other wait scales with it
    max_cost: Decimal | None
    warms: bool

    @property
    def backoff(self) -> float:
        """The first wait before a retry. Each later one is twice the last."""
        return self.poll / 6

    @property
    def listing_delay(self) -> float:
        """How long a batch may take to be listed after its create was cut off."""
        return max(_SHORTEST_LISTING_DELAY, self.poll * 10)

    @property
    def expiry_margin(self) -> float:
        """How long past its expiry a batch may stay unended before it is given up."""
        return self.poll * 120
