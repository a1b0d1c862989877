"""The cap on a run's cost, counting whatever is in flight at its worst."""

from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.transport import Paused
from sourcemark.domain.requests import Envelope
from sourcemark.ledger.queries.costs import dollars, nanodollars
from sourcemark.ledger.store.requests import attempts
from sourcemark.ledger.store.requests.queue import Due


class CostCap:
    """What is left of the cap during one turn at sending."""

    def __init__(self, state: EndpointState, *, batch: bool) -> None:
        self._prices, self._batch = state.prices, batch
        cap = state.settings.max_cost
        self._cap = None if cap is None else nanodollars(cap)
        self._spent = self._in_flight = 0
        if cap is not None:
            with state.ledger.reading() as db:
                state.spent, self._in_flight = attempts.committed(db, state.run_id, state.spent)
            self._spent = state.spent.nanousd

    def worst(self, due: Due, envelope: Envelope) -> int | None:
        tokens = due.most_tokens or due.size
        return self._prices.worst(envelope.model, tokens, envelope.max_tokens, batch=self._batch)

    def reserve(self, worst: int | None) -> bool:
        """Set this much aside. False means wait: what is in flight may cost less than its worst."""
        if self._cap is None:
            return True
        if worst is None:
            raise Paused("a cap on cost needs the model's price; add it to sourcemark.toml")
        if self._spent + self._in_flight + worst <= self._cap:
            self._in_flight += worst
            return True
        if self._in_flight:
            return False
        raise Paused(
            f"the cost cap of ${dollars(self._cap)} is reached: ${dollars(self._spent)} is spent, "
            f"and the next request could cost ${dollars(worst)}; a higher --max-cost carries on"
        )

    def settle(self, worst: int | None, spent: int | None) -> None:
        self._in_flight -= worst or 0
        self._spent += spent or 0
