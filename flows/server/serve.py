"""`sourcemark serve`: a workspace's server and runner, started and stopped together."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import filelock

from sourcemark.domain.errors import ConfigError
from sourcemark.flows.server import password
from sourcemark.flows.server.process import check_reachable, own_server
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations.doctor import check_nightly
from sourcemark.pipeline.settings import FILE, load_settings
from sourcemark.pipeline.shutdown import Stop, on_stop

DEFAULT_PORT = 4200


def serve(
    folder: Path, port: int | None, observer: Observer, ready: Callable[[dict[str, Any]], None]
) -> None:
    """Serve until SIGTERM or SIGINT. Prefect must not have been imported yet."""
    settings, elsewhere = load_settings(folder), os.environ.get("PREFECT_API_URL")
    if elsewhere and port is not None:
        raise ConfigError("--port is for a server of its own; unset PREFECT_API_URL to start one")
    # Only a warning: the other deployments still work, and a share may be mounted by nightfall.
    if (night := check_nightly(settings, folder / FILE)).status != "ok":
        observer.warn(f"tonight's run may fail: {night.detail}. {night.remedy}")
    with Ledger(folder) as ledger:
        workspace = ledger.workspace
    os.environ["SOURCEMARK_WORKSPACE"] = str(workspace)  # for the flow runs' processes
    os.environ.setdefault("PREFECT_RUNNER_POLL_FREQUENCY", "3")
    with on_stop(stop := Stop()), ExitStack() as stack:
        try:
            lock = filelock.FileLock(workspace / "locks" / "serve", timeout=2, mode=0o600)
            stack.enter_context(lock)
        except filelock.Timeout:
            raise ConfigError(f"another `sourcemark serve` is serving {workspace}") from None
        access: dict[str, str | None] = {"password": None, "password_file": None}
        if elsewhere:
            check_reachable(workspace)
        else:
            if file := password.demand(workspace):
                access = {
                    "password": os.environ[password.SERVER_VARIABLE],
                    "password_file": str(file),
                }
            stack.enter_context(own_server(workspace, DEFAULT_PORT if port is None else port, stop))
        from sourcemark.flows.server import runner

        if elsewhere:
            runner.check_name_is_free(workspace, settings)
        runner.run(workspace, settings, lambda served: ready(served | access), stop)
