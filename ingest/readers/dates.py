"""A file's own dates, as ISO 8601."""

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime


def iso_date(written: str) -> str:
    """From ISO 8601 or a mail header's form. Anything else gives an empty string, not a guess."""
    written = re.sub(r"^(\d{4})/(\d\d)/", r"\1-\2-", written.strip())
    for parse in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(written).isoformat()
    return ""
