"""Processes that do risky work, so that a hang or a crash costs one item and no more.

`multiprocessing` will not do: it runs an unguarded script again, and refuses a daemonic parent.
Each worker here is a plain subprocess, in a process group of its own, served by one thread of
the caller's. It holds one item at a time, so the item to blame is always known.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, Self, TypeVar

from sourcemark.ingest.limits import MAX_MEMORY_BYTES, MAX_SECONDS, MIB

Item = TypeVar("Item")
Result = TypeVar("Result")

# What `start_new_session` does, for Windows.
OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)

_AHEAD = 4  # items drawn for each worker before their results are taken
_TICK = 0.1  # seconds between looks at each worker's clock and memory
_PROGRESS = b""
_YOUNG_OBJECTS = 50_000  # at Python's 700, collections keep going through the word lists

_to_parent: IO[bytes] | None = None
_sending = threading.Lock()


@dataclass(frozen=True, slots=True)
class Lost:
    """Stands for the result of an item that hung, crashed or ran out of memory."""

    reason: str


def heartbeat() -> None:
    """Start the item's time limit afresh. Outside a worker it does nothing."""
    if _to_parent is not None:
        with _sending:
            _send(_to_parent, _PROGRESS)


class _Job(NamedTuple):
    item: Any
    request: bytes
    replies: "SimpleQueue[tuple[Any, bytes | Lost | Exception]]"
    abandoned: threading.Event


