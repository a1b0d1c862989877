"""Which of a document's findings a decision is about, once the machine has answered again.

A single field is known by its name. A row of a table or list is not known by its number, since
another answer may add, drop or reorder rows: it is known by the words that its cells cite.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from sourcemark.domain.findings import Citation, Finding


class Words(NamedTuple):
    """The words that state a cell's value, and where they start."""

    page: int
    start: int
    text: str

    @classmethod
    def of(cls, cited: Citation | None) -> "Words | None":
        return cls(cited.page, cited.words_start, cited.words) if cited else None

    def overlaps(self, other: "Words") -> bool:
        first, last = sorted((self, other))
        return first.page == last.page and last.start < first.start + len(first.text)


class Rows:
    """A document's tables and lists, row by row."""

    def __init__(self, findings: Mapping[str, Finding]) -> None:
        self._findings = findings  # by id, as each row's cells are named
        self._tables: dict[str, dict[int | None, dict[str, str]]] = defaultdict(dict)
        for name, finding in findings.items():
            if finding.row is not None:
                rows = self._tables[_table(finding.field)]
                rows.setdefault(finding.row, {})[finding.field] = name

    def _words(self, cell: str) -> Words | None:
        return Words.of(self._findings[cell].citation)

    def anchor(self, finding: Finding, decided: Citation | None) -> dict[str, Any]:
        """What to store with a decision on this cell, so that `find` knows its row again."""
        rows = dict(self._tables[_table(finding.field)])
        row = rows.pop(finding.row)
        cited = {name: self._words(cell) for name, cell in row.items()}
        own = (cited.pop(finding.field), Words.of(decided))

        def telling(name: str, words: Words) -> bool:
            """Words that other rows cite too, such as a date above them all, tell no row apart."""
            others = (self._words(other[name]) for other in rows.values() if name in other)
            return not any(each and each.overlaps(words) for each in others)

        return {
            "row": finding.row,
            "digests": _digests(row),
            "own": [tuple(words) for words in own if words],
            "beside": {
                name: tuple(words)
                for name, words in cited.items()
                if words and telling(name, words)
            },
        }

    def find(self, field: str, anchor: Mapping[str, Any], *, same_text: bool) -> str | None:
        """The id of the cell that the anchor is of, if just one row fits it best.

        Places are compared while the document's text is the same; if a newer reader has changed
        it, only the words are.
        """
        rows = self._tables[_table(field)]
        unchanged = rows.get(anchor["row"], {})
        if _digests(unchanged) == anchor["digests"]:
            return unchanged[field]
        own = [Words(*words) for words in anchor["own"]]
        beside = {name: Words(*words) for name, words in anchor["beside"].items()}

        def same(then: Words, now: Words) -> bool:
            return then.overlaps(now) if same_text else then.text == now.text

        fits: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for row in rows.values():
            if field not in row:
                continue
            cited = {name: words for name, cell in row.items() if (words := self._words(cell))}
            votes = sum(1 if same(beside[n], cited[n]) else -1 for n in beside.keys() & cited)
            itself = field in cited and any(same(words, cited[field]) for words in own)
            fits[votes, itself].append(row[field])
        best = max(fits, default=(0, False))
        return fits[best][0] if best > (0, False) and len(fits[best]) == 1 else None


def _table(field: str) -> str:
    return field.partition(".")[0]


def _digests(row: Mapping[str, str]) -> list[str]:
    """The part of each cell's id that is the same in every copy of the document."""
    return [cell.split("-")[1] for cell in row.values()]
