"""Sending due requests one by one, several at a time."""

from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

from sourcemark.batches.cap import CostCap
from sourcemark.batches.client import CallFailed
from sourcemark.batches.endpoint_state import EndpointState
from sourcemark.batches.rejections import judge
from sourcemark.batches.results import transient
from sourcemark.batches.transport import Paused
from sourcemark.domain.requests import AttemptResult, Envelope
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.requests import attempts, queue
from sourcemark.ledger.store.requests.attempts import Attempt
from sourcemark.ledger.store.requests.queue import Due

# A turn holds the sending lock, so it is this many calls for each one in flight, and no more.
_CALLS_A_TURN = 10

_LOST = replace(transient("lost", "the process stopped during the call"), excused=True)


class DirectTransport:
    def __init__(self, state: EndpointState) -> None:
        self._state = state
        self._width = 1  # the first call goes alone, to try the key and to write the cache

    def collect(self) -> bool:
        """Replies are stored as they come, so a call that is still open has lost its process."""
        with self._state.ledger.reading() as db:
            orphans = attempts.open_direct(db)
        self._state.store([(attempt, _LOST) for attempt in orphans])
        return False

    def send(self) -> bool:
        """Take one turn at what is due. True if anything was sent."""
        state = self._state
        groups = state.due("direct", state.settings.concurrency * _CALLS_A_TURN)
        waiting = deque(
            (due, envelope)
            for envelope, group in groups
            for due in state.admit(group, envelope, batch=False)
        )
        if not waiting:
            return bool(groups)
        turn = _Turn(state)
        with ThreadPoolExecutor(state.settings.concurrency) as pool:
            try:
                while True:
                    while waiting and len(turn.in_flight) < self._width:
                        if not turn.start(pool, *waiting[0]):
                            break
                        waiting.popleft()
                    if not turn.in_flight:
                        break
                    turn.finish_one()
                    self._width = state.settings.concurrency
            finally:  # on Ctrl-C too, since these calls are paid for
                while turn.in_flight:
                    turn.finish_one()
                reason = turn.store_failures()
        if reason:
            raise Paused(reason)
        if turn.unreached:
            state.failed("send a request", turn.unreached)
        return turn.count > 0


class _Turn:
    def __init__(self, state: EndpointState) -> None:
        self._state, self._cap = state, CostCap(state, batch=False)
        self._failed: list[tuple[Attempt, AttemptResult]] = []
        self._stopped = False
        self.in_flight: dict[Future[AttemptResult], tuple[Attempt, int | None]] = {}
        self.unreached: CallFailed | None = None
        self.count = 0

    def start(self, pool: ThreadPoolExecutor, due: Due, envelope: Envelope) -> bool:
        state = self._state
        if self._stopped:
            return False
        with state.ledger.writing() as db:
            text = queue.texts(db, [due.request_id]).get(due.request_id)
            if text is None:  # erased since
                return True
            jpegs = pictures.of_messages(db, [text])
            if not self._cap.reserve(worst := self._cap.worst(due, envelope)):
                return False
            [attempt], sent = state.begin(db, [(due, worst)], envelope)
        call = pool.submit(state.call, attempt, state.params(sent, text, jpegs))
        self.in_flight[call] = attempt, worst
        return True

    def finish_one(self) -> None:
        """Wait for a call to end, and store its reply at once."""
        state = self._state
        for future in wait(self.in_flight, return_when=FIRST_COMPLETED).done:
            attempt, worst = self.in_flight.pop(future)
            try:
                result = future.result()
            except CallFailed as error:
                result = error.result
                if not error.reached:
                    self._stopped, self.unreached = True, error
                    self._cap.settle(worst, 0)
                    with state.ledger.writing() as db:
                        attempts.unsend(db, [attempt])
                    continue
                if result.excused or error.status in (429, 529) or result.retry_after:
                    self._stopped = True
                    state.hold_off(max(result.retry_after, state.settings.backoff))
            state.worked("send a request")
            self.count += 1
            self._cap.settle(worst, worst if result.outcome == "lost" else result.nanousd)
            if result.outcome == "errored":
                self._failed.append((attempt, result))
            else:
                state.store([(attempt, result)])

    def store_failures(self) -> str | None:
        """Errors cost nothing, so they wait until it is known whether most failed alike."""
        judged, pause = judge(self._state, self._failed, self.count, batch=False)
        self._state.store(judged)
        return pause
