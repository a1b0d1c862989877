"""What a reader gives. Each format's module has one function, `read(data) -> ReaderOutput`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from sourcemark.domain.documents import Page
from sourcemark.domain.requests import Category

# What a reader says of what it leaves out.
HIDDEN = "hidden text was left out"
STRUCK = "struck-out text was left out"
COMMENTS = "comments were not read"

# A file inside another, by name. `Unreadable` stands for the bytes of one that cannot be taken out.
InnerFile = tuple[str, "bytes | Unreadable"]


@dataclass
class ReaderOutput:
    """One file as its reader sees it, filled in as it reads. See `Document` for the fields."""

    pages: list[Page] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    warnings: dict[str, None] = field(default_factory=dict)  # in order, and each once
    partial: bool = False
    retryable: bool = False
    files: list[InnerFile] = field(default_factory=list)  # attachments
    # What a container holds, which may be unpacked only as it is asked for.
    members: Iterable[InnerFile] | None = None
    # Pictures set in the text. They are read like files, unless they are decoration.
    pictures: list[tuple[str, bytes]] = field(default_factory=list)

    def remark(self, warning: str) -> None:
        self.warnings[warning] = None

    def lacks(self, warning: str) -> None:
        """Note that something a person would read is not in the text."""
        self.remark(warning)
        self.partial = True

    def take_in(self, part: "ReaderOutput") -> None:
        """All but the pages and metadata of something that is part of this document."""
        self.warnings |= part.warnings
        self.partial |= part.partial
        self.files += part.files
        self.pictures += part.pictures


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
