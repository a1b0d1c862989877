"""Where requests go. It is part of every request's name."""

import os
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field

from sourcemark.domain.errors import ConfigError

LIVE = "https://api.anthropic.com"
_AWS = "https://aws-external-anthropic.{region}.api.aws"
_GOOGLE_CLOUD = (
    "https://claude.googleapis.com/v1/projects/{project}/locations/{location}"
    "/workspaces/{workspace_id}/invoke"
)
# These go into the address, so none may be able to change its host.
_Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]


class ServiceSettings(BaseModel):
    """The `[service]` table: whose endpoint serves Claude. It holds no secret."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    provider: Literal["anthropic", "aws", "google_cloud"] = "anthropic"
    workspace_id: _Word | None = None
    region: _Word | None = None
    project: _Word | None = None
    default_credentials: bool = False
    inference_geo: Literal["global", "us"] | None = None

    def variable(self, name: str) -> str:
        """The name of the SDK's own variable for this provider."""
        cloud = "" if self.provider == "anthropic" else f"{self.provider.upper()}_"
        return f"ANTHROPIC_{cloud}{name.upper()}"

    def needed(self, key: str, *variables: str) -> str:
        """A setting, or else the SDK's variable for it."""
        given = (getattr(self, key), *map(os.environ.get, variables or [self.variable(key)]))
        if value := next(filter(None, given), None):
            return str(value)
        raise ConfigError(f'the provider "{self.provider}" needs {key} under [service]')

    def aws_region(self) -> str:
        return self.needed("region", "AWS_REGION", "AWS_DEFAULT_REGION")


def configured_endpoint(service: ServiceSettings) -> str:
    variable = service.variable("base_url")
    address = (os.environ.get(variable) or _usual(service)).strip().rstrip("/")
    try:
        parts = urlsplit(address)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ConfigError(f"{variable} must be an http:// or https:// address")
    if parts.username:
        raise ConfigError(
            f"{variable} holds credentials, and the address is kept in the audit log; "
            "pass them in ANTHROPIC_CUSTOM_HEADERS"
        )
    return address


def require_endpoint(service: ServiceSettings, endpoint: str | None, run: str) -> None:
    """A run's further requests go where its first did."""
    if endpoint != (now := configured_endpoint(service)):
        raise ConfigError(
            f"run {run} was sent to {endpoint}, and this would go to {now}; "
            f"set {service.variable('base_url')} as it was, and [service] too"
        )


def may_be_local(service: ServiceSettings) -> bool:
    return service.provider == "anthropic" and configured_endpoint(service) != LIVE


def _usual(service: ServiceSettings) -> str:
    if service.provider == "aws":
        return _AWS.format(region=service.aws_region())
    if service.provider == "google_cloud":
        return _GOOGLE_CLOUD.format(
            project=service.needed("project"),
            location=service.region or os.environ.get(service.variable("location")) or "global",
            workspace_id=service.needed("workspace_id"),
        )
    return LIVE
