"""One run's dealings with the endpoint: what sending and collecting share, and when to hold off."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sourcemark.batches.client import CallFailed, Client
from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.models import CacheLifetime, ModelFacts, fitted
from sourcemark.batches.results import MISSHAPEN, NO_MESSAGE, from_attempt
from sourcemark.batches.settings import TransportSettings
from sourcemark.batches.transport import Paused
from sourcemark.domain.messages.wire import wire
from sourcemark.domain.pictures import pictures_in
from sourcemark.domain.requests import AttemptResult, Envelope, Failure
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.store.requests import attempts, queue
from sourcemark.ledger.store.requests.attempts import MAX_BACKOFF, Attempt
from sourcemark.ledger.store.requests.queue import Due

# Failures in a row of one kind of call before the run pauses: about 20 minutes by default.
MAX_FAILURES = 10
# Fewer when nothing has ever answered at the address, which is then probably wrong.
MAX_FAILURES_UNREACHED = 3


@dataclass
class EndpointState:
    ledger: Ledger
    run_id: int
    client: Client
    settings: TransportSettings
    prices: Prices
    warn: Callable[[str], None]
    waiting_for: str | None = None  # why the run waits, when it is not simply for its batches
    pause: str | None = None  # what some result said is wrong with the account
    spent: attempts.Spent = field(default_factory=attempts.Spent)  # when the cap last looked
    _not_before: float = 0
    _failures: Counter[str] = field(default_factory=Counter)
    _reached: bool = False
    _facts: dict[str, ModelFacts] = field(default_factory=dict)
    _warned: set[str] = field(default_factory=set)

    @property
    def holding_off(self) -> bool:
        return time.monotonic() < self._not_before

    def hold_off(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def worked(self, call: str) -> None:
        self._reached = True
        self._failures[call] = 0

    def failed(self, call: str, error: CallFailed, *, patient: bool = False) -> None:
        """Hold off after a call that is no document's fault, or pause if waiting cannot help."""
        if error.result.excused:
            raise Paused(str(error))
        if not error.failure.retryable:
            raise Paused(f"{self.client.endpoint} refused to {call}: {error}")
        self._reached |= error.reached
        self._failures[call] += 1
        count = self._failures[call]
        if count >= (MAX_FAILURES if self._reached else MAX_FAILURES_UNREACHED) and not patient:
            raise Paused(f"{count} tries to {call} at {self.client.endpoint} failed: {error}")
        wait = max(
            self.settings.backoff * min(2 ** (count - 1), MAX_BACKOFF), error.result.retry_after
        )
        self.hold_off(wait)
        self.waiting_for = f"could not {call}, and will try again: {error}"

    def due(self, transport: str, limit: int | None = None) -> list[tuple[Envelope, list[Due]]]:
        """What the run may send that way now, by envelope."""
        groups = defaultdict(list)
        with self.ledger.reading() as db:
            for each in queue.due(db, self.run_id, transport, limit):
                groups[each.envelope_id].append(each)
            return [(queue.get_envelope(db, number), own) for number, own in groups.items()]

    def admit(self, due: Sequence[Due], envelope: Envelope, *, batch: bool) -> list[Due]:
        """Ask about the model, now that there is something to send. Gives what may fit it."""
        model = envelope.model
        facts = self._facts[model] = self.client.facts(model)
        if why := facts.unfit(batch=batch):
            raise Paused(f"{model} at {self.client.endpoint} {why}")
        if facts.lifecycle == "deprecated":
            self._warn_once(f"{model} is deprecated; choose another before it is retired")
        most = facts.most_characters
        large = [each for each in due if most and (each.most_tokens or each.size) > most]
        if not (most and large):
            return list(due)
        # Failed here, it is halved at once; in a batch, its rejection could take a day.
        reason = f"it is too long for a context of {facts.context:,} tokens, and was not sent"
        result = AttemptResult("errored", failure=Failure("validation", reason, False))
        refused = set()
        for each in large:
            with self.ledger.writing() as db:
                text = queue.texts(db, [each.request_id]).get(each.request_id)
                if text and len(text) > most:
                    [own] = attempts.begin(db, self.run_id, [(each, 0)], model=model, batch_id=None)
                    attempts.finish(db, [(own, result)], backoff=0)
                    refused.add(each)
        return [each for each in due if each not in refused]

    def begin(
        self,
        db: Db,
        chosen: Sequence[tuple[Due, int | None]],
        envelope: Envelope,
        batch_id: int | None = None,
        lifetime: CacheLifetime = "5m",
    ) -> tuple[list[Attempt], Envelope]:
        """Record an attempt at each request. Gives them, and their envelope as it is sent."""
        model, geo = envelope.model, self.client.service.inference_geo
        sent, sent_with = fitted(envelope, self._facts.get(model, ModelFacts()), lifetime, geo)
        how: dict[str, Any] = {"sent_with": sent_with, "text_only": self._text_only(model)}
        return attempts.begin(db, self.run_id, chosen, model=model, batch_id=batch_id, **how), sent

    def _text_only(self, model: str) -> bool:
        return "image_input" in self._facts.get(model, ModelFacts()).lacks

    def params(self, sent: Envelope, text: str, jpegs: Mapping[str, bytes]) -> bytes:
        """A request as it is sent, in the envelope that `begin` gave."""
        named, words = pictures_in(text)
        if named and self._text_only(sent.model):
            self._warn_once(f"{sent.model} takes no pictures, so it sees only a scan's text")
            text = words
        return wire(sent, text, jpegs)

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.warn(message)

    def call(self, attempt: Attempt, params: bytes) -> AttemptResult:
        """Send one request directly."""
        message = self.client.message(params, cited=True)
        try:
            return from_attempt(message, attempt, self.prices, batch=False)
        except MISSHAPEN:
            return NO_MESSAGE

    def store(self, results: Sequence[tuple[Attempt, AttemptResult]]) -> None:
        if results:
            with self.ledger.writing() as db:
                attempts.finish(db, results, backoff=self.settings.backoff)
