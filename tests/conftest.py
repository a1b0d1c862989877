"""Keeps tests off the network and away from the developer's settings, and gives them real parts."""

import gc
import os
import shutil
import tempfile
from pathlib import Path

import certifi
import pytest

from sourcemark.ledger.database import Ledger
from support import postgres, shortcuts
from support.desk import Desk
from support.needs import memory
from support.warm import WarmWorkers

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
    PYTHONPATH=str(Path(__file__).parent),
)

# With so many libraries loaded, the default threshold spends a seventh of the time collecting.
gc.set_threshold(50_000)

shortcuts.install()


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Without --basetemp, workspaces go in memory if there is room: no commit waits for a disk."""
    config.option.loadscopereorder = False  # or xdist would start with the most numerous tests
    if not config.option.basetemp and memory():
        config.option.basetemp = folder = tempfile.mkdtemp(prefix="pytest-", dir=memory())
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker, so its fixtures are built once. Slow folders start first.

    Tests that share something dear to start, such as a browser, name a group and stay together.
    """
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
    rank = {"flows": -3, "pipeline": -2, "batches": -2, "web": -1, "rules": 1, "domain": 2}
    items.sort(key=lambda item: rank.get(item.path.parent.name, 0))


def pytest_collection_finish():
    gc.freeze()  # what is loaded by now stays, so no collection need look at it again


def pytest_sessionfinish():
    gc.freeze()  # or pytest would go through every cache once more


@pytest.fixture(scope="session", autouse=True)
def _one_certificate_authority(tmp_path_factory):
    """No test speaks TLS, yet each new HTTP client would parse every authority's certificate."""
    file = tmp_path_factory.mktemp("trust") / "one.pem"
    file.write_text("".join(certifi.contents().partition("-----END CERTIFICATE-----\n")[:2]))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SSL_CERT_FILE", str(file))
        yield


@pytest.fixture(scope="session", autouse=True)
def _warm_workers():
    """Runs in this process share their workers. A command in its own process starts its own."""
    with WarmWorkers() as workers, pytest.MonkeyPatch.context() as patch:
        for name in ("read", "run", "evidence.audit", "evidence.verify"):
            patch.setattr(f"sourcemark.pipeline.operations.{name}.Workers", workers.lend)
        yield


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path)


@pytest.fixture
def server(monkeypatch):
    """The test server, with the SDK's variables pointing at it."""
    from sourcemark.testing import Server

    with Server() as started:
        for name, value in started.env.items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture(scope="session")
def new_postgres_database():
    with postgres.server() as new_database:
        yield new_database


@pytest.fixture(scope="session")
def _postgres_with_tables(new_postgres_database, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOURCEMARK_DATABASE_URL", url := new_postgres_database())
        with Ledger(tmp_path_factory.mktemp("tables")):
            return url


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch):
    """Runs a test once on each database. PostgreSQL's has its tables already."""
    if request.param == "postgresql":
        tables = request.getfixturevalue("_postgres_with_tables")
        url = request.getfixturevalue("new_postgres_database")(tables)
        monkeypatch.setenv("SOURCEMARK_DATABASE_URL", url)
    with shortcuts.shared_connections():
        yield request.param
