"""The original files, kept by hash in the workspace."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Originals:
    folder: Path

    def path(self, sha256: str) -> Path:
        return self.folder / sha256[:2] / sha256

    def keep(self, sha256: str, data: bytes) -> None:
        """Store a file, whole or not at all. Any process may do so at any time."""
        target = self.path(sha256)
        if target.exists():
            return
        self.folder.mkdir(mode=0o700, exist_ok=True)
        target.parent.mkdir(mode=0o700, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=target.parent, prefix=f"{sha256}.")
        with os.fdopen(handle, "wb") as file:
            file.write(data)
        Path(draft).replace(target)

    def get(self, sha256: str) -> bytes | None:
        path = self.path(sha256)
        return path.read_bytes() if path.is_file() else None
