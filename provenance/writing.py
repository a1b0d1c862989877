"""Writing a file whole or not at all, and knowing beforehand that it can be written."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from sourcemark.normalize.errors import ConfigError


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
            yield Path(name)
            os.fsync(handle)
            Path(name).replace(path)
        finally:
            os.close(handle)
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise ConfigError(f"{path} cannot be written: {error.strerror or error}") from error
