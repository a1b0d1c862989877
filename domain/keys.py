"""The one spelling of JSON, and the hashes that name work."""

import hashlib
from typing import Any

import orjson

Json = dict[str, Any]


def dumps(value: object) -> str:
    return orjson.dumps(value).decode()


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def digest(*parts: object) -> str:
    """A hash of JSON values, which names whatever depends on just those."""
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()
