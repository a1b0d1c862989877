"""Typed facts from business documents, each tied to the words that state it."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sourcemark._api import (
        CitedValue,
        ConfigError,
        Date,
        Hints,
        Money,
        Quantity,
        RecordEvidence,
        RecordGap,
        Records,
        Summary,
        evidence,
        rerun,
        run,
        run_investigation,
        status,
    )

__all__ = [
    "CitedValue",
    "ConfigError",
    "Date",
    "Hints",
    "Money",
    "Quantity",
    "RecordEvidence",
    "RecordGap",
    "Records",
    "Summary",
    "evidence",
    "rerun",
    "run",
    "run_investigation",
    "status",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `--help`, workers and `sourcemark.normalize` start quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module("sourcemark._api"), name)
