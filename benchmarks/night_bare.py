"""The batch stage's CPU time, beside a bare SDK script that sends and reads the same requests.

Run `python benchmarks/night_bare.py [--documents N]`. The stage is all that Sourcemark does to
send and collect: reading the queue, recording each attempt, the calls, pricing, and storing and
sealing each reply. The script keeps nothing. Neither side's imports are counted.
"""

import argparse
import contextlib
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import anthropic
import genai_prices  # noqa: F401 - the stage imports it on first use
import night
import night_files
import orjson

import sourcemark
from sourcemark.batches.dispatcher import Dispatcher
from sourcemark.domain.messages.wire import wire
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.requests import queue

BATCH = 2000


def stage_seconds() -> float:
    spent = 0.0

    def timed(step: Callable[[Dispatcher], bool]) -> Callable[[Dispatcher], bool]:
        def run(dispatcher: Dispatcher) -> bool:
            nonlocal spent
            started = time.process_time()
            changed = step(dispatcher)
            spent += time.process_time() - started
            return changed

        return run

    Dispatcher.collect, Dispatcher.send = timed(Dispatcher.collect), timed(Dispatcher.send)
    assert sourcemark.run("inbox", "spec.toml", engine="batch", poll=1).status == "complete"
    return spent


def stored_batches(count: int) -> Iterator[list[Any]]:
    with Ledger(Path(".sourcemark")) as ledger, ledger.reading() as db:
        shared = queue.get_envelope(db, 1)
        for first in range(1, count + 1, BATCH):
            texts = queue.texts(db, range(first, first + BATCH))
            yield [
                {"custom_id": f"bare-{number}", "params": orjson.loads(wire(shared, text))}
                for number, text in texts.items()
            ]


def bare_seconds(count: int) -> float:
    batches, ids, spent = anthropic.Anthropic(open_telemetry=False).messages.batches, [], 0.0
    for requests in stored_batches(count):
        started = time.process_time()
        ids.append(batches.create(requests=requests).id)
        spent += time.process_time() - started
    started, answered = time.process_time(), 0
    for batch_id in ids:
        while batches.retrieve(batch_id).processing_status != "ended":
            time.sleep(1)
        answered += sum(each.result.type == "succeeded" for each in batches.results(batch_id))
    assert answered == count
    return spent + time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=20_000)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), night.stand_in() as env:
        os.environ.update(env)
        night_files.write(Path(folder), count)
        ours, bare = stage_seconds(), bare_seconds(count)
    print(f"{count:,} requests: the batch stage {ours:.1f} CPU s, the bare script {bare:.1f} CPU s")
    print(f"ratio {ours / bare:.2f} (target 2)")


if __name__ == "__main__":
    main()
