"""One run's dealings with the endpoint: what sending and collecting share, and when to hold off."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sourcemark.batches.client import CallFailed, Client
from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.results import from_message
from sourcemark.batches.settings import TransportSettings
from sourcemark.batches.transport import Paused
from sourcemark.domain.requests import AttemptResult, Failure
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.requests import attempts
from sourcemark.ledger.store.requests.attempts import MAX_BACKOFF, Attempt

# Failures in a row of one kind of call before the run pauses: about 20 minutes by default.
MAX_FAILURES = 10
# Fewer when nothing has ever answered at the address, which is then probably wrong.
MAX_FAILURES_UNREACHED = 3

_NO_MESSAGE = AttemptResult(
    "lost", failure=Failure("transient", "the reply was not a message", True)
)


@dataclass
class EndpointState:
    ledger: Ledger
    run_id: int
    client: Client
    settings: TransportSettings
    prices: Prices
    warn: Callable[[str], None]
    waiting_for: str | None = None  # why the run waits, when it is not simply for its batches
    pause: str | None = None  # what some result said is wrong with the account
    _not_before: float = 0
    _failures: Counter[str] = field(default_factory=Counter)
    _reached: bool = False

    @property
    def holding_off(self) -> bool:
        return time.monotonic() < self._not_before

    def hold_off(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def worked(self, call: str) -> None:
        self._reached = True
        self._failures[call] = 0

    def failed(self, call: str, error: CallFailed, *, patient: bool = False) -> None:
        """Hold off after a call that is no document's fault, or pause if waiting cannot help."""
        if error.result.excused:
            raise Paused(str(error))
        if not error.failure.retryable:
            raise Paused(f"{self.client.endpoint} refused to {call}: {error}")
        self._reached |= error.reached
        self._failures[call] += 1
        count = self._failures[call]
        if count >= (MAX_FAILURES if self._reached else MAX_FAILURES_UNREACHED) and not patient:
            raise Paused(f"{count} tries to {call} at {self.client.endpoint} failed: {error}")
        wait = max(
            self.settings.backoff * min(2 ** (count - 1), MAX_BACKOFF), error.result.retry_after
        )
        self.hold_off(wait)
        self.waiting_for = f"could not {call}, and will try again: {error}"

    def call(self, params: bytes, model: str) -> AttemptResult:
        """Send one request directly."""
        message = self.client.message(params)
        try:
            return from_message(message, model, self.prices, batch=False)
        except (KeyError, TypeError, ValueError, AttributeError):
            return _NO_MESSAGE

    def store(self, results: Sequence[tuple[Attempt, AttemptResult]]) -> None:
        if results:
            with self.ledger.writing() as db:
                attempts.finish(db, results, backoff=self.settings.backoff)
