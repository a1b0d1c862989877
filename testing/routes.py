"""The API's routes: from an HTTP request to its response."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

import orjson

from sourcemark.testing import llama
from sourcemark.testing.account import Account
from sourcemark.testing.cache import Prompt
from sourcemark.testing.calls import Error, Json, Reply, error_status
from sourcemark.testing.faults import BatchFault, DownloadFault, Fault
from sourcemark.testing.messages import error_body, event_stream, message_body
from sourcemark.testing.models import LISTED, LONGEST_UNSTREAMED
from sourcemark.testing.refusals import Refusal, check_params

MAX_MESSAGE_BYTES = 32_000_000
MAX_PAGE_SIZE = 1000

_BATCH = "/v1/messages/batches/(?P<id>[^/]+)"
_ROUTES = {
    "messages": re.compile("POST /v1/messages"),
    "count_tokens": re.compile("POST /v1/messages/count_tokens"),
    "create": re.compile("POST /v1/messages/batches"),
    "list": re.compile("GET /v1/messages/batches"),
    "retrieve": re.compile(f"GET {_BATCH}"),
    "results": re.compile(f"GET {_BATCH}/results"),
    "cancel": re.compile(f"POST {_BATCH}/cancel"),
    "delete": re.compile(f"DELETE {_BATCH}"),
    "models": re.compile("GET /v1/models"),
    "model": re.compile("GET /v1/models/[^/]+"),
    "chat": re.compile("POST /v1/chat/completions"),
}
# Google Cloud's gateway has the API beneath this.
GATEWAY = re.compile("^/v1/projects/[^/]+/locations/[^/]+/workspaces/([^/]+)/invoke")


@dataclass(slots=True)
class Exchange:
    """One HTTP request. `route` is "unknown" for a path that the API lacks.

    Header names are in lower case. `status`, and a create's `batch_id`, are set once the request
    is handled; `status` stays None when the connection is dropped.
    """

    route: str
    method: str
    path: str
    headers: dict[str, str] = field(repr=False)
    batch_id: str | None = None
    status: int | None = None


@dataclass(frozen=True)
class Response:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=lambda: {"content-type": "application/json"})


def identify(method: str, path: str, headers: dict[str, str]) -> Exchange:
    for route, pattern in _ROUTES.items():
        if match := pattern.fullmatch(f"{method} {GATEWAY.sub('', urlsplit(path).path)}"):
            return Exchange(route, method, path, headers, match.groupdict().get("id"))
    return Exchange("unknown", method, path, headers)


def error_response(error: Error) -> Response:
    response = Response(error_status(error), orjson.dumps(error_body(error)))
    if error.retry_after is not None:
        response.headers["retry-after"] = f"{error.retry_after:g}"
    return response


def serve(
    account: Account, url: str, exchange: Exchange, body: bytes, faults: Sequence[Fault]
) -> Response:
    """Do what an authenticated request asks, or raise a Refusal."""
    if "anthropic-version" not in exchange.headers:
        raise Refusal("anthropic-version: header is required")
    batch_faults = [fault for fault in faults if isinstance(fault, BatchFault)]
    match exchange.route:
        case "unknown" | "chat":
            raise Refusal("Not found", "not_found_error")
        case "model":
            name = unquote(urlsplit(exchange.path).path.rpartition("/")[2])
            return _ok(account.model(name).body(name, account.limits.context_tokens))
        case "models":
            names = list(dict.fromkeys([*account.models, *LISTED]))
            data = [account.model(n).body(n, account.limits.context_tokens) for n in names]
            return _ok(dict(data=data, has_more=False, first_id=names[0], last_id=names[-1]))
        case "messages":
            return _message(account, _parse(body, MAX_MESSAGE_BYTES))
        case "count_tokens":
            params = _parse(body, MAX_MESSAGE_BYTES)
            check_params({"max_tokens": 0} | params)
            return _ok({"input_tokens": Prompt(params).tokens})
        case "create":
            parsed = _parse(body, account.limits.batch_bytes)
            progress = account.create(parsed, len(body), batch_faults)
            exchange.batch_id = progress.batch.id
            with account.lock:
                return _ok(progress.body(url, time.time()))
    with account.lock:
        if exchange.batch_id is None:
            return _list(account, url, dict(parse_qsl(urlsplit(exchange.path).query)))
        progress = account.find(exchange.batch_id)
        for batch_fault in batch_faults:
            progress.suffer(batch_fault)
        account.advance()
        match exchange.route:
            case "results":
                lines = progress.results(time.time())
                for fault in faults:
                    if isinstance(fault, DownloadFault):
                        lines = fault.apply(lines)
                return Response(200, b"".join(lines), {"content-type": "application/binary"})
            case "delete":
                if progress.ended is None:
                    raise Refusal(f"Batch {progress.batch.id} has not ended; cancel it first")
                progress.batch.deleted = True
                ids = dict.fromkeys(("id", "message_batch_id"), progress.batch.id)
                return _ok(ids | {"type": "message_batch_deleted"})
            case "cancel":
                progress.cancel(time.time())
        return _ok(progress.body(url, time.time()))


def serve_llama(account: Account, name: str, exchange: Exchange, body: bytes) -> Response:
    """The same, as llama.cpp's server with the model `name`."""
    match exchange.route:
        case "models":
            return _ok(llama.listing(name, account.limits.context_tokens))
        case "chat":
            return _ok(llama.complete(account, name, _parse(body, MAX_MESSAGE_BYTES)))
        case "messages":
            return _message(account, _parse(body, MAX_MESSAGE_BYTES) | {"output_config": None})
    raise Refusal("File Not Found", "not_found_error")


