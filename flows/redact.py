"""What Prefect may be told. It stores everything in clear, so it gets no document's text."""

import re
import traceback
from pathlib import Path
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.flows import forms
from sourcemark.ledger.database import DatabaseError

# A reason names its cause first. What follows a colon, or stands in quotes, may be a document's.
_DETAIL = re.compile(r': .*| ".*', re.DOTALL)


def of_error(error: Exception) -> str:
    if isinstance(error, ConfigError):
        return forms.explain(error, forms.current())
    if isinstance(error, DatabaseError):
        return f"the ledger failed: {str(error.orig).partition(chr(10))[0]}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return (
        f"a fault in Sourcemark ({type(error).__name__} at {Path(frame.filename).name}:"
        f"{frame.lineno}); its traceback is in the output of the command that ran it"
    )


def of_missing(entry: dict[str, Any], *, hide_paths: bool) -> dict[str, Any]:
    return {
        "custom_id": entry["custom_id"] or "",
        "source": "(hidden)" if hide_paths else entry["source"],
        "reason": forms.reword(_DETAIL.sub("", entry["reason"]), forms.current()),
        **{key: entry[key] for key in ("category", "attempts", "retryable", "new")},
    }
