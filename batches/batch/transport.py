"""Sending due requests in batches, and collecting those that have ended."""

from sourcemark.batches.batch.collect import Collector
from sourcemark.batches.batch.recover import Recovery
from sourcemark.batches.batch.submit import Submitter
from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState


class BatchTransport:
    def __init__(self, state: EndpointState) -> None:
        self._state = state
        self._recovery, self._collector = Recovery(state), Collector(state)
        self._submitter = Submitter(state)
        self._tidied = False

    def send(self) -> bool:
        return not self._recovery.unlisted and self._submitter.submit()

    def collect(self) -> bool:
        state, changed = self._state, False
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
