"""`sourcemark serve` in a process of its own, with Prefect's HTTP API as a user would call it."""

import json
import multiprocessing.forkserver
import os
import socket
import sqlite3
import subprocess
import time
from contextlib import chdir, closing, suppress
from pathlib import Path
from unittest.mock import patch

import httpx
import psutil

from sourcemark.cli import main
from sourcemark.flows.server import serve
from support import forking
from support.desk import COMMAND, bill

ENDED = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
# No test uses a block or an automation, or waits for one of these services, which poll.
_LEAN = {"PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"} | {
    f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false"
    for name in ("TRIGGERS", "SCHEDULER", "LATE_RUNS", "PAUSE_EXPIRATIONS", "CANCELLATION_CLEANUP")
}
MARKER = "Zanzibar-Quokka"


def until(condition, seconds=120, pause=0.1):
    """Wait for something to be true, and give it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(pause)
    return result


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def announced(output, read_log):
    """What `serve --json` prints once it is ready."""
    lines = []
    while lines[-1:] != ["}\n"]:
        lines.append(output.readline())
        assert lines[-1], read_log()
    return json.loads("".join(lines))


class _FlowRunProcess(forking.PROCESSES.Process):
    def start(self):
        self.env = dict(os.environ)
        super().start()

    def run(self):
        forking.take_over(self.env, workers=False)
        super().run()


def serve_forked(address, *words):
    """`serve`, whose flow runs are forked from the tests' process at `address`, and not its own."""
    forks = multiprocessing.forkserver._forkserver
    forks._forkserver_address, forks.ensure_running = address, lambda: None
    multiprocessing.get_context("spawn").Process = _FlowRunProcess
    os.dup2(os.open("serve.log", os.O_WRONLY | os.O_APPEND), 2)
    serve._fork_flow_runs = lambda: None
    _poll_only_for_work()
    main(words)


def _poll_only_for_work():
    """The runner asks every second, and an empty answer would be most of an idle server's CPU."""
    from prefect.client.orchestration import PrefectClient

    ask = PrefectClient.get_scheduled_flow_runs_for_deployments
    due = "state_type = 'SCHEDULED' AND next_scheduled_start_time < datetime('now', '+1 minute')"

    async def ask_if_due(*arguments, **options):
        waiting = _sql(Path(".sourcemark"), f"SELECT 1 FROM flow_run WHERE {due}")
        return await ask(*arguments, **options) if waiting else []

    PrefectClient.get_scheduled_flow_runs_for_deployments = ask_if_due


def _sql(workspace, statement, *values):
    with closing(sqlite3.connect(workspace / "prefect/prefect.db", timeout=60)) as db, db:
        return db.execute(statement, values).fetchall()


