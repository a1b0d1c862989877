"""Listing the files under a path on disk."""

import os
import stat
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path

from sourcemark.domain.requests import Failure
from sourcemark.ingest.sources import sidecars
from sourcemark.ingest.sources.inputs import (
    Listing,
    ListingEntry,
    Warn,
    is_ignored,
    problem_of,
    with_sidecars,
)
from sourcemark.ingest.sources.sidecars import MAX_SIDECAR_BYTES, SIDECAR, Sidecar, is_sidecar


def listing(
    given: str, leave_out: Collection[str], warn: Warn, beside: Callable[[Path], dict[str, str]]
) -> Listing:
    """Raises `OSError` if the path itself cannot be listed. `beside` is `sidecars_in`, cached."""
    root = Path(given)
    if stat.S_ISDIR(mode := root.stat().st_mode):
        return root.name, list(_walk(given, leave_out, warn))
    if is_sidecar(given) and root.name in beside(root.parent).values():
        return "", []  # a shell's * brings sidecars along
    name = beside(root.parent).get(root.name, root.name + SIDECAR)
    sidecar = _sidecar(str(root.parent), name) if os.path.lexists(root.parent / name) else None
    problem = None if stat.S_ISREG(mode) else problem_of("it is not a regular file")
    return root.parent.name, [ListingEntry(given, root.name, sidecar, problem)]


def sidecars_in(folder: Path) -> dict[str, str]:
    try:
        return sidecars.pair(each.name for each in folder.iterdir())
    except OSError:  # a folder may let its files be opened and not be listed
        return {}


def _sidecar(folder: str, name: str) -> Sidecar:
    return Sidecar(name, partial(_content, Path(folder, name)))


def _content(sidecar: Path) -> bytes | None:
    small = sidecar.is_file() and sidecar.stat().st_size <= MAX_SIDECAR_BYTES
    return sidecar.read_bytes() if small else None


def _walk(root: str, leave_out: Collection[str], warn: Warn) -> Iterator[ListingEntry]:
    folders: list[tuple[str, str, frozenset[tuple[int, int]]]] = [(root, "", frozenset())]
    while folders:
        folder, prefix, above = folders.pop()
        try:
            info = Path(folder).stat()
            with os.scandir(folder) as listed:
                entries = {entry.name: entry for entry in listed}
        except OSError as error:
            if not prefix:
                raise
            unlisted = problem_of(f"the folder cannot be listed: {error.strerror}", error)
            yield ListingEntry(folder, prefix, None, unlisted)
            continue
        if (identity := (info.st_dev, info.st_ino)) in above:
            loops = problem_of("a symbolic link loops back to a folder above it")
            yield ListingEntry(folder, prefix, None, loops)
            continue
        inner = []
        files: dict[str, Failure | None] = {}
        for name, entry in sorted(entries.items()):
            if is_ignored(name) or entry.path in leave_out:
                continue
            try:
                if entry.is_dir():
                    inner.append((entry.path, f"{prefix}{name}/", above | {identity}))
                    if not is_sidecar(name):  # one that is no file must not go unnoticed
                        continue
                files[name] = None
                if not entry.is_file():
                    entry.stat()
                    files[name] = problem_of("it is not a regular file")
            except OSError as error:
                why = f"the symbolic link leads nowhere: {error.strerror}"
                files[name] = problem_of(why, error)
        for name, other in with_sidecars(list(files), prefix, warn):
            sidecar = _sidecar(folder, other) if other else None
            yield ListingEntry(entries[name].path, prefix + name, sidecar, files[name])
        folders += reversed(inner)
