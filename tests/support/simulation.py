"""A seeded night of faults, rival processes and SIGKILLs, checked against the server's own books.

Each try is a real, forked process. It proves in that process, without workers, which is what makes
hundreds of schedules affordable.
"""

import json
import os
import random
import signal
from collections import Counter
from contextlib import suppress

from sqlalchemy import Engine, event

import sourcemark
from sourcemark import testing as t
from sourcemark.ledger.database import Ledger
from sourcemark.pipeline.context import Observer, RunContext
from sourcemark.pipeline.operations import run
from sourcemark.pipeline.stages.loop import drive
from support.forking import PROCESSES
from support.warm import NoWorkers

_MOST_TRIES = 30
_CONCURRENCY = 2
_MADE_UP = {"page": 1, "quote": ["Total: EUR 999.00"], "value": "EUR 999.00"}
_CALL_FAULTS = [t.Disconnect(), t.Error("api_error"), t.Error("rate_limit_error")]
_FAULTS = {
    "create": [
        *_CALL_FAULTS,
        t.Accepted(t.Disconnect()),
        t.Accepted(t.Error("overloaded_error")),
        [t.Accepted(t.Disconnect()), t.Unlisted(2)],
        t.Error("billing_error"),
    ],
    "list": _CALL_FAULTS,
    "retrieve": [*_CALL_FAULTS, t.Error("authentication_error")],
    "results": [
        *_CALL_FAULTS,
        t.CutResults(),
        t.CutResults(0, mid_line=True),
        *map(t.BadLine, ["duplicate", "unknown", "malformed", "garbled"]),
    ],
    "messages": _CALL_FAULTS,
    "delete": _CALL_FAULTS,
}


def _try(folder, env, engine, commits_to_live):
    os.chdir(folder)
    os.environ.pop("SOURCEMARK_DATABASE_URL", None)
    os.environ.update(env)
    lives = iter(range(commits_to_live or 10**9))

    # A kill just before one commit is, to the ledger, a kill at any time since the last.
    @event.listens_for(Engine, "commit")
    def perhaps_die(_):
        if next(lives, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)

    quiet = Observer()
    asked = run.check_request(
        "inbox", spec="spec.toml", workspace=None, observer=quiet, engine=engine, poll=0.01
    )
    with Ledger(asked.workspace) as ledger:
        context = RunContext(ledger, asked.settings, NoWorkers(), quiet)
        run_id = run.start_run(context, asked)
        drive(context, run_id, asked.options)
        summary = run.finish_run(context, run_id, folder / f"{os.getpid()}.jsonl")
    (folder / f"{os.getpid()}.json").write_text(json.dumps(summary))


class Night:
    def __init__(self, desk, server, seed):
        self.desk, self.server, self.seed = desk, server, seed
        self.draw = draw = random.Random(seed)
        self.count = draw.randint(3, 12)
        self.engine = draw.choice(["batch", "batch", "batch", "direct"])
        self.kills = 0
        self._running, self._doomed = [], None
        desk.bills(self.count)
        desk.settings(
            f"[batches]\nmax_requests = {draw.choice([2, 3, 100])}\nconcurrency = {_CONCURRENCY}\n"
            f"warm_from = {draw.choice([3, 100])}\nqueue_limit = {draw.choice([4, 100])}\n"
            f"delete_collected = {draw.choice(['true', 'false'])}"
        )
        for route, faults in _FAULTS.items():
            for _ in range(draw.choice([0, 0, 1, 2])):
                server.fail(route, draw.choice(faults), skip=draw.randrange(3))
        server.batch_seconds = draw.choice([0, 0.2])
        server.respond = self._respond
        server.before = lambda exchange: self._at("before", exchange)
        server.after = lambda exchange: self._at("after", exchange)

    def _respond(self, call):
        draw = random.Random(f"{self.seed} {call.seen} {call.params}")
        answer = t.default_reply(call).answer
        spoiled = [t.Error("api_error"), t.Expired(), t.Canceled()] if call.seen < 4 else []
        if "earlier reply" not in call.text and call.params["max_tokens"] == 5120:
            spoiled += [t.Reply(answer, "max_tokens"), t.default_reply(call, total=[_MADE_UP])]
        return draw.choice(spoiled) if spoiled and draw.random() < 0.3 else None

    def _at(self, moment, exchange):
        if (moment, exchange.route) == ("after", "create") and self.draw.random() < 0.3:
            self.server.add_batch(self.draw.randint(1, 3))
        if (moment, exchange.route) == self._doomed and self.draw.random() < 0.6:
            self._doomed = None
            with suppress(ProcessLookupError):
                os.kill(self._running[0].pid, signal.SIGKILL)

    def _once(self, *, calm):
        """Run the command, in two processes at times. Gives what each survivor reported."""
        draw, commits = self.draw, None
        self._doomed = None
        if not calm and draw.random() < 0.5:
            commits = draw.randint(1, 25)
        elif not calm:
            routes = ["create", "create", "results"] if self.engine == "batch" else ["messages"]
            self._doomed = draw.choice(["before", "after"]), draw.choice(routes)
        env = {k: v for k, v in os.environ.items() if k.startswith(("ANTHROPIC", "SOURCEMARK"))}
        self._running = [
            PROCESSES.Process(target=_try, args=(self.desk.folder, env, self.engine, lives))
            for lives in [commits, None][: draw.choice([1, 1, 2])]
        ]
        for process in self._running:
            process.start()
        reports = []
        for process in self._running:
            process.join()
            assert process.exitcode in (0, -signal.SIGKILL)
            self.kills += bool(process.exitcode)
            if not process.exitcode:
                reports.append(self._checked(self.desk.folder / f"{process.pid}.json"))
        return reports

    def _checked(self, path):
        """The status that a process reported, once it is known that its summary was true."""
        summary = json.loads(path.read_text())
        if summary["status"] == "paused":
            assert not path.with_suffix(".jsonl").exists()
            return "paused"
        findings = [
            json.loads(line) for line in path.with_suffix(".jsonl").read_text().splitlines()
        ]
        documents = summary["documents"]
        assert documents["total"] == len({each["document"] for each in findings}) == self.count
        assert summary["findings"] == Counter(each["status"] for each in findings)
        for each in (each for each in findings if each["status"] == "found"):
            n = int(each["document"][-8:-4])
            assert each["value"] in (f"INV-{n:04}", {"amount": f"{100 + n}.50", "currency": "EUR"})
        lacking = {each["document"] for each in findings if each["status"] != "found"}
        assert documents["succeeded"] == self.count - len(lacking)
        assert {each["source"] for each in summary["missing"]} == lacking
        assert summary["status"] == ("partial" if lacking else "complete")
        return summary["status"]

    def play(self):
        rough = self.draw.randint(1, 4)
        if not any("complete" in self._once(calm=n >= rough) for n in range(_MOST_TRIES)):
            raise AssertionError(f"never complete: {sourcemark.status()}")
        paid = Counter(str(call.params) for call in self.server.calls if call.billed)
        paid_again = sum(paid.values()) - len(paid)
        # Only `direct` can lose replies: those of the calls in flight at a kill.
        assert paid_again <= (self.kills * _CONCURRENCY if self.engine == "direct" else 0)
