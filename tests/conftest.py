"""Keeps every test off the network and away from the developer's own settings."""

import os

from hypothesis import settings

for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "PREFECT_", "SOURCEMARK_")) and "_TEST_" not in name:
        del os.environ[name]
os.environ.update(
    ANTHROPIC_BASE_URL="http://127.0.0.1:9",
    ANTHROPIC_OPEN_TELEMETRY="false",
    DO_NOT_TRACK="1",
    PREFECT_SERVER_ANALYTICS_ENABLED="false",
    PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY="false",
    PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS="false",
)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")
