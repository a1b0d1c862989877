"""What every source gives: the files that it lists, and a way to fetch those not on disk."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from sourcemark.domain.documents import printable
from sourcemark.domain.requests import Failure
from sourcemark.ingest.limits import is_litter
from sourcemark.ingest.sources import sidecars

_TOOL_FOLDERS = {".git", ".hg", ".svn", ".sourcemark"}

Warn = Callable[[str], None]


class Remote(Protocol):
    """A store or a mailbox. Its errors are `OSError`s whose `strerror` holds no secret."""

    at_once: int  # how many threads may fetch

    def fetch(self, name: str, target: Path) -> None:
        """Copy a whole file."""

    def close(self) -> None:
        """Hang up until the next `fetch`."""


class RemoteFile(NamedTuple):
    remote: Remote
    name: str  # as the remote has it
    size: int
    stamp: str | None  # it changes whenever the content does; None if the remote cannot say
    sidecar: tuple[str, bytes] | None = None  # that file's stamp and content


class ListingEntry(NamedTuple):
    """One line of a listing."""

    location: str
    relative: str
    sidecar: sidecars.Sidecar | None = None
    problem: Failure | None = None
    remote: RemoteFile | None = None


# The case of the files that are in no folder, and every file.
Listing = tuple[str, Iterable[ListingEntry]]


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file to read, or a place where files may be that could not be looked into."""

    location: str  # as the system names it, or a URL without its secrets
    path: str  # relative to the path given
    case: str
    locale: str | None = None
    url: str | None = None
    published: str | None = None
    problem: Failure | None = None  # why it cannot be read
    remote: RemoteFile | None = field(default=None, repr=False)  # None for a file on disk


def problem_of(reason: str, cause: BaseException | None = None) -> Failure:
    if isinstance(cause, ConnectionError):
        return Failure("transient", reason, True)
    denied = isinstance(cause, PermissionError)
    return Failure("permission" if denied else "validation", reason, False)


def is_ignored(name: str) -> bool:
    return name in _TOOL_FOLDERS or is_litter(name)


def with_sidecars(names: list[str], prefix: str, warn: Warn) -> Iterator[tuple[str, str | None]]:
    """Each of a folder's files that is no sidecar, with its sidecar's name."""
    paired = sidecars.pair(names)
    used = set(paired.values())
    for name in names:
        if not sidecars.is_sidecar(name):
            yield name, paired.get(name)
        elif name not in used:
            warn(f"{printable(prefix + name)} is a sidecar with no file beside it")
