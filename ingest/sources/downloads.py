"""Copying remote files to a private folder, where they are read like any other."""

import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Self

from sourcemark.domain.keys import digest
from sourcemark.ingest.sources.inputs import InputFile

# A longer ending names no format, and a store allows longer names than a disk.
_LONGEST_ENDING = 40
# A folder that nothing has entered or left for so long is that of a run that was killed.
_ABANDONED_SECONDS = 20 * 3600


def ending(source: InputFile) -> str:
    """That of the file's copy."""
    suffix = PurePosixPath(source.location).suffix
    return suffix if len(suffix) <= _LONGEST_ENDING and suffix[1:].isalnum() else ""


class Downloads:
    """The folder is made in `parent` when it is first needed, and goes with the `with` block."""

    def __init__(self, parent: Path | None = None) -> None:
        self._parent = parent
        self._folder: Path | None = None

    def __enter__(self) -> Self:
        for left in self._parent.glob(".download-*/") if self._parent else ():
            with suppress(OSError):
                if time.time() - left.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(left)
        return self

    def __exit__(self, *_: object) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def place(self, source: InputFile) -> Path:
        """Where its copy is, or would be. No part of a remote's name can lead out of the folder."""
        self._folder = self._folder or Path(tempfile.mkdtemp(prefix=".download-", dir=self._parent))
        return self._folder / (digest(source.location) + ending(source))

    def to_open(self, source: InputFile) -> str:
        return str(self.place(source)) if source.remote else source.location

    def discard(self, source: InputFile) -> None:
        if source.remote:
            self.place(source).unlink(missing_ok=True)

    def fetch(self, sources: Iterable[InputFile]) -> Iterator[tuple[InputFile, OSError | None]]:
        """Each of the remote ones, once it is in its place; or with what went wrong."""
        for remote, group in groupby(sources, lambda each: each.remote and each.remote.remote):
            if remote:
                own = list(group)
                pool = ThreadPoolExecutor(remote.at_once)
                try:
                    errors = pool.map(_fetch, own, list(map(self.place, own)))
                    yield from zip(own, errors, strict=True)
                finally:
                    pool.shutdown(cancel_futures=True)
                    remote.close()


def _fetch(source: InputFile, target: Path) -> OSError | None:
    assert source.remote
    try:
        source.remote.remote.fetch(source.remote.name, target)
    except OSError as error:
        target.unlink(missing_ok=True)
        return error
    return None
