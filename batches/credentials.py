"""The SDK's client for the chosen provider, with its credentials checked."""

import os
from importlib import import_module
from typing import Any

import anthropic

from sourcemark.batches.endpoint import ServiceSettings, configured_endpoint
from sourcemark.domain.errors import ConfigError, MissingKey

GOOGLE_TOKEN = "SOURCEMARK_GOOGLE_CLOUD_TOKEN"


def open_sdk(service: ServiceSettings, timeout: float) -> tuple[anthropic.Anthropic, bool]:
    """A client that retries nothing and follows no redirect, and whether it has credentials."""
    shared: dict[str, Any] = {
        "base_url": configured_endpoint(service),
        "max_retries": 0,  # its retries would repeat a create, and each would be paid for
        "timeout": anthropic.Timeout(timeout, connect=min(timeout, 10)),
        "open_telemetry": False,
        "http_client": anthropic.DefaultHttpxClient(follow_redirects=False),
    }
    try:
        if service.provider != "anthropic":
            return (_aws if service.provider == "aws" else _google_cloud)(service, shared), True
        sdk = anthropic.Anthropic(**shared)
    except anthropic.AnthropicError as error:
        raise ConfigError(f"Anthropic's credentials cannot be loaded: {error}") from error
    if _clean(sdk.api_key or sdk.auth_token, "ANTHROPIC_API_KEY") or sdk.credentials:
        return sdk, True
    return anthropic.Anthropic(api_key="none", **shared), False  # it sends nothing without one


def _aws(service: ServiceSettings, shared: dict[str, Any]) -> anthropic.Anthropic:
    workspace = service.needed("workspace_id")
    key = _secret(service, service.variable("api_key"), "boto3", "aws")
    region = None if key else service.aws_region()
    return anthropic.AnthropicAWS(api_key=key, aws_region=region, workspace_id=workspace, **shared)


def _google_cloud(service: ServiceSettings, shared: dict[str, Any]) -> anthropic.Anthropic:
    token = _secret(service, GOOGLE_TOKEN, "google.auth", "google-cloud")
    return anthropic.AnthropicGoogleCloud(
        token_provider=(lambda: token) if token else None, **shared
    )


def _secret(service: ServiceSettings, variable: str, module: str, extra: str) -> str | None:
    """None has the SDK search the cloud's default chain, which reaches a metadata server."""
    if secret := _clean(os.environ.get(variable), variable):
        return secret
    if not service.default_credentials:
        raise MissingKey(
            f"this needs a key: set {variable}, or set default_credentials = true under "
            "[service] to use this machine's own cloud identity",
            variable,
        )
    try:
        import_module(module)
    except ImportError:
        raise ConfigError(f"default_credentials needs: pip install 'anthropic[{extra}]'") from None
    return None


def _clean(key: str | None, variable: str) -> str | None:
    if key and not (key.isascii() and key.isprintable() and key == key.strip()):
        raise ConfigError(f"{variable} holds a space, a line end or another stray character")
    return key
