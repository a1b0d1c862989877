"""Faults of the transport and of whole batches, and the queue in which they wait."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args
from urllib.parse import urlsplit

import orjson

from sourcemark.testing.calls import Error

Route = Literal[
    "messages",
    "count_tokens",
    "create",
    "retrieve",
    "list",
    "results",
    "cancel",
    "delete",
    "models",
    "model",
    "chat",
]
_ABOUT_A_BATCH = ("create", "retrieve", "results", "cancel", "delete")
_LineKind = Literal["duplicate", "unknown", "malformed", "garbled"]


@dataclass(frozen=True)
class Disconnect:
    """Close the connection without a reply."""


@dataclass(frozen=True)
class Hang:
    """Say nothing for `seconds` and then carry on; with None, until the server stops."""

    seconds: float | None = None


@dataclass(frozen=True)
class Accepted:
    """Do the work, and only then fail: `Accepted(Disconnect())` is a lost reply."""

    fault: Error | Disconnect | Hang


@dataclass(frozen=True)
class _Elsewhere:
    url: str

    def __post_init__(self) -> None:
        # The SDK sends its key wherever it is pointed, so it is never pointed off the machine.
        if urlsplit(self.url).hostname not in ("127.0.0.1", "localhost", "::1"):
            raise ValueError(f"{self.url} is not on loopback; give another test server's url")


class Redirect(_Elsewhere):
    """Answer 307, to the same path on the loopback server at `url`."""


class ResultsAt(_Elsewhere):
    """Make the batch's `results_url` point at the loopback server at `url`."""


@dataclass(frozen=True)
class Stuck:
    """Keep the batch in progress until released, with an expiry `overdue` seconds in the past."""

    overdue: float = 2 * 86_400


@dataclass(frozen=True)
class Archived:
    """Lose the batch's results once it has ended, as happens after 29 days."""


@dataclass(frozen=True)
class Unlisted:
    """Leave the batch out of the next `lists` listings."""

    lists: int = 1


@dataclass(frozen=True)
class CutResults:
    """End a download, with no error, after `lines` lines (half by default) or inside the next."""

    lines: int | None = None
    mid_line: bool = False

    def apply(self, lines: list[bytes]) -> list[bytes]:
        count = len(lines) // 2 if self.lines is None else self.lines
        torn = [line[: len(line) // 2] for line in lines[count : count + 1] if self.mid_line]
        return lines[:count] + torn


@dataclass(frozen=True)
class BadLine:
    """Spoil the middle of a download.

    `duplicate`, `unknown` and `malformed` add a line; `garbled` makes a real one unreadable.
    """

    kind: _LineKind

    def __post_init__(self) -> None:
        if self.kind not in get_args(_LineKind):
            kinds = ", ".join(get_args(_LineKind))
            raise ValueError(f'there is no bad line of kind "{self.kind}"; choose from {kinds}')

    def apply(self, lines: list[bytes]) -> list[bytes]:
        if not lines:
            return lines
        middle = len(lines) // 2
        head, line, tail = lines[:middle], lines[middle], lines[middle + 1 :]
        match self.kind:
            case "duplicate":
                return [*head, line, line, *tail]
            case "unknown":
                stray = orjson.loads(line) | {"custom_id": "never-sent"}
                return [*head, orjson.dumps(stray) + b"\n", line, *tail]
            case "malformed":
                return [*head, b'{"custom_id": not JSON\n', line, *tail]
            case "garbled":
                return [*head, line[: len(line) // 2] + b"\n", *tail]


BatchFault = Stuck | Archived | Unlisted | ResultsAt
DownloadFault = CutResults | BadLine
Fault = Error | Disconnect | Hang | Accepted | Redirect | BatchFault | DownloadFault


@dataclass
class _Waiting:
    faults: Sequence[Fault]
    times: int | None
    skip: int


class FaultQueue:
    """The faults waiting on each route, first come first served."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, list[_Waiting]] = {route: [] for route in get_args(Route)}

    def add(self, route: str, faults: Sequence[Fault], times: int | None, skip: int) -> None:
        if route not in self._waiting:
            raise ValueError(f'there is no route "{route}"; choose from {", ".join(self._waiting)}')
        for fault in faults:
            if not isinstance(fault, Fault):
                raise TypeError(f"{fault!r} is not a fault; give one such as Disconnect()")
            if isinstance(fault, DownloadFault) and route != "results":
                raise ValueError(f'{fault!r} belongs on the route "results"')
            if isinstance(fault, BatchFault) and route not in _ABOUT_A_BATCH:
                raise ValueError(f'{fault!r} belongs on a route about one batch, such as "create"')
        if times is None or times > 0:
            with self._lock:
                self._waiting[route].append(_Waiting(faults, times, skip))

    def take(self, route: str) -> Sequence[Fault]:
        with self._lock:
            if not (queue := self._waiting.get(route)):
                return ()
            first = queue[0]
            if first.skip > 0:
                first.skip -= 1
                return ()
            if first.times is not None:
                first.times -= 1
                if not first.times:
                    del queue[0]
            return first.faults

    def clear(self) -> None:
        with self._lock:
            for queue in self._waiting.values():
                queue.clear()
