"""Finding out whether a create with no known outcome made a batch.

A batch has no idempotency key and no metadata. One made after ours was attempted, with as many
requests, is a candidate; only the ids in its results say whose it is.
"""

import time
from datetime import datetime
from typing import Literal

from anthropic.types.messages import MessageBatch

from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.ledger.store.requests import attempts, batches
from sourcemark.ledger.store.requests.batches import Batch


def overdue(remote: MessageBatch, state: EndpointState) -> bool:
    return time.time() > remote.expires_at.timestamp() + state.settings.expiry_margin


def _ended(remote: MessageBatch) -> int:
    counts = remote.request_counts
    return counts.succeeded + counts.errored + counts.canceled + counts.expired


class Recovery:
    def __init__(self, state: EndpointState) -> None:
        self._state = state
        self._ruled_out: set[tuple[int, str]] = set()
        self._not_found: set[str] = set()
        self.unlisted = False  # a create may still be on its way, so no other may start

    def settle(self) -> bool:
        """Adopt or void each such batch that can be. The caller holds the sending lock."""
        state, self.unlisted = self._state, False
        with state.ledger.reading() as db:
            doubtful = batches.in_state(db, state.client.endpoint, "creating")
        return any([self._settle(batch) for batch in doubtful])  # noqa: C419 - settle them all

    def _settle(self, batch: Batch) -> bool:
        state = self._state
        looked_at = time.time()
        with state.ledger.writing() as db:
            if batch.doubted_at is None:  # its process died during the create
                batches.change(db, batch.id, doubted_at=looked_at)
            begun = attempts.of_batch(db, batch.id)
            known = batches.remote_ids(db, state.client.endpoint)
        ours = {attempt.custom_id for attempt in begun}
        undecided = []
        for remote in self._candidates(batch, known):
            whose = self._whose(remote, ours, batch.canceled)
            if whose == "ours":
                with state.ledger.writing() as db:
                    batches.change(db, batch.id, state="open", remote_id=remote.id, doubted_at=None)
                state.worked("create a batch")
                return True
            if whose == "unknown":
                undecided.append(remote.id)
            else:
                self._ruled_out.add((batch.id, remote.id))
        lost = f"it is not known whether a batch of {batch.size} requests was created"
        if names := ", ".join(undecided):
            state.waiting_for = f"{lost}; waiting for {names} to end and show its ids"
            if self._not_found.intersection(undecided):
                state.waiting_for += "; its results give a 404, and `sourcemark cancel` gives it up"
            return False
        if looked_at < (batch.doubted_at or looked_at) + state.settings.listing_delay:
            state.waiting_for = f"{lost}; waiting to see whether it is listed"
            self.unlisted = True
            return False
        with state.ledger.writing() as db:
            batches.change(db, batch.id, state="void")
            attempts.unsend(db, begun)
        return True

    def _candidates(self, batch: Batch, known: set[str]) -> list[MessageBatch]:
        # Only the server's own times are compared, so a wrong clock here changes nothing.
        since = batch.after_time and datetime.fromisoformat(batch.after_time)
        found = []
        for remote in self._state.client.newest_first(100):
            if since and remote.created_at < since:
                break
            if (
                remote.request_counts.processing + _ended(remote) == batch.size
                and remote.id != batch.after_id
                and remote.id not in known
                and (batch.id, remote.id) not in self._ruled_out
            ):
                found.append(remote)
        return found

    def _whose(
        self, remote: MessageBatch, ours: set[str], canceled: bool
    ) -> Literal["ours", "other", "unknown"]:
        if remote.processing_status != "ended":
            # If it is ours and never ends, there is nothing to collect from it either.
            return "other" if overdue(remote, self._state) else "unknown"
        try:
            seen = set()
            for entry in self._state.client.results(remote.id):
                if entry["custom_id"] in ours:
                    return "ours"
                seen.add(entry["custom_id"])
        except CallFailed as error:
            if error.status in (404, 410):  # it may pass, and the batch may be ours
                self._not_found.add(remote.id)
                return "other" if remote.archived_at or canceled else "unknown"
            raise
        # A download may be cut or hold a stray line, so only a whole one can disown a batch.
        whole = len(seen) >= _ended(remote)
        return "other" if whole or overdue(remote, self._state) else "unknown"
