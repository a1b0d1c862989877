"""When a row was written, and by which release."""

from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@cache
def software() -> str:
    return version("sourcemark")
