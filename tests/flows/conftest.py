"""One `sourcemark serve`, with its own Prefect server, for all of these tests."""

import pytest

from sourcemark.testing import Server
from support import forking
from support.desk import Desk
from support.postgres import free_port
from support.served import Served


@pytest.fixture(scope="package")
def _site(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("served"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PREFECT_HOME", str(desk.folder / "client"))
        forking.load_too(
            "sourcemark.flows.commands",
            "sourcemark.flows.dask.cluster",
            "sourcemark.flows.server.runner",
            "support.served",
            "sourcemark.flows.server.preload",
        )
    with Server() as model:
        quick = {"PREFECT_SERVER_DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS": "1"}
        served = Served(desk, "--port", free_port(), env=model.env | quick)
        served.model = model
        try:
            yield served
        finally:
            served.stop()


@pytest.fixture
def served(_site, request):
    """Each test's night has an input folder of its own, `served.inbox`. `served.model` answers."""
    _site.inbox = _site.desk.folder / request.node.name[:60]
    _site.desk.settings(
        f"""
        [run]
        poll = 0.2
        workers = 1
        max_attempts = 2

        [nightly]
        paths = ["{_site.inbox.name}"]
        spec = "spec.toml"
        engine = "batch"
        cron = "30 2 29 2 *"
        timezone = "America/New_York"
        """
    )
    _site.model.respond = None
    _site.model.release()
    if not _site.running:
        _site.start()
    return _site


@pytest.fixture
def attached(served, desk, monkeypatch):
    """Starts a command with PREFECT_API_URL set."""

    def start(*words, **env):
        with monkeypatch.context() as patch:
            home = {"PREFECT_HOME": str(desk.folder / "prefect")}
            for name, value in (served.client_env | home | env).items():
                patch.setenv(name, value)
            return forking.Forked(*words, workers=False)

    return start
