"""What a result or an error means: take it, retry it, give it up, or pause. Pure."""

import re
from typing import Any, Literal

import orjson

from sourcemark.batches.cost.prices import Prices
from sourcemark.batches.models import CacheLifetime
from sourcemark.domain.keys import dumps
from sourcemark.domain.requests import AttemptResult, Failure, Reply
from sourcemark.ledger.store.requests.attempts import Attempt

_ACCOUNT_KINDS = {
    "authentication_error": "check ANTHROPIC_API_KEY, or your cloud's key or token",
    "permission_error": "check what the key may use",
    "billing_error": "check the account's credit",
    "not_found_error": "check the model's name and the endpoint's address",
}
_ACCOUNT_CODES = re.compile(r"spend_limit|billing|organization|cmek_(key_disabled|not_approved)")
_NO_CREDIT = re.compile(r"credit balance|usage limits?\b", re.IGNORECASE)
_REFUSED_KINDS = ("invalid_request_error", "request_too_large")
# What reading JSON of another shape than the API's can raise.
MISSHAPEN = (KeyError, TypeError, ValueError, AttributeError)


def transient(
    outcome: Literal["expired", "canceled", "lost", "gone", "stuck"], reason: str
) -> AttemptResult:
    return AttemptResult(outcome, failure=Failure("transient", reason, True))


NO_MESSAGE = transient("lost", "the reply was not a message")


def from_line(result: dict[str, Any], attempt: Attempt, prices: Prices) -> AttemptResult:
    """A batch's `result`. One of another shape raises one of `MISSHAPEN`."""
    match result["type"]:
        case "succeeded":
            return from_attempt(result["message"], attempt, prices, batch=True)
        case "errored":
            return from_error(result["error"]["error"])
        case "expired":
            return transient("expired", "it expired in its batch")
        case "canceled":
            return transient("canceled", "its batch was canceled")
    raise KeyError("type")


def from_attempt(
    message: dict[str, Any], attempt: Attempt, prices: Prices, *, batch: bool
) -> AttemptResult:
    """Where its usage is silent, a reply is priced as it was sent, whatever is set by now."""
    sent = orjson.loads(attempt.sent_with or '{"cache_lifetime": "1h"}')
    lifetime, geo = sent["cache_lifetime"], sent.get("inference_geo")
    return from_message(message, attempt.model, prices, batch=batch, lifetime=lifetime, geo=geo)


def from_message(
    message: dict[str, Any],
    model: str,
    prices: Prices,
    *,
    batch: bool,
    lifetime: CacheLifetime = "5m",
    geo: str | None = None,
) -> AttemptResult:
    Reply.of(message)  # raises now, rather than at every later reading, if it is no message
    usage, nanousd = prices.of_usage(model, message["usage"], batch, lifetime, geo)
    return AttemptResult("succeeded", dumps(message), usage=usage, nanousd=nanousd)


def from_error(error: dict[str, Any]) -> AttemptResult:
    kind = str(error["type"])
    details = error["details"] if isinstance(error.get("details"), dict) else {}
    code = details.get("error_code") or error.get("error_code")
    said = "".join(c if c.isprintable() else " " for c in str(error.get("message") or "")[:300])
    reason = f"{code or kind}: {said}".removesuffix(": ")
    if kind == "exceed_context_size_error":  # llama.cpp's
        kind, reason = "request_too_large", f"the prompt is too long: {said}"
    advice = _ACCOUNT_KINDS.get(kind)
    if _ACCOUNT_CODES.search(str(code)) or _NO_CREDIT.search(said):
        advice = "check the account's credit, limits and standing"
    if advice:
        failure = Failure("permission", f"{reason} ({advice})", True)
    elif kind in _REFUSED_KINDS:
        failure = Failure("validation", reason, False)
    else:
        failure = Failure("transient", reason, True)
    return AttemptResult("errored", dumps(error), failure, excused=bool(advice))
