"""What every kind of archive says of members that it cannot give."""

from sourcemark.ingest import limits
from sourcemark.ingest.limits import MIB
from sourcemark.ingest.readers import Unreadable

LOCKED = "it is encrypted; unpack the archive with its password"
UNSUPPORTED = "its compression method is not supported; unpack the archive first"


def check_totals(count: int, size: int) -> None:
    """Refuse an archive of so many files, or of so many bytes unpacked, if that is too much."""
    if count > limits.MAX_MEMBERS:
        raise Unreadable(f"it holds more than the limit of {limits.MAX_MEMBERS:,} files")
    if size > limits.MAX_EXPANDED_BYTES:
        most = limits.MAX_EXPANDED_BYTES // MIB
        raise Unreadable(f"it unpacks to more than the limit of {most:,} MiB")


def too_large() -> Unreadable:
    return Unreadable(f"it is larger than the limit of {limits.MAX_FILE_BYTES // MIB:,} MiB")
