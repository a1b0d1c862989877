"""A night through the test server: its time and memory beside a tenth of it, then unchanged.

Run `python benchmarks/night.py [--documents N] [--keep DIR]`. The command line runs in a process of
its own. Memory is the peak of the summed resident sets of it and its workers. The test server
shares the machine: its CPU time is not counted, but it slows the wall clock.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import night_files
import psutil

RUN = ("run", "inbox", "--spec", "spec.toml", "--engine", "batch", "--poll", "1")


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    mebibytes: float
    output: Any

    def __str__(self) -> str:
        return f"{self.seconds:7.1f} s {self.cpu_seconds:7.1f} CPU s {self.mebibytes:5.0f} MiB"


@contextmanager
def stand_in() -> Iterator[dict[str, str]]:
    """The test server in a process of its own. Gives the variables that point the SDK at it."""
    command = [sys.executable, "-m", "sourcemark.testing"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            lines = [server.stdout.readline().split()[1].partition("=") for _ in range(2)]
            yield {name: value for name, _, value in lines}
        finally:
            server.terminate()


def measure(folder: Path, *words: str, env: Mapping[str, str] | None = None) -> Measured:
    """Run a `sourcemark` command in the folder. It must exit 0."""
    command = [sys.executable, "-m", "sourcemark", *words, "--json"]
    before, started, peak = _cpu_of_children(), time.monotonic(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, cwd=folder, env=os.environ | dict(env or {}), stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.25)
        seconds = time.monotonic() - started
        if process.returncode:
            sys.exit(f"sourcemark {' '.join(words)} exited {process.returncode}")
        output.seek(0)
        return Measured(seconds, _cpu_of_children() - before, peak / 2**20, json.load(output))


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def nights(folder: Path, count: int) -> tuple[Measured, Measured]:
    """A first night over that many new files, and the unchanged one after it."""
    night_files.write(folder, count)
    time.sleep(2)  # a file changed more recently than this is hashed again by the next run
    with stand_in() as env:
        first, second = measure(folder, *RUN, env=env), measure(folder, *RUN, env=env)
    assert first.output["documents"]["succeeded"] == first.output["requests"]["sent"] == count
    assert second.output["findings"] == first.output["findings"]
    assert second.output["requests"]["sent"] == 0
    print(f"{count:7,} documents  {first}\n          unchanged  {second}", flush=True)
    return first, second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument("--keep", type=Path, help="leave the files and the workspace here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        tenth, _ = nights(Path(scratch, "tenth"), arguments.documents // 10)
        first, second = nights(arguments.keep or Path(scratch, "whole"), arguments.documents)
    print(f"ten times the files take {first.seconds / tenth.seconds:.1f} times as long (target 11)")
    print(f"the unchanged night takes {second.seconds / first.seconds:.1%} of that (target 10%)")


if __name__ == "__main__":
    main()
