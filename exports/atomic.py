"""Writing a file whole or not at all, and knowing beforehand that it can be written."""

import os
import secrets
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import on_disk
from sourcemark.ledger.replace_file import rename


def writable(out: str | os.PathLike[str], suffixes: Collection[str]) -> Path:
    """The path that a user named, refused now rather than after the work is paid for."""
    path = on_disk(out)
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
    draft = path.with_name(f".~lock.{secrets.token_hex(4)}#")
    try:
        with ExitStack() as stack:
            path.parent.stat()  # the lock would make a folder that has gone
            stack.callback(_guard(draft).unlink, missing_ok=True)
            with suppress(OSError, NotImplementedError):  # not every share has locks
                stack.enter_context(filelock.FileLock(_guard(draft), timeout=0, mode=0o600))
            draft.touch(mode=0o600, exist_ok=False)
            stack.callback(draft.unlink, missing_ok=True)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            rename(draft, path)
    except OSError as error:
        advice = "; close it if it is open" * (error.filename2 is not None)
        raise ConfigError(f"{path} cannot be written: {error.strerror or error}{advice}") from error


def _guard(draft: Path) -> Path:
    """What its writer locks. Windows would let nobody write to a draft that was locked itself."""
    return draft.with_name(f"{draft.name}#")


def abandoned(folder: Path) -> list[Path]:
    """What killed writers left there; nothing while a writer is at work in it."""
    drafts = list(folder.glob(f".~lock.{'[a-z0-9_]' * 8}#"))
    try:
        for guard in filter(Path.is_file, map(_guard, drafts)):
            with filelock.FileLock(guard, timeout=0, mode=0o600):
                pass
    except (OSError, NotImplementedError):
        return []
    return [*drafts, *filter(Path.is_file, map(_guard, drafts))]
