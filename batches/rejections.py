"""Whose fault it is when most requests are rejected in the same words: theirs, or the account's."""

import re
from collections import Counter
from dataclasses import replace

from sourcemark.batches.cap import CostCap
from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.transport import Paused
from sourcemark.domain.messages.wire import request
from sourcemark.domain.requests import AttemptResult, Failure, too_long
from sourcemark.ledger.store.requests import attempts, queue
from sourcemark.ledger.store.requests.attempts import Attempt

# Fewer requests than this can fail alike by chance.
MIN_ALIKE = 3
# The schema is the same in every request, so no document is the cause of these.
_OF_THE_SCHEMA = re.compile(
    r"too many .{0,30}(schema|grammar)|throttl|rate.limit|(schema|grammar) is too", re.IGNORECASE
)
_CONTROL = "This message tests the service and holds no document. Reply with every list empty."
_AGAIN = "rejected like most of its batch, and sent once more"

Failed = list[tuple[Attempt, AttemptResult]]


def judge(
    state: EndpointState, failed: Failed, total: int, *, batch: bool, may_send: bool = True
) -> tuple[Failed, str | None]:
    """Of `total` results, the failures as they are to be stored; and why to pause, if at all."""
    pause = next((r.failure.reason for _, r in failed if r.excused and r.failure), None)
    words = {attempt.id: said for attempt, result in failed if (said := _words(result))}
    common, count = max(Counter(words.values()).items(), key=lambda p: p[1], default=("", 0))
    alike = {number for number, said in words.items() if _OF_THE_SCHEMA.search(said)}
    if not alike:
        if count < MIN_ALIKE or count * 2 <= total:
            return failed, pause
        alike = {number for number, said in words.items() if said == common}
        theirs = [attempt for attempt, _ in failed if attempt.id in alike]
        with state.ledger.reading() as db:
            again = attempts.failed_with(db, (each.request_id for each in theirs), _AGAIN)
        first = {each.id for each in theirs if each.request_id not in again}
        if not first:
            return failed, pause
        some = total > len(failed)
        if may_send and not pause and _control_is_answered(state, theirs[0], some):
            # A fault of the account may have passed since the batch ran, and a rejection is free.
            return _excused(failed, first if batch else set(), _AGAIN), None
    why = f"{len(alike)} of {total} requests failed alike, so the documents are not at fault"
    judged = _excused(failed, alike, why)
    return judged, pause or next(r.failure.reason for _, r in judged if r.excused and r.failure)


def _words(result: AttemptResult) -> str | None:
    failure = result.failure
    if failure is None or failure.retryable or too_long(failure):
        return None
    return re.sub(r"\w*\d\w*", "", failure.reason)


def _excused(failed: Failed, ids: set[int], why: str) -> Failed:
    def excuse(result: AttemptResult) -> AttemptResult:
        assert result.failure
        failure = Failure("business", f"{why}: {result.failure.reason}", True)
        return replace(result, excused=True, failure=failure)

    return [(each, excuse(result) if each.id in ids else result) for each, result in failed]


def _control_is_answered(state: EndpointState, rejected: Attempt, some_were: bool) -> bool:
    """Send what the rejected request has in common with the others, without its document.

    An endpoint that takes only batches is judged by whether `some_were` answered beside it.
    """
    cap = CostCap(state, batch=False)
    with state.ledger.writing() as db:
        envelope_id = queue.envelope_of(db, rejected.request_id)
        if envelope_id is None:  # erased since
            return False
        envelope = queue.get_envelope(db, envelope_id)
        control = request(state.client.endpoint, envelope, _CONTROL)
        number = queue.add_requests(db, state.client.endpoint, [control])[control.key]
        due = queue.Due(number, envelope_id, control.size, False)
        try:
            if not cap.reserve(worst := cap.worst(due, envelope)):
                return False
        except Paused:
            return False
        [attempt], sent = state.begin(db, [(due, worst)], envelope)
    no_route = False
    try:
        result = state.call(attempt, state.params(sent, _CONTROL, {}))
    except CallFailed as error:
        result, no_route = error.result, error.status in (404, 405)
    state.store([(attempt, result)])
    return result.outcome == "succeeded" or (no_route and some_were)
