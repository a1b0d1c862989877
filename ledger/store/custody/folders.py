"""Sealing the files that work on a case leaves in its folder."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sourcemark.domain.keys import dumps
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.originals import sha256_of
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.rows import add


@contextmanager
def sealing(ledger: Ledger, case: str, folder: Path) -> Iterator[None]:
    """Write the folder's files within this block. They are sealed if it ends well."""
    row = {"case": case, "folder": folder.relative_to(ledger.workspace).as_posix()}
    with ledger.writing() as db:
        add(db, t.folder_seals, [{**row, "files": None}])
    yield
    with ledger.writing() as db:
        add(db, t.folder_seals, [{**row, "files": dumps(hashes(ledger, folder))}])


def hashes(ledger: Ledger, folder: Path) -> dict[str, str | None]:
    """Of everything under the folder, by its name within the workspace."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_symlink() or not path.is_dir())
    return {path.relative_to(ledger.workspace).as_posix(): file_sha256(path) for path in paths}


def file_sha256(path: Path | str) -> str | None:
    """None unless it is a regular file, so that a pipe or a link is never followed."""
    try:
        if not stat.S_ISREG(os.lstat(path).st_mode):
            return None
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    return sha256_of(path)
