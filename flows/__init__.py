"""Prefect flows: thin wrappers over the pipeline's steps.

Importing this package turns Prefect's telemetry off, so import it before Prefect.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sourcemark.flows.deployed import IncompleteRun, investigate, manual, nightly, rerun

__all__ = ["IncompleteRun", "investigate", "manual", "nightly", "rerun"]

for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS": "false",
    "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
}.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    # Loaded on first use: Prefect reads its settings as it is imported, and `serve` sets some.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    importlib.import_module("sourcemark.flows.server.password").guard_temporary_server()
    return getattr(importlib.import_module("sourcemark.flows.deployed"), name)
