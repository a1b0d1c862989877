"""Where requests go. It is part of every request's name."""

import os
from urllib.parse import urlsplit

from sourcemark.domain.errors import ConfigError

LIVE = "https://api.anthropic.com"


def configured_endpoint() -> str:
    address = (os.environ.get("ANTHROPIC_BASE_URL") or LIVE).strip().rstrip("/")
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ConfigError("ANTHROPIC_BASE_URL must be an http:// or https:// address")
    if parts.username:
        raise ConfigError(
            "ANTHROPIC_BASE_URL holds credentials, and the address is kept in the audit log; "
            "pass them in ANTHROPIC_CUSTOM_HEADERS"
        )
    return address