class Workers:
    """Up to `count` processes, started as work arrives and ended with the `with` block.

    An item may take `seconds` from its start or its last `heartbeat()`, and its worker may hold
    `memory` bytes. That is resident memory: address space that is only reserved is free.
    """

    def __init__(
        self, count: int, *, seconds: float = MAX_SECONDS, memory: int = MAX_MEMORY_BYTES
    ) -> None:
        if count < 1:
            raise ValueError(f"there must be at least one worker, not {count}")
        self._count, self._seconds, self._memory = count, seconds, memory
        self._jobs: SimpleQueue[_Job | None] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._threads: list[threading.Thread] = []
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        for worker in self._workers:
            self._jobs.put(None)
            worker.kill("the workers were closed")
        for thread in self._threads:
            thread.join()

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Lost]]:
        """Each item with its result, as they finish. What `function` raises is raised here."""
        replies: SimpleQueue[tuple[Any, bytes | Lost | Exception]] = SimpleQueue()
        abandoned = threading.Event()
        remaining, waiting = iter(items), 0
        try:
            while True:
                if self._closed.is_set():
                    raise RuntimeError("these workers are closed")
                for item in islice(remaining, _AHEAD * self._count - waiting):
                    self._jobs.put(_Job(item, _pickled((function, item)), replies, abandoned))
                    waiting += 1
                    if len(self._workers) < min(waiting, self._count):
                        self._add_worker()
                if not waiting:
                    return
                item, reply = replies.get()
                waiting -= 1
                yield item, _outcome(reply)
        finally:
            abandoned.set()

    def _add_worker(self) -> None:
        if not self._workers:
            self._start_thread(self._watch)
        worker = _Worker(self._closed)
        self._workers.append(worker)
        self._start_thread(self._feed, worker)

    def _start_thread(self, target: Callable[..., None], *arguments: object) -> None:
        thread = threading.Thread(target=target, args=arguments, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _feed(self, worker: "_Worker") -> None:
        while (job := self._jobs.get()) is not None:
            if not job.abandoned.is_set():
                try:
                    job.replies.put((job.item, worker.ask(job.request)))
                except Exception as error:
                    job.replies.put((job.item, error))
        worker.end()

    def _watch(self) -> None:
        before = time.monotonic()
        while not self._closed.wait(_TICK):
            now = time.monotonic()
            # Time that this process spent suspended is not held against a worker.
            passed, before = min(now - before, 10 * _TICK), now
            for worker in self._workers:
                worker.check(passed, self._seconds, self._memory)


def _outcome(reply: bytes | Lost | Exception) -> Any:
    if isinstance(reply, Lost):
        return reply
    result, error = (None, reply) if isinstance(reply, Exception) else pickle.loads(reply)
    if error is not None:
        raise error
    return result


class _Worker:
    """The caller's side of one process, which is started again whenever it has ended."""

    def __init__(self, closed: threading.Event) -> None:
        self._closed = closed
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._lifeline: int | None = None
        self._silence: float | None = None  # since the last sign of progress; None when idle
        self._killed_for: str | None = None
        self._swollen = False

    def ask(self, request: bytes) -> bytes | Lost:
        process = self._process
        if process is None or self._swollen or self._killed_for or process.poll() is not None:
            self.end()
            process = self._start()
        assert process.stdin and process.stdout
        self._silence = 0.0
        try:
            _send(process.stdin, request)
            while (reply := _receive(process.stdout)) == _PROGRESS:
                self._silence = 0.0
        except (EOFError, OSError):
            reason = self._killed_for
            self.end()
            return Lost(reason or f"its worker process crashed ({_ending(process.returncode)})")
        finally:
            with self._lock:
                self._silence = None
        return reply

    def check(self, passed: float, seconds: float, memory: int) -> None:
        with self._lock:
            if self._process is None or self._silence is None:
                return
            self._silence = silence = self._silence + passed
            held = _resident(self._process.pid, with_children=silence > 1)
            # What one item leaves behind must not be held against the next.
            self._swollen = held > memory // 2
            if held > memory:
                self.kill(f"it needed more than {memory // MIB:,} MiB of memory")
            elif silence > seconds + _TICK:
                self.kill(f"it made no progress for {seconds:g} seconds")

    def kill(self, reason: str) -> None:
        with self._lock:
            if self._process is not None:
                self._killed_for = reason
                with suppress(OSError):
                    _kill_group(self._process.pid)

    def end(self) -> None:
        with self._lock:
            self.kill("it was ended")
            process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:  # closes the pipes
                process.wait()
        if self._lifeline is not None:
            os.close(self._lifeline)
        self._lifeline, self._killed_for, self._swollen = None, None, False

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed.is_set():
                raise RuntimeError("these workers are closed")
            theirs: tuple[int, ...] = ()
            if sys.platform == "linux":
                read_end, self._lifeline = os.pipe()
                theirs = (read_end,)
            program = f"from {__name__} import _serve; _serve(*{theirs})"
            path = os.pathsep.join(str(entry) or os.curdir for entry in sys.path)
            try:
                self._process = process = subprocess.Popen(
                    [sys.executable, "-P", "-c", program],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    # NumPy would start a thread for every core, in every worker.
                    env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
                    pass_fds=theirs,
                    start_new_session=True,  # Ctrl-C is for the caller alone
                    creationflags=OWN_GROUP,
                )
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
        assert process.stdout
        # Whatever the interpreter printed as it started comes before the greeting.
        if not any(line.endswith(b"ready\n") for line in process.stdout):
            self.end()
            raise RuntimeError(f"a worker process could not start ({_ending(process.returncode)})")
        return process


def _ending(status: int) -> str:
    return f"exit status {status}" if status >= 0 else str(signal.strsignal(-status)).lower()


def _resident(pid: int, *, with_children: bool) -> int:
    import psutil

    held = 0
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        held = process.memory_info().rss
        if with_children:
            held += sum(child.memory_info().rss for child in process.children())
    return int(held)


def _kill_group(pid: int) -> None:
    if sys.platform == "win32":
        os.kill(pid, signal.SIGTERM)
    else:
        os.killpg(pid, signal.SIGKILL)


def _pickled(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)


def _send(pipe: IO[bytes], message: bytes) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    try:
        return bytes(pickle.load(pipe))
    except pickle.UnpicklingError:  # the other side ended in the middle of a message
        raise EOFError from None


def _serve(lifeline: int | None = None) -> None:
    """A worker's whole life."""
    global _to_parent
    requests, _to_parent = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # A library's chatter would corrupt the replies, and may quote a document.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nowhere, standard)
    _die_with_parent(lifeline)
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        _to_parent.write(b"ready\n")
        _to_parent.flush()
        while True:
            reply = _answer(_receive(requests))
            with _sending:
                _send(_to_parent, reply)
            del reply
            gc.collect(1)  # what an item left in cycles may be few objects, but large ones
    except (EOFError, OSError):
        _kill_group(os.getpid())


def _die_with_parent(lifeline: int | None) -> None:
    if sys.platform == "linux" and lifeline is not None:
        import fcntl

        # When the parent's end of this pipe closes, the kernel kills the whole group. That
        # reaches a worker stuck in C code, and the programs it started.
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        return

    def watch() -> None:
        import psutil

        if parent := psutil.Process().parent():
            parent.wait()
        _kill_group(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


def _answer(request: bytes) -> bytes:
    try:
        function, item = pickle.loads(request)
        del request
        return _pickled((function(item), None))
    except MemoryError:
        return _pickled((Lost("it ran out of memory"), None))
    except Exception as error:
        trace = traceback.format_exc()
        error.add_note(f"In a worker process:\n{trace}")
        try:
            pickle.loads(reply := _pickled((None, error)))
        except Exception:
            return _pickled((None, RuntimeError(trace)))
        return reply
