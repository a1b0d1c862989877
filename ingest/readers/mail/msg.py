"""Outlook's MSG files, which read as any other mail does once restated as MIME."""

import io
from typing import Any

from olefile import OleFileIO

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.mail import eml, outlook
from sourcemark.ingest.readers.refusals import check_totals


def read(data: bytes) -> ReaderOutput:
    with OleFileIO(io.BytesIO(data)) as file:
        entries = file.direntries[1:]  # type: ignore[attr-defined]
        check_totals(0, sum(entry.size for entry in entries if entry))  # streams may overlap

        def storages(entry: Any, *path: str) -> outlook.Tree:
            return {
                kid.name.lower(): storages(kid, *path, kid.name)
                if kid.entry_type == 1
                else file.openstream([*path, kid.name]).read()
                for kid in entry.kids
            }

        return eml.read(outlook.as_mime(storages(file.root)))
