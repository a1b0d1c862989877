"""`sourcemark serve`: a workspace's server and runner, started and stopped together."""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import filelock

from sourcemark.domain.errors import ConfigError
from sourcemark.flows.server import password
from sourcemark.flows.server.process import EVERYWHERE, LOOPBACK, check_reachable, own_server
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.operations.doctor import check_nightly
from sourcemark.pipeline.settings import FILE, load_settings
from sourcemark.pipeline.shutdown import Stop, on_stop

DEFAULT_PORT = 4200
_LONGEST_SOCKET_FOLDER = 70  # a socket's whole path may have 108 bytes


def serve(
    folder: Path,
    host: str | None,
    port: int | None,
    observer: Observer,
    ready: Callable[[dict[str, Any]], None],
) -> None:
    """Serve until SIGTERM or SIGINT."""
    settings, elsewhere = load_settings(folder), os.environ.get("PREFECT_API_URL")
    if elsewhere and (host or port is not None):
        flag = "--host" if host else "--port"
        raise ConfigError(f"{flag} is for a server of its own; unset PREFECT_API_URL to start one")
    if host == EVERYWHERE:
        observer.warn("other machines can reach the UI, and its password travels unencrypted")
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
                access["password"] = os.environ[password.SERVER_VARIABLE]
                access["password_file"] = str(file)
            port = DEFAULT_PORT if port is None else port
            stack.enter_context(own_server(workspace, host or LOOPBACK, port, stop))
        from sourcemark.flows.server import runner

        if elsewhere:
            runner.check_name_is_free(workspace, settings)
        _fork_flow_runs()
        runner.run(workspace, settings, lambda served: ready(served | access), stop)


def _fork_flow_runs() -> None:
    """Prefect spawns a process for each flow run, which would spend seconds on the same imports."""
    if sys.platform == "linux" and len(tempfile.gettempdir()) <= _LONGEST_SOCKET_FOLDER:
        os.environ["PYTHONSAFEPATH"] = "1"  # so that no file in the working folder is imported
        forks = multiprocessing.get_context("forkserver")
        forks.set_forkserver_preload(["sourcemark.flows.server.preload", "sourcemark.cli"])
        vars(multiprocessing.get_context("spawn"))["Process"] = forks.Process
