"""One batch's life: in progress, held, canceled or expired, ended, archived."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime

import orjson

from sourcemark.testing.cache import Cache, Writes
from sourcemark.testing.calls import Call, Canceled, Error, Expired, Json, Outcome, Reply
from sourcemark.testing.faults import Archived, BatchFault, ResultsAt, Stuck, Unlisted
from sourcemark.testing.messages import error_body, message_body
from sourcemark.testing.refusals import Refusal

DAY = 86_400
RESULTS_KEPT = 29 * DAY
_RESULT_TYPES = {Reply: "succeeded", Error: "errored", Canceled: "canceled", Expired: "expired"}


@dataclass(slots=True)
class Work:
    """A call with the outcome that it will have, unless its batch is stopped first."""

    call: Call
    outcome: Outcome
    name: str = ""
    model: str = ""
    usage: Json | None = None
    writes: Writes = ()

    def finish(self, cache: Cache, now: float) -> None:
        self.call.outcome, self.call.usage = self.outcome, self.usage
        cache.store(self.writes, now)
        self.writes = ()


@dataclass(eq=False)
class Batch:
    """A batch, with its `calls` in the order sent.

    `status` is `in_progress`, `canceling` or `ended`, and `size` the bytes of its create.
    """

    id: str
    calls: list[Call] = field(repr=False)
    size: int
    status: str = "in_progress"
    deleted: bool = False


@dataclass
class Progress:
    """What the server knows of a batch. `work` is in the order of its results."""

    batch: Batch
    work: list[Work]
    created: float
    seconds: float
    held: float | None
    """For a held batch, the share of its requests that it gets through before its release."""
    foreign: bool = False
    canceled: float | None = None
    ended: float | None = None
    released: float | None = None
    overdue: float | None = None
    archived: bool = False
    unlisted: int = 0
    results_host: str | None = None
    counts: Counter[str] = field(default_factory=Counter)

    def suffer(self, fault: BatchFault) -> None:
        match fault:
            case Stuck() if self.ended is None:
                self.overdue, self.held = fault.overdue, self.held or 0.0
            case Archived():
                self.archived = True
            case Unlisted():
                self.unlisted = fault.lists
            case ResultsAt():
                self.results_host = fault.url.rstrip("/")

    def cancel(self, now: float) -> None:
        if self.ended is not None:
            raise Refusal(f"Batch {self.batch.id} has already ended, so it cannot be canceled")
        self.canceled = self.canceled or now
        self.batch.status = "canceling"

    def release(self, now: float) -> None:
        if self.held is not None:
            self.overdue, self.released = None, now

    def age(self, seconds: float) -> None:
        self.created -= seconds
        self.canceled = self.canceled and self.canceled - seconds
        self.ended = self.ended and self.ended - seconds
        self.released = self.released and self.released - seconds

    def advance(self, now: float, cache: Cache) -> None:
        """End the batch if its time has come."""
        if self.ended is not None or self.overdue is not None:
            return
        due = self.created + self.seconds if self.held is None else self.released or math.inf
        end = min(due, self.canceled or math.inf, self.created + DAY)
        if end > now:
            return
        if end == due:
            share = 1.0
        else:
            share = (end - self.created) / self.seconds if self.held is None else self.held
        reached = round(share * len(self.work))
        for work in self.work[:reached]:
            work.finish(cache, end)
        for work in self.work[reached:]:
            work.call.outcome = Canceled() if self.canceled else Expired()
        self.counts.update(_RESULT_TYPES[type(w.call.outcome or w.outcome)] for w in self.work)
        self.ended, self.batch.status = end, "ended"

    def body(self, url: str, now: float) -> Json:
        ended = self.ended is not None
        counts = {name: self.counts[name] for name in _RESULT_TYPES.values()}
        expiry = self.created + (DAY if self.overdue is None else -self.overdue)
        results = f"{self.results_host or url}/v1/messages/batches/{self.batch.id}/results"
        return {
            "id": self.batch.id,
            "type": "message_batch",
            "processing_status": self.batch.status,
            "request_counts": {"processing": 0 if ended else len(self.work), **counts},
            "created_at": _timestamp(self.created),
            "expires_at": _timestamp(expiry),
            "ended_at": _timestamp(self.ended),
            "cancel_initiated_at": _timestamp(self.canceled),
            "archived_at": _timestamp(self._archived_at(now)),
            "results_url": results if ended else None,
        }

    def results(self, now: float) -> list[bytes]:
        if self.ended is None:
            raise Refusal(f"Batch {self.batch.id} has not ended, so it has no results yet")
        if self._archived_at(now):
            raise Refusal(f"The results of {self.batch.id} are no longer kept", "not_found_error")
        return [_result_line(work) for work in self.work]

    def _archived_at(self, now: float) -> float | None:
        if self.ended is not None and self.archived:
            return self.ended
        due = self.created + RESULTS_KEPT
        return due if self.ended is not None and due <= now else None


def _result_line(work: Work) -> bytes:
    outcome = work.call.outcome or work.outcome
    result: Json = {"type": _RESULT_TYPES[type(outcome)]}
    if isinstance(outcome, Reply):
        result["message"] = message_body(work.name, work.model, outcome, work.usage)
    elif isinstance(outcome, Error):
        result["error"] = error_body(outcome)
    return orjson.dumps({"custom_id": work.call.custom_id, "result": result}) + b"\n"


def _timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
