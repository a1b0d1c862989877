"""A run's traffic with the endpoint, one bounded step at a time."""

from sourcemark.batches.batch.collect import Collector
from sourcemark.batches.batch.recover import Recovery
from sourcemark.batches.batch.submit import Submitter
from sourcemark.batches.client import CallFailed
from sourcemark.batches.direct import DirectTransport, close_orphans
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.results import Paused

# Whoever holds this is the ledger's only sender, so an open create or call that it finds is dead.
SENDING = "sending"


class Dispatcher:
    """Both steps say whether anything changed, and raise `Paused` when a person must act."""

    def __init__(self, line: EndpointState) -> None:
        self.line = line
        self._recovery, self._collector = Recovery(line), Collector(line)
        self._submitter, self._caller = Submitter(line), DirectTransport(line)
        self._tidied = False

    def collect(self) -> bool:
        line, changed = self.line, False
        if line.holding_off:
            return False
        line.waiting_for = None
        with line.ledger.lock(SENDING):
            close_orphans(line)
            try:
                changed |= self._recovery.settle()
                changed |= self._collector.collect()
                line.worked("collect results")
            except CallFailed as error:
                line.failed("collect results", error)
            if line.terms.delete_collected and (changed or not self._tidied):
                self._collector.delete_collected()
                self._tidied = True
        return changed

    def send(self) -> bool:
        if self._collector.pause:
            raise Paused(self._collector.pause)
        if self.line.holding_off:
            return False
        with self.line.ledger.lock(SENDING):
            submitted = not self._recovery.unlisted and self._submitter.submit()
            return self._caller.send() or submitted
