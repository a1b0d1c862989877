"""The one spelling of JSON, hashes and times in stored rows."""

import hashlib
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

import orjson


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(*parts: object) -> str:
    """A hash of JSON values, which names whatever depends on just those."""
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@cache
def software() -> str:
    return version("sourcemark")
