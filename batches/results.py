"""What a result or an error means: take it, retry it, give it up, or pause. Pure."""

import re
from typing import Any

from sourcemark.batches.cost.prices import Prices
from sourcemark.domain.keys import dumps
from sourcemark.domain.requests import AttemptResult, Failure, Reply

_ACCOUNT_KINDS = {
    "authentication_error": "check ANTHROPIC_API_KEY",
    "permission_error": "check what the key may use",
    "billing_error": "check the account's credit",
    "not_found_error": "check the model's name and ANTHROPIC_BASE_URL",
}
_ACCOUNT_CODES = re.compile(r"spend_limit|billing|organization|cmek_(key_disabled|not_approved)")
_NO_CREDIT = re.compile(r"credit balance|usage limits?\b", re.IGNORECASE)
_REFUSED_KINDS = ("invalid_request_error", "request_too_large")
NO_MESSAGE = AttemptResult(
    "lost", failure=Failure("transient", "the reply was not a message", True)
)


def from_line(result: dict[str, Any], model: str, prices: Prices) -> AttemptResult:
    """A batch's `result`. One of another shape raises KeyError, TypeError or the like."""
    match result["type"]:
        case "succeeded":
            return from_message(result["message"], model, prices, batch=True)
        case "errored":
            return from_error(result["error"]["error"])
        case "expired":
            return AttemptResult(
                "expired", failure=Failure("transient", "it expired in its batch", True)
            )
        case "canceled":
            return AttemptResult(
                "canceled", failure=Failure("transient", "its batch was canceled", True)
            )
    raise KeyError("type")


def from_message(
    message: dict[str, Any], model: str, prices: Prices, *, batch: bool
) -> AttemptResult:
    Reply.of(message)  # raises now, rather than at every later reading, if it is no message
    usage, nanousd = prices.of_usage(model, message["usage"], batch=batch)
    return AttemptResult("succeeded", dumps(message), usage=usage, nanousd=nanousd)


def from_error(error: dict[str, Any]) -> AttemptResult:
    kind = str(error["type"])
    details = error.get("details")
    code = (details.get("error_code") if isinstance(details, dict) else None) or error.get(
        "error_code"
    )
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
