"""What Prefect adds to a night: the same first night with and without PREFECT_API_URL.

Run `python benchmarks/prefect_overhead.py [--documents N] [--rounds N]`. The server is the one that
`sourcemark serve` starts. It is running before the clock starts, as it is in production, and is
stopped for the runs without Prefect. The CPU time that it spends during a run is counted.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import night
import night_files
import psutil

# Every document of the benchmark holds some of these clauses.
_DOCUMENT_TEXT = b"The client confirms"


@contextmanager
def served(workspace: Path) -> Iterator[tuple[dict[str, str], psutil.Process]]:
    """Gives the variables that reach the server, and its process."""
    words = ["serve", "--port", "0", "--json", "--workspace", str(workspace)]
    with psutil.Popen(
        [sys.executable, "-m", "sourcemark", *words], stdout=subprocess.PIPE
    ) as serve:
        try:
            lines = []
            for line in serve.stdout:
                lines.append(line)
                if line == b"}\n":
                    break
            [server] = (
                one
                for one in serve.children()
                if "sourcemark.flows.server.process" in one.cmdline()
            )
            said = json.loads(b"".join(lines))
            yield (
                {"PREFECT_API_URL": said["api"], "PREFECT_API_AUTH_STRING": said["password"]},
                server,
            )
        finally:
            serve.terminate()


def first_night(folder: Path, env: dict[str, str]) -> night.Measured:
    shutil.rmtree(folder / ".sourcemark", ignore_errors=True)
    with night.stand_in() as model:
        return night.measure(folder, *night.RUN, env=model | env)


def in_prefect(folder: Path, home: Path) -> night.Measured:
    with served(home) as (access, server):
        before = sum(server.cpu_times()[:2])
        run = first_night(folder, access | {"PREFECT_HOME": str(home / "own")})
        return replace(run, cpu_seconds=run.cpu_seconds + sum(server.cpu_times()[:2]) - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    parser.add_argument("--rounds", type=int, default=1, help="the best of each kind is taken")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "night"), Path(scratch, "served")
        night_files.write(folder, arguments.documents)
        time.sleep(2)  # a file changed more recently than this is treated as still being written
        pairs = [
            (first_night(folder, {}), in_prefect(folder, home)) for _ in range(arguments.rounds)
        ]
        stored = b"".join(file.read_bytes() for file in home.glob("prefect/prefect.db*"))
    plain, flow = (min(kind, key=lambda run: run.seconds) for kind in zip(*pairs, strict=True))
    assert flow.output["findings"] == plain.output["findings"]
    assert stored and _DOCUMENT_TEXT not in stored
    print(f"without Prefect  {plain}\n   with Prefect  {flow}")
    print(f"Prefect adds {flow.seconds / plain.seconds - 1:.1%} to the time (target 10%)")
    print(f"and {flow.cpu_seconds / plain.cpu_seconds - 1:.1%} to the CPU, its server's included")
    print(f"its database is {len(stored) / 1e6:.1f} MB, and holds no document text")


if __name__ == "__main__":
    main()
