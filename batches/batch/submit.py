"""Putting due requests into batches, each created at most once."""

import time
from collections import deque
from collections.abc import Sequence

from sourcemark.batches.cap import CostCap
from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.models import CacheLifetime
from sourcemark.domain.messages.models import cache_minimum
from sourcemark.domain.messages.wire import prefix_tokens
from sourcemark.domain.requests import Envelope
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.requests import attempts, batches, queue
from sourcemark.ledger.store.requests.queue import Due

# A request's custom_id and punctuation within the batch's body.
_WRAPPING_BYTES = 64
# After this many failed warm-ups, the rest go cold rather than wait longer.
_MAX_WARM_UPS = 3


class Submitter:
    def __init__(self, state: EndpointState) -> None:
        self._state = state
        self._max_bytes = int(state.settings.max_megabytes * 1_000_000)

    def submit(self) -> bool:
        """Send what is due, as far as the limits allow. True if anything was sent."""
        state = self._state
        if not (groups := state.due("batch")):
            return False
        with state.ledger.reading() as db:
            room = state.settings.queue_limit - batches.queued(db, state.client.endpoint)
        cap, sent = CostCap(state, batch=True), False
        for envelope, group in groups:
            fitting = state.admit(group, envelope, batch=True)
            sent |= len(fitting) < len(group)
            ready, lifetime = self._after_warming(fitting, envelope)
            waiting = deque(ready)
            while chosen := self._fill(waiting, envelope, cap, room):
                if not self._create(chosen, envelope, lifetime):
                    return sent
                room, sent = room - len(chosen), True
        return sent

    def _after_warming(
        self, group: Sequence[Due], envelope: Envelope
    ) -> tuple[Sequence[Due], CacheLifetime]:
        """A cold batch can miss the cache on every request, so one request goes ahead alone.

        Only then is the hour worth its price: a miss costs 2 times the input, against 1.25.
        """
        state, least = self._state, self._state.settings.warm_from
        rates = state.prices.rates(envelope.model, batch=True)
        if (
            not state.settings.warms
            or not group
            or prefix_tokens(envelope) < cache_minimum(envelope.model)
            or (rates and rates.cache_read >= rates.cache_write)
        ):
            return group, "5m"
        with state.ledger.reading() as db:
            flying, failed, answered = attempts.warmth(db, state.run_id, group[0].envelope_id)
        if len(group) + flying + answered < least:
            return group, "5m"
        if answered:
            return group, "1h"
        if flying > 1 or failed >= _MAX_WARM_UPS:
            return group, "5m"
        state.waiting_for = "a first batch of one request is warming the prompt cache"
        return [] if flying else group[:1], "1h"

    def _fill(
        self, waiting: deque[Due], envelope: Envelope, cap: CostCap, room: int
    ) -> list[tuple[Due, int | None]]:
        chosen: list[tuple[Due, int | None]] = []
        size = 0
        while waiting and len(chosen) < min(room, self._state.settings.max_requests):
            size += waiting[0].size + _WRAPPING_BYTES
            worst = cap.worst(waiting[0], envelope)
            if (chosen and size > self._max_bytes) or not cap.reserve(worst):
                break
            chosen.append((waiting.popleft(), worst))
        return chosen

    def _create(
        self, chosen: Sequence[tuple[Due, int | None]], envelope: Envelope, lifetime: CacheLifetime
    ) -> bool:
        state = self._state
        try:
            newest = next(state.client.newest_first(1), None)
        except CallFailed as error:
            state.failed("list batches", error)
            return False
        state.worked("list batches")
        after = (newest.id, newest.created_at.isoformat()) if newest else None
        # The intent is committed first: whatever happens next, the ledger knows to look.
        with state.ledger.writing() as db:
            texts = queue.texts(db, (due.request_id for due, _ in chosen))
            jpegs = pictures.of_messages(db, texts.values())
            chosen = [pair for pair in chosen if pair[0].request_id in texts]  # less any erased
            if not chosen:
                return True
            batch_id = batches.begin(db, state.run_id, state.client.endpoint, len(chosen), after)
            begun, sent = state.begin(db, chosen, envelope, batch_id, lifetime)
        try:
            remote_id = state.client.create(
                (each.custom_id, state.params(sent, texts.pop(each.request_id), jpegs))
                for each in begun
            )
        except CallFailed as error:
            self._not_created(batch_id, begun, error, sum(due.size for due, _ in chosen))
            return False
        with state.ledger.writing() as db:
            batches.change(db, batch_id, state="open", remote_id=remote_id)
        state.worked("create a batch")
        return True

    def _not_created(
        self, batch_id: int, begun: Sequence[attempts.Attempt], error: CallFailed, size: int
    ) -> None:
        state, too_large = self._state, error.status == 413
        with state.ledger.writing() as db:
            if not error.refused:
                batches.change(db, batch_id, doubted_at=time.time())
            else:
                batches.change(db, batch_id, state="void")
                if too_large and len(begun) == 1:
                    attempts.finish(db, [(begun[0], error.result)], backoff=0)
                else:
                    attempts.unsend(db, begun)
            # A full queue empties as our own batches end, however long they take.
            patient = error.status == 429 and batches.queued(db, state.client.endpoint) > 0
        if not too_large:
            state.failed("create a batch", error, patient=patient)
        elif len(begun) > 1:
            self._max_bytes = size // 2
