"""How long the review pages take on a large workspace, beside a static file from the same server.

Run `python benchmarks/pages.py [--documents N]`, or give `--folder DIR` as kept by `night.py`: its
workspace then gains some decisions. Set SOURCEMARK_DATABASE_URL to measure on PostgreSQL. Each page
is asked for five times. The CPU time is the server's, and so leaves out PostgreSQL's.
"""

import argparse
import html
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import httpx
import night
import psutil

TARGET_MS = 300
TIMES = 5


class Pages:
    def __init__(self, server: psutil.Popen, address: str) -> None:
        self.server, self.slowest = server, 0.0
        self.http = httpx.Client(base_url=address.partition("?")[0], timeout=600, trust_env=False)
        self.http.headers["X-Sourcemark-Token"] = address.partition("token=")[2]

    def links(self, page: str, start: str) -> list[str]:
        found = re.findall(rf'href="({re.escape(start)}[^"]*)"', self.http.get(page).text)
        return [html.unescape(each) for each in found]

    def measure(self, name: str, ask: str | Callable[[], httpx.Response]) -> None:
        send = partial(self.http.get, ask, follow_redirects=True) if isinstance(ask, str) else ask
        before, times = self._cpu(), []
        for _ in range(TIMES):
            started = time.perf_counter()
            status = send().status_code
            times.append(1000 * (time.perf_counter() - started))
            assert status in (200, 303), f"{name}: status {status}"
        cpu = 1000 * (self._cpu() - before) / TIMES
        self.slowest = max(self.slowest, *times)
        print(f"{name:38} {statistics.median(times):7.0f} {max(times):7.0f} {cpu:7.0f}", flush=True)

    def prepare(self, name: str, address: str) -> None:
        """What is not kept ready says so at once, and is worked out meanwhile."""
        before, started = self._cpu(), time.perf_counter()
        self.http.get(address)
        self.measure("the queue meanwhile", "/queue")
        while "data-refresh" in self.http.get(address).text:
            time.sleep(0.5)
        seconds, cpu = time.perf_counter() - started, self._cpu() - before
        print(f"({name} is prepared in {seconds:.1f} s, {cpu:.1f} CPU s)")
        self.measure(name, address)

    def _cpu(self) -> float:
        return sum(self.server.cpu_times()[:2])


@contextmanager
def serving(folder: Path) -> Iterator[Pages]:
    command = [sys.executable, "-m", "sourcemark", "review", "--port", "0", "--json"]
    started = time.perf_counter()
    with psutil.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            printed = json.loads("".join(server.stdout.readline() for _ in range(4)))
            seconds, cpu = time.perf_counter() - started, sum(server.cpu_times()[:2])
            print(f"ready in {seconds:.1f} s, {cpu:.1f} CPU s")
            yield Pages(server, printed["url"])
            print(f"the server holds {server.memory_info().rss / 2**20:.0f} MiB")
        finally:
            server.terminate()


def deciding(pages: Pages) -> Callable[[], httpx.Response]:
    """Accepts another undecided finding at each call."""
    addresses = pages.links("/findings?decided=no&field=total", "/findings/")
    secret = re.findall(r'name="csrf" value="(\w+)"', pages.http.get(addresses[0]).text)[0]
    form, turns = dict(csrf=secret, choice="accept", by="Benchmark", reason="Timed"), count()
    return lambda: pages.http.post(addresses[next(turns)], data=form)


def tour(pages: Pages) -> None:
    latest, earlier = list(dict.fromkeys(pages.links("/runs", "/runs/")[1:]))[:2]
    finding = pages.links("/findings?page=999999", "/findings/")[-1]
    case = pages.links("/cases?page=999999", "/case?")[-1]
    print(f"{'milliseconds':38} {'median':>7} {'slowest':>7} {'CPU':>7}")
    for name, address in {
        "a static file": "/static/base.css",
        "runs": "/runs",
        "a run": latest,
        "findings": "/findings",
        "findings, last page": "/findings?page=999999",
        "findings, by field and status": "/findings?field=total&status=found&decided=no",
        "findings, by a status that none has": "/findings?status=ambiguous",
        "search, one match": "/findings?q=ST-000123",
        "search, no match": "/findings?q=nowhere",
        "search, three common words": "/findings?q=client+total+eur&page=99",
        "a finding": finding,
        "queue": "/queue",
        "queue, search": "/queue?q=revenue",
        "queue, next item": "/queue/open?at=1",
        "cases": "/cases",
        "a case": case,
        "its timeline": case.replace("/case?", "/case/timeline?"),
        "a claim's chain": pages.links(case, "/chain")[0],
        "calculator": "/calculator",
    }.items():
        pages.measure(name, address)
    pages.measure("recording a decision", deciding(pages))
    pages.measure("queue, after decisions", "/queue")
    pages.measure("decisions", "/decisions")
    pages.prepare("two runs compared", "/compare")
    pages.prepare("an earlier run's findings", f"/findings?run={earlier.rpartition('/')[2]}")
    print(f"the slowest took {pages.slowest:.0f} ms (target {TARGET_MS})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument("--folder", type=Path, help="a folder that night.py kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.folder:
            night.nights(Path(scratch), arguments.documents)
        with serving(arguments.folder or Path(scratch)) as pages:
            tour(pages)


if __name__ == "__main__":
    main()
