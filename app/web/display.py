"""The templates, and how they write numbers, money, times and other people's text."""

import re
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import orjson
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sourcemark.domain.documents import CELL
from sourcemark.domain.keys import dumps
from sourcemark.domain.values import Date, Value, display, to_json
from sourcemark.exports.escape import page_text
from sourcemark.exports.reports.accounts import account_lines, quoted
from sourcemark.exports.text import counted, title
from sourcemark.ledger.queries.costs import cache_hits

FOLDER = Path(__file__).parent

_DAY = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_TONES = {
    "good": "complete succeeded established verified pass accept collected deleted",
    "warn": "partial ambiguous to_verify open not_comparable unknown refer changed conflict stuck",
    "bad": "paused failed unreadable unverified broken fail check gone rejected reject decline",
    "info": "waiting pending running inferred settled creating added",
}
_TONE = {word: tone for tone, words in _TONES.items() for word in words.split()}


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_showable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        n="{:,}".format,
        counted=counted,
        usd=usd,
        percent=percent,
        when=when,
        value=display,
        heading=title,
        sentence=sentence,
        spelled=spelled,
        spaced=lambda quote: (quote or "").replace(CELL, "\u2003"),
        tone=lambda word: _TONE.get(word, "plain"),
        json=lambda value: dumps(to_json(value)),
        pretty=lambda value: orjson.dumps(value, option=orjson.OPT_INDENT_2).decode(),
        cache_hits=cache_hits,
    )
    environment.globals.update(address=address, account_lines=account_lines, quoted=quoted)
    return environment


def _showable(value: Any) -> Any:
    if value is None:
        return ""
    if isinstance(value, str) and not isinstance(value, Markup):
        return page_text(value)
    return value


def address(path: str, /, **query: object) -> str:
    given = urlencode({k: value for k, value in query.items() if value not in (None, "")}, True)
    return f"{path}?{given}" if given else path


def usd(amount: str | Decimal | float | None) -> str:
    if amount is None:
        return "unknown"
    exact = Decimal(amount)
    return f"${exact:,.4f}" if 0 < exact < 1 else f"${exact:,.2f}"


def percent(share: float | None) -> str:
    """Never rounded to all or nothing, which would claim what is not so."""
    if share is None:
        return "–"
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}"


def when(iso: str | None) -> str:
    if not iso:
        return ""
    moment = datetime.fromisoformat(iso)
    return f"{moment.day} {moment:%b %Y, %H:%M} UTC"


def sentence(text: str | None) -> str:
    """A reason with its full stop, and with a capital unless it starts with an identifier."""
    if not text:
        return ""
    start = text[0].upper() if text.partition(" ")[0].rstrip(",:;").isalpha() else text[0]
    return f"{start}{text[1:].rstrip('.')}."


def spelled(value: Value) -> str:
    """A value that a person must choose. 3 April and 4 March are too alike as figures."""
    if isinstance(value, Date) and (day := _DAY.match(value.iso)):
        return f"{int(day[3])} {date.fromisoformat(day[0]):%B} {day[1]} {value.iso[11:]}".strip()
    return display(value)
