"""Collecting ended batches, and reconciling their results by `custom_id`."""

import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Literal

from sourcemark.batches.batch.recover import overdue
from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.rejections import judge
from sourcemark.batches.results import MISSHAPEN, from_line, transient
from sourcemark.domain.requests import AttemptResult
from sourcemark.ledger.stamps import now
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.requests import attempts, batches, queue
from sourcemark.ledger.store.requests.attempts import Attempt
from sourcemark.ledger.store.requests.batches import Batch

# Downloads in a row that bring nothing new, before a run stops waiting for what they lack.
MAX_DOWNLOADS = 8
# Results are committed this many at a time, which bounds both memory and lost work.
_STORE_EVERY = 1000

RESULTS_KEPT = timedelta(days=29)

_NOT_FOUND = (
    "batch {} is not found (404). That can pass, or the key may be another Anthropic workspace's, "
    "so it is asked for again and not paid for again. `sourcemark cancel` ends the wait, and "
    "`sourcemark rerun --failed` then pays for new requests"
)
_GIVEN_UP = {
    "gone": "batch {} has no results at Anthropic any more: they are kept for 29 days, "
    "and only the account that made the batch can see them",
    "stuck": "batch {} did not end, although its expiry has passed",
}


def _past_keeping(batch: Batch) -> bool:
    return datetime.now(UTC) - datetime.fromisoformat(batch.created_at) > RESULTS_KEPT


class Collector:
    def __init__(self, state: EndpointState) -> None:
        self._state = state
        self._fruitless: Counter[int] = Counter()
        self._not_found: Counter[int] = Counter()

    def collect(self) -> bool:
        """Store the results of every ended batch, whichever run sent it. True if any were new."""
        state, changed = self._state, False
        with state.ledger.reading() as db:
            waiting = batches.in_state(db, state.client.endpoint, "open", "stuck")
        for batch in waiting:
            try:
                changed |= self._look_at(batch)
            except CallFailed as error:
                if error.status not in (404, 410):
                    raise
                gone = _past_keeping(batch)
                changed |= self._give_up(batch, "gone") if gone else self._doubt(batch)
            else:
                if batch.doubted_at is not None:
                    self._not_found[batch.id] = 0
                    with state.ledger.writing() as db:
                        batches.change(db, batch.id, doubted_at=None)
        return changed

    def _doubt(self, batch: Batch) -> bool:
        """Wait out a 404. If it lasts, this run ends without the batch, and the next asks again."""
        state, since = self._state, batch.doubted_at or time.time()
        self._not_found[batch.id] += 1
        lasting = time.time() > since + state.settings.expiry_margin
        with state.ledger.writing() as db:
            batches.change(db, batch.id, doubted_at=since)
            lacking = (each.request_id for each in attempts.open_in(db, batch.id))
            if not (awaited := queue.awaited(db, state.run_id, lacking)):
                return False
            if runs.get(db, state.run_id).canceled or (
                lasting and self._not_found[batch.id] >= MAX_DOWNLOADS
            ):
                queue.give_up(db, state.run_id, awaited)
                return True
        state.waiting_for = _NOT_FOUND.format(batch.remote_id)
        return False

    def _look_at(self, batch: Batch) -> bool:
        state = self._state
        if self._fruitless[batch.id] >= MAX_DOWNLOADS:
            with state.ledger.writing() as db:
                lacking = attempts.of_batch(db, batch.id)
                queue.give_up(db, state.run_id, (attempt.request_id for attempt in lacking))
            return False
        remote = state.client.retrieve(batch.remote_id)
        if remote.processing_status == "ended":
            return self._give_up(batch, "gone") if remote.archived_at else self._download(batch)
        stuck = batch.state == "open" and overdue(remote, state)
        if remote.processing_status == "in_progress" and (stuck or batch.canceled):
            with suppress(CallFailed):  # it may have just ended; if not, the next look tries again
                state.client.cancel(batch.remote_id)
        return stuck and self._give_up(batch, "stuck")

    def _download(self, batch: Batch) -> bool:
        state = self._state
        with state.ledger.writing() as db:
            batches.change(db, batch.id, ended_at=batch.ended_at or now())
            lacking = {attempt.custom_id: attempt for attempt in attempts.of_batch(db, batch.id)}
        expected = len(lacking)
        answered: list[tuple[Attempt, AttemptResult]] = []
        # Failures wait for the end: a later line may answer the same id, or most may fail alike.
        failed: dict[str, AttemptResult] = {}
        try:
            for entry in state.client.results(batch.remote_id):
                if (attempt := lacking.get(entry["custom_id"])) is None:
                    continue
                try:
                    result = from_line(entry["result"], attempt, state.prices)
                except MISSHAPEN:
                    continue
                if result.failure:
                    failed.setdefault(attempt.custom_id, result)
                    continue
                failed.pop(attempt.custom_id, None)
                answered.append((lacking.pop(attempt.custom_id), result))
                if len(answered) >= _STORE_EVERY:
                    state.store(answered)
                    answered = []
        except CallFailed as error:
            if error.status is not None or not error.reached:
                raise
        finally:
            state.store(answered)

        self._fruitless[batch.id] = 0 if len(lacking) < expected else self._fruitless[batch.id] + 1
        whole = len(failed) == len(lacking)
        if not whole and self._fruitless[batch.id] < MAX_DOWNLOADS:
            state.waiting_for = (
                f"the results of {batch.remote_id} were incomplete; downloading again"
            )
            return len(lacking) < expected
        pairs = [(lacking[name], result) for name, result in failed.items()]
        judged, pause = judge(state, pairs, batch.size, batch=True, may_send=not batch.canceled)
        with state.ledger.writing() as db:
            attempts.finish(db, judged, backoff=state.settings.backoff)
            if whole:
                batches.change(db, batch.id, state="collected")
        if batch.run_id == state.run_id and not batch.canceled:
            state.pause = state.pause or pause
        return True

    def _give_up(self, batch: Batch, outcome: Literal["gone", "stuck"]) -> bool:
        """End the batch's requests in a named state. They may have been paid for, so the run
        does not send them again; a later run does."""
        result = transient(outcome, _GIVEN_UP[outcome].format(batch.remote_id))
        with self._state.ledger.writing() as db:
            if batch.state == "open":
                results = [(attempt, result) for attempt in attempts.of_batch(db, batch.id)]
                attempts.finish(db, results, backoff=0, retry=False)
            batches.change(db, batch.id, state=outcome)
        return True

    def delete_collected(self) -> None:
        state = self._state
        with state.ledger.reading() as db:
            collected = batches.in_state(db, state.client.endpoint, "collected")
        for batch in collected:
            try:
                state.client.delete(batch.remote_id)
            except CallFailed as error:
                if error.status != 404:
                    state.warn(
                        f"{batch.remote_id} was not deleted; the next run tries again: {error}"
                    )
                    return
                if not _past_keeping(batch):  # a 404 may pass, and the batch still be there
                    continue
            with state.ledger.writing() as db:
                batches.change(db, batch.id, state="deleted")
