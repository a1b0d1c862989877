"""The original files, kept by hash in the workspace.

A worker leaves a file in `incoming`, and it takes its place once its reading is stored. So a file
in place that no reading names was put there by someone else, not left by a run that died.
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sourcemark.ledger.replace_file import rename


@dataclass(frozen=True)
class Originals:
    folder: Path

    @property
    def incoming(self) -> Path:
        return self.folder / "incoming"

    def place(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def path(self, sha256: str) -> Path:
        """Where the file is, if it is anywhere."""
        waiting = self.incoming / sha256
        return waiting if waiting.is_file() else self.place(sha256)

    def has(self, sha256: str) -> bool:
        return bool(sha256) and (self.path(sha256).is_file() or self.place(sha256).is_file())

    def keep(self, sha256: str, data: bytes) -> None:
        """Store a file, whole or not at all. Any process may do so at any time."""
        if self.has(sha256):
            return
        self.folder.mkdir(mode=0o700, exist_ok=True)
        self.incoming.mkdir(mode=0o700, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=self.incoming, prefix=f"{sha256}.")
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        rename(Path(draft), self.incoming / sha256)

    def waiting(self) -> list[str]:
        """The names of the files in `incoming`."""
        return [path.name for path in self.incoming.glob("*")]

    def settle(self, hashes: Iterable[str]) -> None:
        """Put these files in their places, now that readings name them."""
        for sha256 in hashes:
            self.place(sha256).parent.mkdir(mode=0o700, exist_ok=True)
            with suppress(FileNotFoundError):  # another process was first
                rename(self.incoming / sha256, self.place(sha256))

    def files(self) -> Iterator[Path]:
        """Everything in the folder, whatever put it there."""
        return (path for path in self.folder.rglob("*") if path.is_symlink() or not path.is_dir())


def sha256_of(path: Path | str) -> str:
    hashed = hashlib.sha256()
    # `file_digest` clears a 256 kB buffer for each file, which costs more than hashing a small one.
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123
        while block := file.read(65_536):
            hashed.update(block)
    return hashed.hexdigest()
