"""`sourcemark serve` in a process of its own, with Prefect's HTTP API as a user would call it."""

import json
import os
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import psutil

from support.desk import COMMAND, bill

ENDED = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
# No test uses a block or an automation, or waits for one of these services, which poll.
_LEAN = {"PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false"} | {
    f"PREFECT_SERVER_SERVICES_{name}_ENABLED": "false"
    for name in ("TRIGGERS", "SCHEDULER", "LATE_RUNS", "PAUSE_EXPIRATIONS", "CANCELLATION_CLEANUP")
}
MARKER = "Zanzibar-Quokka"


def until(condition, seconds=120):
    """Wait for something to be true, and give it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.5)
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


class Served:
    def __init__(self, desk, *words, env=()):
        self.desk, self._words, self.env = desk, words, os.environ | dict(env)
        self.process = None

    def start(self):
        with (self.desk.folder / "serve.log").open("a") as log:
            self.process = psutil.Popen(
                [*COMMAND, "serve", "--json", *map(str, self._words)],
                cwd=self.desk.folder,
                env=self.env | {"PREFECT_RUNNER_POLL_FREQUENCY": "1"} | _LEAN,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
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
        return until(lambda: (state := self.flow_run(run)["state"])["type"] in ENDED and state)

    def latest(self):
        """The flow run that started last."""
        started = {"start_time": {"is_null_": False}}
        return self.post("/flow_runs/filter", flow_runs=started, sort="START_TIME_DESC")[0]

    def tasks(self, run):
        wanted = {"flow_runs": {"id": {"any_": [run]}}, "sort": "EXPECTED_START_TIME_ASC"}
        return self.post("/task_runs/filter", **wanted)

    def artifacts(self, run):
        found = self.post("/artifacts/filter", artifacts={"flow_run_id": {"any_": [run]}})
        return {
            each["key"]: json.loads(each["data"]) if each["type"] == "table" else each["data"]
            for each in found
        }

    def event(self, name, run):
        """The event of that name about the flow run, once it is stored."""
        wanted = {"event": {"name": [name]}, "related": {"id": [f"prefect.flow-run.{run}"]}}
        return until(lambda: self.post("/events/filter", filter=wanted)["events"])[0]

    def stores(self, text):
        """Whether the text is anywhere in Prefect's folder: its database, its journal or a file."""
        files = (self.desk.workspace / "prefect").rglob("*")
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
