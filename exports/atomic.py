"""Writing a file whole or not at all, and knowing beforehand that it can be written."""

import fcntl
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sourcemark.domain.errors import ConfigError


def writable(out: str | os.PathLike[str], suffixes: Collection[str]) -> Path:
    """The path that a user named, refused now rather than after the work is paid for."""
    path = Path(out).expanduser()
    if path.suffix.lower() not in suffixes:
        raise ConfigError(f"{out}: the name must end in one of {', '.join(suffixes)}")
    if path.is_dir():
        raise ConfigError(f"{out} is a folder; give the name of a file")
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ConfigError(f"{out}: there is no folder {path.parent} that can be written to")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A private draft, which takes the path's place if the block ends well."""
    try:
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=".~lock.", suffix="#")
        try:
            with suppress(OSError):  # not every share has locks
                fcntl.flock(handle, fcntl.LOCK_EX)
            yield Path(name)
            os.fsync(handle)
            Path(name).replace(path)
        finally:
            os.close(handle)
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(f"{path} cannot be written: {error.strerror or error}") from error


def abandoned(folder: Path) -> list[Path]:
    """The drafts that killed writers left there; none while a writer is at work in it."""
    drafts = list(folder.glob(f".~lock.{'[a-z0-9_]' * 8}#"))
    try:
        for draft in filter(Path.is_file, drafts):
            with draft.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return []
    return drafts