class Served:
    def __init__(self, desk, *words, env=()):
        self.desk, self._words = desk, ("serve", "--json", *map(str, words))
        self.env = os.environ | dict(env) | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"} | _LEAN
        self.process = None

    def start(self):
        """The first start is as a user's. A later one is forked, and so are its flow runs."""
        with chdir(self.desk.folder), patch.dict(os.environ, self.env, clear=True):
            if self.process:
                words = (multiprocessing.forkserver._forkserver._forkserver_address, *self._words)
                script = f"from support.served import serve_forked; serve_forked{words}"
                self.process = forking.Forked("-c", script)
            else:
                with (self.desk.folder / "serve.log").open("a") as log:
                    streams = {"stdout": subprocess.PIPE, "stderr": log, "text": True}
                    self.process = subprocess.Popen([*COMMAND, *self._words], **streams)
        self.said = announced(self.process.stdout, (self.desk.folder / "serve.log").read_text)
        self.password = self.said["password"] or self.env["PREFECT_API_AUTH_STRING"]
        auth = tuple(self.password.split(":", 1))
        self.api = httpx.Client(base_url=self.said["api"], auth=auth, timeout=60, trust_env=False)

    @property
    def client_env(self):
        """What a command of another workspace needs to use this server."""
        return {"PREFECT_API_URL": self.said["api"], "PREFECT_API_AUTH_STRING": self.password}

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def family(self, *runs):
        """Every process that `serve` has started, with those of these flow runs."""
        labels = (self.flow_run(run)["labels"]["sourcemark.process.1"] for run in runs)
        own = [psutil.Process(int(label.split()[1])) for label in labels]
        return own + psutil.Process(self.process.pid).children(recursive=True)

    def sql(self, statement, *values):
        """Straight to Prefect's database, since polling its API would keep the server busy."""
        return _sql(self.desk.workspace, statement, *values)

    def stop(self):
        if self.running:
            self.process.terminate()
        return self.process and self.process.wait(90)

    def post(self, route, **body):
        return self._call("POST", route, body)

    def _call(self, method, route, body=None):
        # The server says 503 when its SQLite database is busy, and Prefect's own client retries.
        while (reply := self.api.request(method, route, json=body)).status_code == 503:
            time.sleep(0.3)
        return reply.raise_for_status().json()

    def trigger(self, deployment, *, at=None, **parameters):
        route = f"/deployments/{self.said['deployments'][deployment]}/create_flow_run"
        state = {"type": "SCHEDULED", "state_details": {"scheduled_time": at}}
        return self.post(route, parameters=parameters, state=state)["id"]

    def press(self, run, button):
        """What the UI sends for Cancel and Retry."""
        cancel, retry = {"type": "CANCELLING"}, {"type": "SCHEDULED", "name": "AwaitingRetry"}
        state = {"Cancel": cancel, "Retry": retry}[button]
        self.post(f"/flow_runs/{run}/set_state", state=state, force=True)

    def history(self, run):
        states = self._call("GET", f"/flow_run_states/?flow_run_id={run}")
        return [each["name"] for each in states]

    def named(self, name):
        return self.post("/flow_runs/filter", flow_runs={"name": {"any_": [name]}})

    def flow_run(self, run):
        return self._call("GET", f"/flow_runs/{run}")

    def ending(self, run):
        """The flow run's last state, once it has one."""
        until(lambda: self.sql("SELECT state_type FROM flow_run WHERE id = ?", run)[0][0] in ENDED)
        return self.flow_run(run)["state"]

    def latest(self):
        """The flow run that started last."""
        started = {"start_time": {"is_null_": False}}
        return self.post("/flow_runs/filter", flow_runs=started, sort="START_TIME_DESC")[0]

    def tasks(self, run):
        """The state of each, by its name, in order."""
        query = "SELECT name, state_name FROM task_run WHERE flow_run_id = ?"
        return dict(self.sql(f"{query} ORDER BY expected_start_time", run))

    def artifacts(self, run):
        found = self.post("/artifacts/filter", artifacts={"flow_run_id": {"any_": [run]}})
        return {
            each["key"]: json.loads(each["data"]) if each["type"] == "table" else each["data"]
            for each in found
        }

    def event(self, name, run):
        """The event of that name about the flow run, once it is stored."""
        wanted = {"event": {"name": [name]}, "related": {"id": [f"prefect.flow-run.{run}"]}}
        return until(lambda: self.post("/events/filter", filter=wanted)["events"], pause=0.5)[0]

    def stores(self, text):
        """Whether the text is anywhere in Prefect's folder: its database, its journal or a file."""
        home = self.desk.workspace / "prefect"
        files = (file for file in home.rglob("*") if home / "ui" not in file.parents)
        return any(text.encode() in file.read_bytes() for file in files if file.is_file())


def fill(served, *numbers):
    for number in numbers:
        text = f"{bill(number)}Note: {MARKER}\n"
        served.desk.write(served.inbox / f"acme/bill-{number}.txt", text)


def sendings(served, number):
    return [call for call in served.model.calls if f"INV-{number:04}" in call.text]


def exported(served, name="latest.jsonl"):
    lines = (served.desk.workspace / "exports" / name).read_text().splitlines()
    findings = map(json.loads, lines)
    return {
        each["document"]: each["value"] for each in findings if each["field"] == "invoice_number"
    }
