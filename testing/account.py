"""An account's state, and the work it does: answering requests and keeping batches."""

import hashlib
import itertools
import random
import secrets
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import orjson

from sourcemark.testing.answers import NOTICE, default_reply
from sourcemark.testing.batches import Batch, Progress, Work
from sourcemark.testing.cache import Cache, Prompt
from sourcemark.testing.calls import Call, Canceled, Error, Expired, Json, Outcome, Reply
from sourcemark.testing.faults import BatchFault
from sourcemark.testing.history import History
from sourcemark.testing.messages import deliver
from sourcemark.testing.models import Model
from sourcemark.testing.refusals import Limits, Refusal, check_batch, check_params, output_schema

# How many replies start with an empty thinking block.
THINKING_SHARE = 0.3


@dataclass
class Account:
    """Everything behind one key. `respond` runs outside `lock`, so it may block."""

    respond: Callable[[Call], Outcome | None]
    limits: Limits
    batch_seconds: float
    seed: int
    keep_params: bool
    models: dict[str, Model]
    inference_geo: str

    def __post_init__(self) -> None:
        self.lock = threading.RLock()
        self.hold: float | None = None
        self.calls: list[Call] = []
        self.batches: dict[str, Progress] = {}
        self._random = random.Random(self.seed)
        # Ids differ between servers, so that a restarted one does not reuse a stored batch id.
        self._prefix = f"test{secrets.token_hex(4)}"
        self._numbers = itertools.count(1)
        self._creating = threading.Lock()
        self._seen: Counter[bytes] = Counter()
        self._schemas: set[bytes] = set()
        self._history = History()
        self._direct_cache, self._batch_cache = Cache(), Cache()

    def model(self, name: str) -> Model:
        return self.models.get(name) or Model.named(name)

    def _context(self, params: Json) -> int:
        return self.model(params["model"]).context_tokens or self.limits.context_tokens

    def answer(self, params: Json) -> Work:
        """Take a direct request to its end."""
        prompt = self._admit(params)
        with self.lock:
            call = self._call(None, params, None)
            self.calls.append(call)
        work = self._work(call, prompt, self._direct_cache)
        if isinstance(work.outcome, Expired | Canceled):
            work.outcome = Error("timeout_error", "The request was not answered in time.")
        with self.lock:
            if isinstance(work.outcome, Reply):
                self._history.remember(params["messages"], work.outcome.content or [])
            work.finish(self._direct_cache, time.time())
        return work

    def create(self, body: Json, size: int, faults: Sequence[BatchFault]) -> Progress:
        """Accept a batch. Its outcomes are decided now, so that its params need not be kept."""
        requests = check_batch(body, self.limits)
        with self._creating:
            self.advance()
            with self.lock:
                queued = sum(len(p.work) for p in self.batches.values() if p.ended is None)
            if queued + len(requests) > self.limits.queued_requests:
                raise Refusal(
                    f"This batch would pass the limit of {self.limits.queued_requests} "
                    "batch requests in the processing queue.",
                    "rate_limit_error",
                )
            batch_id = f"msgbatch_{self._name()}"
            work = [self._batch_work(request, batch_id) for request in requests]
            with self.lock:
                progress = self._open(batch_id, work, size, self.hold)
                self.calls += progress.batch.calls
                for fault in faults:
                    progress.suffer(fault)
        return progress

    def add_foreign(self, custom_ids: Sequence[str], *, held: bool) -> Batch:
        batch_id = f"msgbatch_{self._name()}"
        reply = Reply(content=[{"type": "text", "text": NOTICE}])
        usage = {"input_tokens": 1, "output_tokens": 1}
        work = [
            Work(Call(custom_id, {}, 0, batch_id), reply, self._name(), "test-server", usage)
            for custom_id in custom_ids
        ]
        with self.lock:
            progress = self._open(batch_id, work, 0, 0.0 if held else self.hold)
            progress.foreign = True
        return progress.batch

    def advance(self) -> None:
        """End the batches whose time has come. Nothing moves between looks."""
        with self.lock:
            now = time.time()
            for progress in self.batches.values():
                progress.advance(now, self._batch_cache)

    def age(self, seconds: float) -> None:
        with self.lock:
            self._direct_cache.age(seconds)
            self._batch_cache.age(seconds)
            for progress in self.batches.values():
                progress.age(seconds)

    def find(self, batch_id: str) -> Progress:
        progress = self.batches.get(batch_id)
        if progress is None or progress.batch.deleted:
            raise Refusal(f"There is no message batch {batch_id}", "not_found_error")
        return progress

    def _name(self) -> str:
        return f"{self._prefix}{next(self._numbers):06}"

    def _open(self, batch_id: str, work: list[Work], size: int, held: float | None) -> Progress:
        shuffled = self._random.sample(work, len(work))
        if all(a is b for a, b in zip(shuffled, work, strict=True)):
            shuffled.reverse()
        batch = Batch(batch_id, [each.call for each in work], size)
        self.batches[batch_id] = Progress(batch, shuffled, time.time(), self.batch_seconds, held)
        return self.batches[batch_id]

    def _admit(self, params: Json) -> Prompt:
        check_params(params)
        self.model(params["model"]).check(params)
        prompt = Prompt(params)
        if prompt.tokens > (most := self._context(params)):
            raise Refusal(f"prompt is too long: {prompt.tokens} tokens > {most} maximum")
        with self.lock:
            self._history.check(params["messages"])
            if self.limits.schemas is not None and (schema := output_schema(params)):
                encoded = orjson.dumps(schema)
                if encoded not in self._schemas and len(self._schemas) >= self.limits.schemas:
                    raise Refusal("Grammar compilation rate limit exceeded: too many new schemas.")
                self._schemas.add(encoded)
        return prompt

    def _call(self, custom_id: str | None, params: Json, batch_id: str | None) -> Call:
        digest = hashlib.sha256(orjson.dumps(params, option=orjson.OPT_SORT_KEYS)).digest()
        with self.lock:
            self._seen[digest] += 1
            return Call(custom_id, params, self._seen[digest] - 1, batch_id)

    def _batch_work(self, request: Json, batch_id: str) -> Work:
        call = self._call(request["custom_id"], request["params"], batch_id)
        try:
            if call.params.get("stream"):
                raise Refusal("stream: a request in a batch cannot be streamed")
            prompt = self._admit(call.params)
        except Refusal as refusal:
            if not self.keep_params:
                call.params = {}
            return Work(call, refusal.error)
        return self._work(call, prompt, self._batch_cache)

    def _work(self, call: Call, prompt: Prompt, cache: Cache) -> Work:
        params = call.params
        outcome = self.respond(call) or default_reply(call)
        if not self.keep_params:
            call.params = {}
        if not isinstance(outcome, Reply):
            return Work(call, outcome)
        with self.lock:
            name, think = self._name(), self._random.random() < THINKING_SHARE
            usage, writes = cache.look_up(prompt, time.time())
        if thinking := self.model(params["model"]).thinks(params):
            outcome = replace(outcome, thinking_tokens=outcome.thinking_tokens or thinking)
        reply, usage["output_tokens"] = deliver(
            outcome,
            name=name,
            max_tokens=params["max_tokens"],
            room=self._context(params) - prompt.tokens,
            think=think and params.get("thinking") != {"type": "disabled"},
        )
        usage["inference_geo"] = params.get("inference_geo") or self.inference_geo
        thought = min(outcome.thinking_tokens, usage["output_tokens"])
        usage["output_tokens_details"] = {"thinking_tokens": thought}
        usage["service_tier"] = "batch" if call.batch_id else "standard"
        return Work(call, reply, name, sys.intern(params["model"]), usage, writes)
