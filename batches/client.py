"""The calls to Anthropic, through its SDK, with every failure as one exception."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import anthropic
import httpx2
import orjson
from anthropic.types.messages import MessageBatch

from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.batches.results import from_error
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.requests import AttemptResult, Failure

# For calls that only look something up.
LOOKUP_SECONDS = 60
# An error's kind, for replies from a proxy that carry none.
_KINDS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    408: "timeout_error",
    409: "api_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


class CallFailed(Exception):
    """`status` is None when no reply came, and `reached` False when no connection was made."""

    def __init__(
        self, result: AttemptResult, status: int | None = None, *, reached: bool = True
    ) -> None:
        assert result.failure is not None
        super().__init__(result.failure.reason)
        self.result, self.failure, self.status, self.reached = (
            result,
            result.failure,
            status,
            reached,
        )

    @property
    def refused(self) -> bool:
        """Whether it is certain that the work was not accepted."""
        if self.status is None:
            return not self.reached
        return self.status < 500 and self.status not in (408, 409, 499)


def connect(timeout: float) -> anthropic.Anthropic:
    """An SDK client that retries nothing by itself and follows no redirect."""
    try:
        sdk = anthropic.Anthropic(
            base_url=configured_endpoint(),
            max_retries=0,  # its retries would repeat a create, and each would be paid for
            timeout=anthropic.Timeout(timeout, connect=min(timeout, 10)),
            open_telemetry=False,
            http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
        )
    except anthropic.AnthropicError as error:
        raise ConfigError(f"Anthropic's credentials cannot be loaded: {error}") from error
    key = sdk.api_key or sdk.auth_token
    if not (key or sdk.credentials):
        raise ConfigError(
            "this needs a key: set ANTHROPIC_API_KEY. Only the rules engine works without one"
        )
    if key and not (key.isascii() and key.isprintable() and key == key.strip()):
        raise ConfigError("ANTHROPIC_API_KEY holds a space, a line end or another stray character")
    return sdk


@contextmanager
def calling() -> Iterator[None]:
    """Turn whatever goes wrong in a call into `CallFailed`."""
    try:
        yield
    except anthropic.APIStatusError as error:
        status = error.status_code
        body = error.body.get("error") if isinstance(error.body, dict) else None
        if not (isinstance(body, dict) and "type" in body):
            kind = "api_error" if status >= 500 else _KINDS.get(status, "invalid_request_error")
            body = {"type": kind, "message": f"HTTP {status}"}
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        raise CallFailed(replace(from_error(body), retry_after=wait), status) from error
    except (anthropic.APIError, httpx2.HTTPError, ValueError) as error:
        cause = error.__cause__ or error
        reached = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
        said = "no usable reply came" if reached else "the endpoint could not be reached"
        failure = Failure("transient", f"{said} ({type(cause).__name__})", True)
        raise CallFailed(AttemptResult("lost", failure=failure), reached=reached) from error


def _retry_after(header: str) -> float:
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(header)) else 0
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


class Client:
    def __init__(self, timeout: float) -> None:
        self.endpoint = configured_endpoint()
        self._sdk = connect(timeout)
        self._batches = self._sdk.messages.batches
        self._lookup = min(timeout, LOOKUP_SECONDS)

    def close(self) -> None:
        self._sdk.close()

    def message(self, params: bytes) -> dict[str, Any]:
        with calling():
            response = self._sdk.post("/v1/messages", content=params, cast_to=httpx2.Response)
            message: dict[str, Any] = orjson.loads(response.content)
            return message

    def create(self, requests: Iterable[tuple[str, bytes]]) -> str:
        """Create a batch of (custom_id, params), and give its id."""
        items = [{"custom_id": name, "params": orjson.Fragment(each)} for name, each in requests]
        body = orjson.dumps({"requests": items})
        del items
        with calling():
            batch = self._sdk.post("/v1/messages/batches", content=body, cast_to=MessageBatch)
            return _checked(batch).id

    def retrieve(self, batch_id: str) -> MessageBatch:
        with calling():
            return _checked(self._batches.retrieve(batch_id, timeout=self._lookup))

    def newest_first(self, page_size: int) -> Iterator[MessageBatch]:
        with calling():
            listed = self._batches.list(limit=page_size, timeout=self._lookup)
            if not isinstance(getattr(listed, "data", None), list):
                raise ValueError("not a list of batches")
            yield from map(_checked, listed)

    def cancel(self, batch_id: str) -> None:
        with calling():
            self._batches.cancel(batch_id, timeout=self._lookup)

    def delete(self, batch_id: str) -> None:
        with calling():
            self._batches.delete(batch_id, timeout=self._lookup)

    def results(self, batch_id: str) -> Iterator[dict[str, Any]]:
        """The lines of a batch's results that parse and have an id. They may stop early."""
        # Never the batch's own `results_url`: the SDK would send the key wherever that points.
        route = f"/v1/messages/batches/{quote(batch_id, safe='')}/results"
        with calling():
            response = self._sdk.get(
                route,
                cast_to=httpx2.Response,
                options={"timeout": self._lookup, "headers": {"Accept": "application/binary"}},
                stream=True,
            )
            try:
                for line in _lines(response.iter_bytes()):
                    with suppress(orjson.JSONDecodeError):
                        entry = orjson.loads(line)
                        if isinstance(entry, dict) and isinstance(entry.get("custom_id"), str):
                            yield entry
            finally:
                response.close()


def _checked(batch: object) -> MessageBatch:
    # The SDK builds its models from whatever came, a proxy's page included.
    if not (isinstance(batch, MessageBatch) and batch.id and batch.processing_status):
        raise ValueError("not a batch")
    return batch


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    # Split as bytes: as text, U+2028 within a reply would count as a line end too.
    rest = b""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(b"\n")
        yield from whole
    yield rest
