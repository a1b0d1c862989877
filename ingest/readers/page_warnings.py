"""What could not be read on a paged document's pages, gathered into its warnings."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import InnerFile, ReaderOutput, Unreadable


class PageWarnings:
    """One warning for each cause, naming its pages."""

    def __init__(self) -> None:
        self._pages: defaultdict[str, list[int]] = defaultdict(list)
        self._failures: list[Unreadable] = []

    def remark(self, number: int, text: str) -> None:
        self._pages[text].append(number)

    def lose(self, number: int | None, failure: Unreadable) -> None:
        """Note that something a person would see was not read, on a page or in the whole file."""
        # A copy, since the original's traceback holds the page's picture.
        copy = Unreadable(failure.reason, failure.retryable, category=failure.category)
        self._failures.append(copy)
        self._pages[failure.reason] += [number] if number else []

    def output(
        self, pages: list[Page], metadata: dict[str, str], files: Sequence[InnerFile] = ()
    ) -> ReaderOutput:
        """The document with these warnings. If failures left nothing, the first is raised."""
        if self._failures and not files and not any(page.text for page in pages):
            failure = max(self._failures, key=lambda failure: failure.retryable)
            failure.pages = pages
            raise failure
        return ReaderOutput(
            pages=pages,
            metadata=metadata,
            warnings={_on(numbers) + text: None for text, numbers in self._pages.items()},
            partial=bool(self._failures),
            retryable=any(failure.retryable for failure in self._failures),
            files=list(files),
        )


def _on(numbers: list[int]) -> str:
    """`pages 1-3, 7: `, or nothing for no pages."""
    stretches = (
        [number for _, number in group]
        for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    listed = ", ".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in stretches)
    return f"page{'s' * (len(numbers) > 1)} {listed}: " if numbers else ""
