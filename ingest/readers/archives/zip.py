"""ZIP archives, whose members are the documents."""

import io
import stat
import zipfile
from contextlib import suppress

from sourcemark.ingest import limits
from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.refusals import (
    UNPACK,
    UNSUPPORTED,
    check_totals,
    encrypted,
    too_large,
)

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read(data: bytes) -> ReaderOutput:
    archive = open_archive(data)
    members = [
        member
        for member in archive.infolist()
        if not member.filename.endswith(("/", "\\"))
        and not limits.is_litter(member.filename)
        and not stat.S_ISLNK(member.external_attr >> 16)
    ]
    if members and all(member.flag_bits & _ENCRYPTED for member in members):
        raise encrypted(UNPACK)
    return ReaderOutput(members=((_name(each), _content(archive, each)) for each in members))


def open_archive(data: bytes) -> zipfile.ZipFile:
    """Open an archive, refusing one that is past the limits before anything is unpacked."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    members = [member for member in archive.infolist() if not member.is_dir()]
    check_totals(len(members), sum(member.file_size for member in members))
    return archive


def unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        # Asking for the declared size, not for everything, bounds a member that understates it.
        return stream.read(member.file_size + 1)


def _name(member: zipfile.ZipInfo) -> str:
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            return member.filename.encode("cp437").decode()
    return member.filename


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes | Unreadable:
    if member.flag_bits & _ENCRYPTED:
        return encrypted(UNPACK)
    if member.file_size > limits.MAX_FILE_BYTES:
        return too_large()
    try:
        return unpack(archive, member)
    except NotImplementedError:
        return Unreadable(UNSUPPORTED)
    except Exception:  # each decompressor has its own kinds of error
        return Unreadable("it is corrupt in its archive")
