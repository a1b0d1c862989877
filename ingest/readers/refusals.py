"""Refusals that readers share: a file is past a limit, or it is encrypted."""

from sourcemark.ingest import limits
from sourcemark.ingest.limits import MIB
from sourcemark.ingest.readers import Unreadable

UNPACK = "unpack the archive with its password"
UNSUPPORTED = "its compression method is not supported; unpack the archive first"


def encrypted(advice: str = "save a copy without the password") -> Unreadable:
    return Unreadable(f"it is encrypted; {advice}", category="permission")


def too_large() -> Unreadable:
    return Unreadable(f"it is larger than the limit of {limits.MAX_FILE_BYTES // MIB:,} MiB")


def check_totals(count: int, size: int) -> None:
    """Refuse an archive of so many files, or of so many bytes unpacked, if that is too much."""
    if count > limits.MAX_MEMBERS:
        raise Unreadable(f"it holds more than the limit of {limits.MAX_MEMBERS:,} files")
    if size > limits.MAX_EXPANDED_BYTES:
        most = limits.MAX_EXPANDED_BYTES // MIB
        raise Unreadable(f"it unpacks to more than the limit of {most:,} MiB")


def check_pages(count: int) -> None:
    if count > limits.MAX_PAGES:
        raise Unreadable(f"it has {count:,} pages, and the limit is {limits.MAX_PAGES:,}; split it")


def check_characters(count: int) -> None:
    if count > (most := limits.MAX_CHARACTERS):
        raise Unreadable(f"its text is longer than the limit of {most:,} characters")
