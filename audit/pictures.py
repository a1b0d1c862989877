"""Checking the pictures that went with a request, which its sealed message names by hash."""

from collections.abc import Callable, Iterator

from sourcemark.audit.checks import AuditCheck, judged
from sourcemark.domain.pictures import pictures_in


def check_pictures(
    message: object, found: Callable[[str], str | None], place: str, *, sent: bool = True
) -> Iterator[AuditCheck]:
    """`found` gives what the picture of a name hashes to, or None if it is not there."""
    for _, name in pictures_in(str(message))[0]:
        hashed, what = found(name), f"the picture {name[:12]}"
        fate = "is the one that was sent" if sent else "was not sent: the model takes no pictures"
        if hashed is None:
            yield AuditCheck("picture", "unchecked", "pictures", "a scan's picture was not kept")
        else:
            yield judged("picture", place, hashed == name, f"{what} {fate}", f"{what} was changed")
