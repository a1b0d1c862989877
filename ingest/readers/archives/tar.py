"""Tar archives, whose members are the documents."""

import io
import tarfile

from sourcemark.ingest import limits
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.refusals import check_totals


def read(data: bytes) -> ReaderOutput:
    members, size = [], 0
    with tarfile.TarFile(fileobj=io.BytesIO(data), encoding="utf-8") as archive:
        for count, member in enumerate(archive, 1):
            check_totals(count, size := size + member.size)
            if member.isfile() and not limits.is_litter(member.name):
                members.append((member.name, archive.extractfile(member)))
        # tarfile takes a damaged or missing header for the end, which would lose files unnoticed.
        if not data.startswith(bytes(tarfile.BLOCKSIZE), archive.offset):
            raise Unreadable("it is a corrupt or incomplete TAR file")
    return ReaderOutput(members=((name, f.read()) for name, f in members if f))