def _ok(body: Json) -> Response:
    return Response(200, orjson.dumps(body))


def _parse(body: bytes, limit: int) -> Json:
    if len(body) > limit:
        raise Refusal(f"The request is larger than {limit} bytes", "request_too_large")
    try:
        # Like the service, orjson refuses a lone surrogate anywhere in the body.
        parsed = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise Refusal(f"The request body is not valid JSON: {error}") from error
    if not isinstance(parsed, dict):
        raise Refusal("The request body must be a JSON object")
    return parsed


def _message(account: Account, params: Json) -> Response:
    room = params.get("max_tokens")
    if isinstance(room, int) and room > LONGEST_UNSTREAMED and not params.get("stream"):
        raise Refusal("Streaming is required for operations that may take longer than 10 minutes.")
    work = account.answer(params)
    if isinstance(work.outcome, Error):
        return error_response(work.outcome)
    assert isinstance(work.outcome, Reply)
    message = message_body(work.name, work.model, work.outcome, work.usage)
    if params.get("stream"):
        return Response(200, event_stream(message), {"content-type": "text/event-stream"})
    return _ok(message)


def _list(account: Account, url: str, query: dict[str, str]) -> Response:
    written = query.get("limit", "20")
    if not written.isdecimal() or not 1 <= (limit := int(written)) <= MAX_PAGE_SIZE:
        raise Refusal(f"limit: Input should be from 1 to {MAX_PAGE_SIZE}")
    account.advance()
    after, before = query.get("after_id"), query.get("before_id")
    ids = list(reversed(account.batches))
    if cursor := after or before:
        if cursor not in account.batches:
            raise Refusal(f"There is no message batch {cursor} to page from")
        place = ids.index(cursor)
        ids = ids[place + 1 :] if after else ids[:place]
    batches = [account.batches[batch_id] for batch_id in ids]
    visible = [each for each in batches if not each.batch.deleted and not each.unlisted]
    # A listing is its first page and those after it, so only the first counts.
    if not after:
        for progress in batches:
            progress.unlisted = max(0, progress.unlisted - 1)
    page = visible[-limit:] if before and not after else visible[:limit]
    return _ok(
        {
            "data": [progress.body(url, time.time()) for progress in page],
            "has_more": len(visible) > limit,
            "first_id": page[0].batch.id if page else None,
            "last_id": page[-1].batch.id if page else None,
        }
    )
