"""The calls to Anthropic, through its SDK, with every failure as one exception."""

import math
import re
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

from sourcemark.batches import llama
from sourcemark.batches.credentials import open_sdk
from sourcemark.batches.endpoint import ServiceSettings, configured_endpoint, may_be_local
from sourcemark.batches.models import ModelFacts
from sourcemark.batches.results import MISSHAPEN, from_error, transient
from sourcemark.domain.errors import MissingKey
from sourcemark.domain.keys import Json
from sourcemark.domain.requests import AttemptResult, Failure

# For calls that only look something up.
LOOKUP_SECONDS = 60
_DESCRIBE_SECONDS = 10
_LOADING_SECONDS = 0.5  # between two looks at a server that is loading its model
# A longer reply may take over ten minutes, and networks drop a connection that is silent so long.
LONGEST_UNSTREAMED = 21_333
# The SDK's own words, in a plain exception, when a machine has no cloud identity.
_NO_IDENTITY = re.compile(r"Could not resolve (AWS credentials|a GCP access token)")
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
        self.result, self.failure = result, result.failure
        self.status, self.reached = status, reached

    @property
    def refused(self) -> bool:
        """Whether it is certain that the work was not accepted."""
        if self.status is None:
            return not self.reached
        return self.status < 500 and self.status not in (408, 409, 499)


@contextmanager
def calling() -> Iterator[None]:
    """Turn whatever goes wrong in a call into `CallFailed`."""
    try:
        yield
    except anthropic.APIStatusError as error:
        status = error.status_code
        whole = error.body if isinstance(error.body, dict) else {}
        body = whole["error"] if isinstance(whole.get("error"), dict) else whole
        if body is whole or "type" not in body:  # a proxy's, or a cloud's own
            kind = "api_error" if status >= 500 else _KINDS.get(status, "invalid_request_error")
            body = {"type": kind, "message": f"HTTP {status} {body.get('message') or ''}".strip()}
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        raise CallFailed(replace(from_error(body), retry_after=wait), status) from error
    except (anthropic.APIError, httpx2.HTTPError, ValueError) as error:
        cause = error.__cause__ or error
        reached = not isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout)
        said = "no usable reply came" if reached else "the endpoint could not be reached"
        result = transient("lost", f"{said} ({type(cause).__name__})")
        raise CallFailed(result, reached=reached) from error
    except Exception as error:  # the clouds' libraries are optional, so theirs go by name
        of_a_cloud = type(error).__module__.startswith(("botocore.", "google.auth."))
        if not (of_a_cloud or _NO_IDENTITY.match(str(error))):
            raise
        reason = f"the cloud's default credentials cannot be used ({type(error).__name__})"
        raise _pausing(reason) from error


def _pausing(reason: str) -> CallFailed:
    """Nothing was sent, and waiting cannot help."""
    result = AttemptResult("errored", failure=Failure("permission", reason, True), excused=True)
    return CallFailed(result, reached=False)


def _retry_after(header: str) -> float:
    with suppress(ValueError):
        return seconds if math.isfinite(seconds := float(header)) else 0
    with suppress(ValueError):
        return parsedate_to_datetime(header).timestamp() - time.time()
    return 0


class Client:
    def __init__(self, service: ServiceSettings, timeout: float, *, keyless: bool = False) -> None:
        """`keyless` is for asking what the endpoint is, and no more."""
        self.service, self.endpoint = service, configured_endpoint(service)
        self._sdk, has_key = open_sdk(service, timeout)
        self._batches = self._sdk.messages.batches
        self._timeout, self._lookup = timeout, min(timeout, LOOKUP_SECONDS)
        self._described: dict[str, Json] = {}
        if not (has_key or keyless or self.local()):
            self.close()
            other = f". Nor does llama.cpp's server, but it does not answer at {self.endpoint}"
            raise MissingKey(
                "this needs a key: set ANTHROPIC_API_KEY. The rules and learned engines need none"
                + other * may_be_local(service)
            )

    def close(self) -> None:
        self._sdk.close()

    def local(self) -> ModelFacts | None:
        """Those of llama.cpp's server, if the endpoint says that it is one."""
        with suppress(*MISSHAPEN):
            if may_be_local(self.service):
                return llama.facts_of(self._describe("/v1/models"))
        return None

    def facts(self, model: str) -> ModelFacts:
        with suppress(*MISSHAPEN):
            said = self._describe(f"/v1/models/{quote(model, safe='')}")
            if said.get("type") == "model":
                return ModelFacts.of(said)
        return self.local() or ModelFacts()

    def _describe(self, route: str) -> Json:
        """Asked once, unless the server is not up yet. No answer is no fault."""
        deadline = time.monotonic() + self._timeout
        while route not in self._described:
            try:
                with calling():
                    wait = min(self._lookup, _DESCRIBE_SECONDS)
                    said = self._sdk.get(route, cast_to=httpx2.Response, options={"timeout": wait})
                    self._described[route] = orjson.loads(said.content)
            except CallFailed as error:
                if str(error).startswith(llama.LOADING) and time.monotonic() < deadline:
                    time.sleep(_LOADING_SECONDS)
                elif not error.reached or error.status == 503:
                    return {}
                else:
                    self._described[route] = {}
        return self._described[route]

    def message(self, params: bytes, *, cited: bool = False) -> Json:
        """`cited` says that findings or a report will name the model that is asked."""
        asked = orjson.loads(params)
        if geo := self.service.inference_geo:
            asked["inference_geo"] = geo
        has_schema = "format" in asked.get("output_config", ())
        with calling():
            facts = self.facts(asked["model"]) if has_schema else self.local() or ModelFacts()
            if cited and facts.local_names and llama.misnamed(asked["model"], facts.local_names):
                raise _pausing(f"llama.cpp answers there; give --model {facts.local_names[0]}")
            if has_schema and facts.local_names:
                # Nothing comes until the reply is whole, and on a CPU that takes long.
                completion = self._post(llama.ROUTE, llama.to_chat(asked), self._timeout * 6)
                with suppress(*MISSHAPEN):
                    return llama.to_message(completion, facts)
                raise ValueError("not a completion")
            if asked["max_tokens"] > LONGEST_UNSTREAMED:
                return self._streamed(asked)
            return self._post("/v1/messages", asked, self._timeout)

    def _post(self, route: str, body: Json, seconds: float) -> Json:
        timeout = anthropic.Timeout(seconds, connect=min(seconds, 10))
        response = self._sdk.post(
            route, content=orjson.dumps(body), cast_to=httpx2.Response, options={"timeout": timeout}
        )
        answer: Json = orjson.loads(response.content)
        return answer

    def _streamed(self, params: Json) -> Json:
        # The SDK asserts that a stream has begun, but not that it has ended.
        broken = suppress(AssertionError, RuntimeError, *MISSHAPEN, IndexError)
        with self._sdk.messages.stream(**params) as stream, broken:
            if "json" in stream.response.headers.get("content-type", ""):  # a gateway's whole reply
                return dict(orjson.loads(stream.response.read()))
            if (message := stream.get_final_message()).stop_reason:
                return message.to_dict(mode="json", exclude_none=True, warnings=False)
        raise ValueError("the stream broke off")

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
