"""A run's traffic with the endpoint, one bounded step at a time."""

from sourcemark.batches.batch.collect import Collector
from sourcemark.batches.batch.recover import Recovery
from sourcemark.batches.batch.submit import Submitter
from sourcemark.batches.client import CallFailed
from sourcemark.batches.direct import DirectTransport, close_orphans
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.transport import Paused

# Whoever holds this is the ledger's only sender, so an open create or call that it finds is dead.
SENDING = "sending"


class Dispatcher:
    """Both steps say whether anything changed, and raise `Paused` when a person must act."""

    def __init__(self, state: EndpointState) -> None:
        self.state = state
        self._recovery, self._collector = Recovery(state), Collector(state)
        self._submitter, self._caller = Submitter(state), DirectTransport(state)
        self._tidied = False

    def collect(self) -> bool:
        state, changed = self.state, False
        if state.holding_off:
            return False
        state.waiting_for = None
        with state.ledger.lock(SENDING):
            close_orphans(state)
            try:
                changed |= self._recovery.settle()
                changed |= self._collector.collect()
                state.worked("collect results")
            except CallFailed as error:
                state.failed("collect results", error)
            if state.settings.delete_collected and (changed or not self._tidied):
                self._collector.delete_collected()
                self._tidied = True
        return changed

    def send(self) -> bool:
        if self._collector.pause:
            raise Paused(self._collector.pause)
        if self.state.holding_off:
            return False
        with self.state.ledger.lock(SENDING):
            submitted = not self._recovery.unlisted and self._submitter.submit()
            return self._caller.send() or submitted
