"""Reading and proving on a Dask cluster, with a Prefect task for each chunk of items."""

import errno
import pickle
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import copy_context
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Future, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect_dask.client import PrefectDaskClient

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import is_url
from sourcemark.flows.dask.chunks import Chunk, WorkerRequirements, release, work_on
from sourcemark.ingest.workers import Lost
from sourcemark.ledger.stamps import software
from sourcemark.pipeline.context import Item, Observer, Result, RunContext

# A task costs a quarter of a CPU second, so chunks grow until each takes about this long.
_CHUNK_SECONDS = 15
_FIRST_ITEMS = 4
# The coordinator holds two chunks for each thread, and a parcel to prove may be 500 kB.
_MOST_ITEMS = 200
_AHEAD = 2
_CONNECT_SECONDS = 10
_LOOK_SECONDS = 5

_chunk_task = task(name="Chunk", cache_policy=NO_CACHE, persist_result=False)(work_on)


@contextmanager
def open_client(address: str) -> Iterator[Any]:
    untyped: Any = PrefectDaskClient
    try:
        client = untyped(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise ConfigError(
            f"no Dask scheduler answers at {address}; start it, or take dask_scheduler out of "
            "the settings to run on this machine"
        ) from None
    with client:
        try:
            # Before any task makes them import Prefect.
            client.run_on_scheduler(release)
            client.run(release)
        except ImportError:
            raise ConfigError("Dask's scheduler and workers need sourcemark installed") from None
        yield client


@contextmanager
def connect(address: str, context: RunContext, paths: Sequence[str]) -> Iterator["Cluster"]:
    on_disk = [path for path in paths if not is_url(path)]
    # What is at a URL is downloaded to the workspace, so that no worker needs a secret.
    shares = context.settings.storage.keep_originals or len(on_disk) < len(paths)
    needs = WorkerRequirements(
        software(), tuple(on_disk), _witness(context.ledger.workspace) if shares else None
    )
    with open_client(address) as client:
        yield Cluster(client, needs, context.observer)


def _witness(workspace: Path) -> tuple[Path, str]:
    file = workspace / "locks" / "witness"
    if not file.exists():
        file.touch(mode=0o600)
        file.write_text(secrets.token_hex())
    return file, file.read_text()


class Cluster:
    """A `Mapper`. Dask may run a chunk twice, which is harmless: the work is pure."""

    def __init__(self, client: Any, needs: WorkerRequirements, observer: Observer) -> None:
        self._client, self._needs, self._observer = client, needs, observer
        # Chunks are submitted as the flow run's tasks: a stage's own could not be pickled.
        self._flow_context = copy_context()

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Lost]]:
        try:
            yield from self._map(function, items)
        except (CancelledError, CommClosedError, ClosedClientError) as error:
            raise ConnectionError(errno.ECONNRESET, "the Dask scheduler was lost") from error

    def _map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Lost]]:
        remaining, size = iter(items), _FIRST_ITEMS
        flying: dict[Future[Any], list[Item]] = {}
        ended: SimpleQueue[Future[Any]] = SimpleQueue()
        while True:
            room = _AHEAD * max(self._threads(), 1)
            while len(flying) < room and (chunk := list(islice(remaining, size))):
                future = self._submit(Chunk(self._needs, function, chunk))
                flying[future] = chunk
                future.add_done_callback(ended.put)
            if not flying:
                return
            future = self._next(ended)
            chunk = flying.pop(future)
            try:
                results, seconds = pickle.loads(future.result())
            except KilledWorker:
                results, seconds = [Lost("Dask's workers kept dying")] * len(chunk), _CHUNK_SECONDS
            future.release()  # or Dask would do it again if the worker that holds it died
            if isinstance(results, Exception):
                raise results
            fitting = int(len(chunk) * _CHUNK_SECONDS / max(seconds, 0.001))
            size = max(1, min(fitting, 2 * size, _MOST_ITEMS))
            yield from zip(chunk, results, strict=True)

    def _submit(self, chunk: Chunk) -> Any:
        return self._flow_context.run(self._client.submit, _chunk_task, pickle.dumps(chunk))

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _next(self, ended: "SimpleQueue[Future[Any]]") -> Any:
        told = False
        while True:
            try:
                return ended.get(timeout=_LOOK_SECONDS)
            except Empty:
                if not (told or self._threads()):
                    self._observer.note("the Dask scheduler has no workers")
                    told = True
