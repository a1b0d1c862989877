"""The password of the workspace's own Prefect server, and giving it to that server alone."""

import os
import secrets
import sys
from pathlib import Path

import filelock

from sourcemark.domain.errors import ConfigError

FILE = "prefect-password"
SERVER_VARIABLE = "PREFECT_SERVER_API_AUTH_STRING"
CLIENT_VARIABLE = "PREFECT_API_AUTH_STRING"


def demand(workspace: Path) -> Path | None:
    """Have the server that starts next ask for a password. Gives its file, unless one was set."""
    file = None if os.environ.get(SERVER_VARIABLE) else workspace / FILE
    _use(_kept(file) if file else os.environ[SERVER_VARIABLE], SERVER_VARIABLE, CLIENT_VARIABLE)
    return file


def _kept(file: Path) -> str:
    try:
        file.touch(mode=0o600)
        file.chmod(0o600)  # a restored backup may have lost its mode
        if not file.read_text().strip():
            file.write_text(_new())
        return file.read_text().strip()
    except (OSError, UnicodeError) as error:
        raise ConfigError(f"{file} cannot be used ({error}); delete it for a new one") from None


def _new() -> str:
    return f"admin:{secrets.token_urlsafe(24)}"


def port_lock(workspace: Path, port: int) -> filelock.BaseFileLock:
    """Held while the workspace's own server has that port."""
    return filelock.FileLock(workspace / "locks" / f"port-{port}", mode=0o600)


def sign_in(workspace: Path) -> None:
    """Take the password if PREFECT_API_URL is the workspace's server: no other may learn it."""
    address = os.environ.get("PREFECT_API_URL", "").rstrip("/").replace("localhost", "127.0.0.1")
    port = address.removeprefix("http://127.0.0.1:").removesuffix("/api")
    if os.environ.get(CLIENT_VARIABLE) or not port.isdecimal():
        return
    lock = port_lock(workspace, int(port))
    if not Path(lock.lock_file).exists():
        return
    try:
        lock.acquire(blocking=False)
        lock.release()
    except filelock.Timeout:
        if os.environ.get(SERVER_VARIABLE) or (workspace / FILE).exists():
            _use(os.environ.get(SERVER_VARIABLE) or _kept(workspace / FILE), CLIENT_VARIABLE)


def guard_temporary_server() -> None:
    """With no server named, Prefect starts one on loopback, which any user could read."""
    from prefect.settings import get_current_settings

    settings = get_current_settings()
    if not (settings.api.url or settings.api.auth_string or settings.server.api.auth_string):
        _use(_new(), SERVER_VARIABLE, CLIENT_VARIABLE)


def _use(password: str, *variables: str) -> None:
    tell_prefect(dict.fromkeys(variables, password))


def tell_prefect(settings: dict[str, str]) -> None:
    os.environ.update(settings)
    if context := sys.modules.get("prefect.context"):  # it read its settings as it was imported
        context.refresh_global_settings_context()
