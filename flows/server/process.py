"""The Prefect server: one of the workspace's own on loopback, or the one at PREFECT_API_URL."""

import gc
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

from sourcemark.domain.errors import ConfigError
from sourcemark.flows.server import password
from sourcemark.ingest.workers import OWN_GROUP
from sourcemark.ledger.store.custody.prefect_history import HOME
from sourcemark.pipeline.shutdown import Stop

LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
_BOUND = "port:"
_START_SECONDS = 300  # a first start builds the database, which is slow on a busy machine
_STOP_SECONDS = 10


def check_reachable(workspace: Path) -> None:
    """Also signs this process in, if that server is the workspace's own."""
    password.sign_in(workspace)
    fault = _health()
    if getattr(getattr(fault, "response", None), "status_code", None) == HTTPStatus.UNAUTHORIZED:
        raise ConfigError(
            f"the Prefect server at PREFECT_API_URL wants its password; set "
            f"{password.CLIENT_VARIABLE} to it. `sourcemark serve` keeps its own in "
            f"{password.FILE}, in the workspace that it serves"
        )
    if fault:
        raise ConfigError(
            f"the Prefect server at PREFECT_API_URL does not answer ({type(fault).__name__}); "
            "start it, or unset that variable"
        )


def _health() -> Exception | None:
    from prefect import get_client
    from prefect.settings import temporary_settings

    try:
        with temporary_settings({"client.max_retries": 0}), get_client(sync_client=True) as client:
            client.hello()  # unlike its health check, this needs the password
    except Exception as refusal:
        return refusal
    return None


@contextmanager
def own_server(workspace: Path, host: str, port: int, stop: Stop) -> Iterator[None]:
    """Run a server for the length of the block, with this process's environment pointing at it."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(workspace), host, str(port)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # after Ctrl-C it must still hear how the runs ended
        creationflags=OWN_GROUP,
    )
    stopping = threading.Event()
    with process:
        try:
            port = _port_of(process, port)
            stop.heed()  # before the seconds that importing Prefect takes
            _configure(workspace, port)
            threading.Thread(target=_exit_with, args=(process, stopping), daemon=True).start()
            deadline = time.monotonic() + _START_SECONDS
            while _health():
                stop.heed()
                if time.monotonic() > deadline:
                    raise TimeoutError(f"Prefect's server did not start in {_START_SECONDS} s")
                time.sleep(0.5)
            with password.port_lock(workspace, port):
                yield
        finally:
            stopping.set()
            process.terminate()
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _port_of(process: "subprocess.Popen[bytes]", wanted: int) -> int:
    """The server binds its own port, since Windows cannot hand it a socket, and then says which."""
    assert process.stdout
    lines = (line.decode(errors="replace").partition(_BOUND) for line in process.stdout)
    said = next((rest.strip() for _, found, rest in lines if found), "the server did not start")
    if not said.isdecimal():
        raise ConfigError(
            f"port {wanted} cannot be used ({said}); give another with --port, "
            "or set PREFECT_API_URL to use a Prefect server that is already running"
        )
    return int(said)


def _configure(workspace: Path, port: int) -> None:
    origin = f"http://{LOOPBACK}:{port}"
    home = Path(os.environ.setdefault("PREFECT_HOME", str(workspace / HOME))).expanduser()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    for file in home.glob("prefect.db*"):  # the folder may have been there, open to all
        file.chmod(0o600)
    for name, value in {
        # Relative, so that the UI also works through a tunnel to another port.
        "PREFECT_SERVER_UI_API_URL": "/api",
        # By default the UI is unpacked into the installed package, which a service cannot write.
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        # By default any page open in the operator's browser could start runs.
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": origin,
        "PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS": "15",
        # What waits in the server's memory is out of erasure's reach.
        "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_FLUSH_INTERVAL": "1",
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "1",
        # By default, each state of each task takes a transaction of its own.
        "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "100",
        # These tend the workers of work pools, and `serve` has a runner instead.
        "PREFECT_SERVER_SERVICES_FOREMAN_ENABLED": "false",
        "PREFECT_SERVER_SERVICES_CLEANUP_RECONCILER_ENABLED": "false",
    }.items():
        os.environ.setdefault(name, value)
    password.tell_prefect({"PREFECT_API_URL": f"{origin}/api"})


def _exit_with(process: "subprocess.Popen[bytes]", stopping: threading.Event) -> None:
    """A runner with no server does nothing, so exit and let a service manager start both again."""
    status = process.wait()
    if not stopping.is_set():
        print(f"sourcemark: Prefect's server stopped (status {status})", file=sys.stderr)
        os._exit(1)


def _die_with_parent(pipe: int) -> None:
    while os.read(pipe, 1):
        pass
    os._exit(1)


def _serve(workspace: Path, host: str, port: int) -> None:
    threading.Thread(target=_die_with_parent, args=(os.dup(0),), daemon=True).start()
    # On Windows, loading a library can hang while standard input is being read.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.umask(0o077)
    listener = socket.socket()
    # On Windows, this would share the port with whatever holds it.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
    try:
        listener.bind((host, port))
    except OSError as error:
        print(_BOUND, error.strerror, flush=True)
        return
    port = listener.getsockname()[1]
    print(_BOUND, port, flush=True)
    os.dup2(2, 1)
    _configure(workspace, port)
    gc.set_threshold(50_000)  # at Python's 700, collections take a large part of the start
    import uvicorn
    from prefect.server.api.server import create_app

    from sourcemark.flows.server.metrics_route import metrics_route

    app = create_app()
    app.router.routes.insert(0, metrics_route(workspace))  # the UI takes every other path
    gc.freeze()
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    _serve(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
