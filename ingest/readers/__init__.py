"""What a reader gives. Each format's module has one function, `read(data) -> ReaderOutput`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sourcemark.domain.documents import Page
from sourcemark.domain.requests import Category


@dataclass(frozen=True, slots=True)
class ReaderOutput:
    """One file as its reader sees it. The fields mean what they do in `Document`."""

    pages: tuple[Page, ...] = ()
    metadata: dict[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    partial: bool = False
    retryable: bool = False
    container: bool = False
    # The files inside, by name, each read in its turn. `Unreadable` may stand for the bytes of
    # one that cannot be taken out.
    files: Iterable[tuple[str, "bytes | Unreadable"]] = ()
    # Pictures set in the text. They are read like files, unless they are decoration.
    pictures: Iterable[tuple[str, bytes]] = ()


class Unreadable(Exception):
    """The file gives no content. `retryable` says that the fault is the machine's.

    Give `category="permission"` for a file that is encrypted. By default, it follows `retryable`.
    """

    pages: Sequence[Page] = ()  # that gave no text; a model can still be shown those scanned

    def __init__(
        self, reason: str, retryable: bool = False, *, category: Category | None = None
    ) -> None:
        super().__init__(reason)
        self.category = category
        self.reason = reason
        self.retryable = retryable
