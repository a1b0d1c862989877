"""A run's traffic with the endpoint, one bounded step at a time."""

from sourcemark.batches.batch.transport import BatchTransport
from sourcemark.batches.direct import DirectTransport
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.transport import Paused, Transport

# Whoever holds this is the ledger's only sender, so an open create or call that it finds is dead.
SENDING = "sending"


class Dispatcher:
    """Runs both transports, since a rerun or an earlier run may have used the other one."""

    def __init__(self, state: EndpointState) -> None:
        self.state = state
        self._transports: list[Transport] = [BatchTransport(state), DirectTransport(state)]

    def collect(self) -> bool:
        if self.state.holding_off:
            return False
        self.state.waiting_for = None
        with self.state.ledger.lock(SENDING):
            # Lost direct calls are closed first, since collecting a batch may pause the run.
            return sum(each.collect() for each in reversed(self._transports)) > 0

    def send(self) -> bool:
        if self.state.pause:
            raise Paused(self.state.pause)
        if self.state.holding_off:
            return False
        with self.state.ledger.lock(SENDING):
            return sum(each.send() for each in self._transports) > 0
