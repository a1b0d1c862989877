"""The test server as a test sees it: what it answers, what it saw, and how to make it fail."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from sourcemark.testing import routes
from sourcemark.testing.account import Account
from sourcemark.testing.batches import Batch
from sourcemark.testing.calls import Call, Error, Outcome
from sourcemark.testing.faults import Accepted, Disconnect, Fault, FaultQueue, Hang, Redirect, Route
from sourcemark.testing.listener import Listener
from sourcemark.testing.models import Model
from sourcemark.testing.refusals import Limits, Refusal
from sourcemark.testing.routes import Exchange, Response, error_response

_PASS = Response(0)  # no fault struck


class Server:
    """A stand-in for the Anthropic API on 127.0.0.1, serving inside a `with` block.

    `respond` chooses each call's outcome; None means `default_reply`. For a batch it is asked
    when the batch is created. `before` is called with each HTTP request once it has been read,
    and `after` once it has been handled, before the response is written. If any of the three
    raises, the client gets a 500 and the exception is raised again at the end of the block.

    Without `keep_params`, calls lose their `params` and `text` once answered, and `exchanges`
    stays empty.

    `models` describes some by name, and `inference_geo` is the account's default. With a
    `workspace_id`, each request must name it as a cloud's client does. With `llama_cpp`, it is
    that server with a model of that name, and takes any key.
    """

    def __init__(
        self,
        respond: Callable[[Call], Outcome | None] | None = None,
        *,
        api_key: str = "rehearsal",
        batch_seconds: float = 0,
        seed: int = 0,
        port: int = 0,
        limits: Limits | None = None,
        keep_params: bool = True,
        models: Mapping[str, Model] | None = None,
        inference_geo: str = "global",
        workspace_id: str | None = None,
        llama_cpp: str | None = None,
    ) -> None:
        self.respond = respond
        self.api_key = api_key
        self.before: Callable[[Exchange], object] | None = None
        self.after: Callable[[Exchange], object] | None = None
        self.exchanges: list[Exchange] = []
        self.models, limits = dict(models or {}), limits or Limits()
        self._account = Account(
            self._outcome, limits, batch_seconds, seed, keep_params, self.models, inference_geo
        )
        self.workspace_id, self.llama_cpp = workspace_id, llama_cpp
        self._port = port
        self._faults = FaultQueue()
        self._stopping = threading.Event()
        self._failure: BaseException | None = None

    def __enter__(self) -> Self:
        self._stopping.clear()
        self._listener = Listener(self._port, self._handle)
        self._port = self._listener.server_address[1]
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._listener.stop()
        failure, self._failure = self._failure, None
        if failure:
            raise failure

    @property
    def url(self) -> str:
        if not self._port:
            raise RuntimeError("the server has no port yet; use it as `with Server() as server:`")
        return f"http://127.0.0.1:{self._port}"

    @property
    def env(self) -> dict[str, str]:
        """The environment variables that point the SDK here."""
        return {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": self.api_key}

    @property
    def limits(self) -> Limits:
        return self._account.limits

    @limits.setter
    def limits(self, limits: Limits) -> None:
        self._account.limits = limits

    @property
    def batch_seconds(self) -> float:
        """How long a new batch takes."""
        return self._account.batch_seconds

    @batch_seconds.setter
    def batch_seconds(self, seconds: float) -> None:
        self._account.batch_seconds = seconds

    @property
    def calls(self) -> list[Call]:
        """Every request accepted so far, in order."""
        self._account.advance()
        return list(self._account.calls)

    @property
    def batches(self) -> list[Batch]:
        """Every batch that clients have created so far, in order, deleted ones included."""
        with self._account.lock:
            self._account.advance()
            return [each.batch for each in self._account.batches.values() if not each.foreign]

    def fail(
        self, route: Route, fault: Fault | Sequence[Fault], times: int | None = 1, *, skip: int = 0
    ) -> None:
        """Let `skip` requests on a route pass, then give the next `times` (None: all) a fault.

        A list of faults strikes one request together. Several calls queue up in order.
        """
        self._faults.add(route, fault if isinstance(fault, Sequence) else [fault], times, skip)

    def heal(self) -> None:
        """Drop the faults that are still waiting."""
        self._faults.clear()

    def hold(self, *, finished: float = 0.0) -> None:
        """Keep new batches in progress until `release`.

        If one is canceled or expires meanwhile, it has got through the share `finished` of its
        requests, and those are billed.
        """
        if not 0 <= finished <= 1:
            raise ValueError(f"finished is {finished}; give a share from 0 to 1")
        self._account.hold = finished

    def release(self, batch: Batch | None = None) -> None:
        """End one held or stuck batch; or end them all, and stop holding new ones."""
        with self._account.lock:
            self._account.advance()
            if batch is None:
                self._account.hold = None
            for progress in self._account.batches.values():
                if batch is None or batch is progress.batch:
                    progress.release(time.time())
            self._account.advance()

    def age(self, seconds: float) -> None:
        """Make every batch and cache entry that much older, as if the time had passed."""
        self._account.age(seconds)
        self._account.advance()

    def add_batch(self, requests: int | Sequence[str], *, held: bool = False) -> Batch:
        """Add another program's batch, given its size or its ids.

        Clients can list and read it, but it is in neither `batches` nor `calls`.
        """
        ids = [f"other-{n}" for n in range(requests)] if isinstance(requests, int) else requests
        return self._account.add_foreign(ids, held=held)

    def _outcome(self, call: Call) -> Outcome | None:
        outcome = self.respond(call) if self.respond else None
        if not isinstance(outcome, Outcome | None):
            raise TypeError(
                f"respond returned a {type(outcome).__name__}; "
                "return a Reply, Error, Expired, Canceled or None"
            )
        return outcome

    def _handle(self, exchange: Exchange, body: bytes) -> Response | None:
        if self._account.keep_params:
            self.exchanges.append(exchange)
        try:
            if self.before:
                self.before(exchange)
            response = self._response(exchange, body)
            exchange.status = response.status if response else None
            if self.after:
                self.after(exchange)
        except BaseException as failure:  # pytest's own failures are not Exceptions
            self._failure = self._failure or failure
            exchange.status = 500
            return error_response(Error("api_error", f"The test server failed: {failure!r}"))
        return response

    def _response(self, exchange: Exchange, body: bytes) -> Response | None:
        keys = (exchange.headers.get("authorization"), exchange.headers.get("x-api-key"))
        if not self.llama_cpp and keys[0] != f"Bearer {self.api_key}" and keys[1] != self.api_key:
            return error_response(Error("authentication_error", "The API key is not valid."))
        in_path = routes.GATEWAY.match(exchange.path)
        named = in_path[1] if in_path else exchange.headers.get("anthropic-workspace-id")
        if self.workspace_id not in (None, named):
            return error_response(Error("permission_error", "The workspace is not this key's."))
        faults = self._faults.take(exchange.route)
        if (instead := self._strike(exchange, faults)) is not _PASS:
            return instead
        try:
            if self.llama_cpp:
                response = routes.serve_llama(self._account, self.llama_cpp, exchange, body)
            else:
                response = routes.serve(self._account, self.url, exchange, body, faults)
        except Refusal as refusal:
            response = error_response(refusal.error)
        late = [fault.fault for fault in faults if isinstance(fault, Accepted)]
        instead = self._strike(exchange, late)
        return response if instead is _PASS else instead

    def _strike(self, exchange: Exchange, faults: Sequence[Fault]) -> Response | None:
        """What the faults send in place of the response: None is nothing, `_PASS` no change."""
        for fault in faults:
            match fault:
                case Error():
                    return error_response(fault)
                case Redirect():
                    location = fault.url.rstrip("/") + exchange.path
                    return Response(307, headers={"location": location})
                case Disconnect():
                    return None
                case Hang() if self._stopping.wait(fault.seconds):
                    return None
        return _PASS
