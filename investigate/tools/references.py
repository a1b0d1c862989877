"""The user's reference tables, such as a client register or a sanctions list, and their look-up."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sourcemark.cases.claims import figures
from sourcemark.domain.documents import CELL, Document, Page
from sourcemark.domain.errors import ConfigError, suggest
from sourcemark.domain.keys import Json
from sourcemark.investigate.tools.tool import Codes, ToolResult, invalid, nothing
from sourcemark.normalize.context.conventions import Conventions, survey

MAX_MATCHES, MAX_NEAR_MATCHES = 100, 10
# A header is among a sheet's first rows, below at most a title and some notes.
_HEADER_WITHIN = 20
# How alike a word must be to count as another spelling: "Okoro" and "Okorro".
_ALIKE = 0.8
_SHORTEST = 4  # letters; too many words are like a shorter one
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class _ReferenceRow:
    id: str
    columns: Sequence[str]
    line: str

    @property
    def fields(self) -> dict[str, str]:
        return {
            self.columns[at] if at < len(self.columns) else f"column {at + 1}": cell
            for at, cell in enumerate(self.line.split(CELL))
            if cell
        }


class ReferenceTable:
    """Every row can be found, the header too, so that a list without one loses no name."""

    def __init__(
        self,
        name: str,
        path: Path,
        document: Document,
        *,
        keep: Sequence[str],
        codes: Codes,
        locale: str | None,
    ) -> None:
        self.name, self.keep, self.codes, self._locale = name, keep, codes, locale
        self._pages = [page for page in document.pages if page.text]
        self.source_id = f"table:{name}:{document.sha256[:12]}"
        self._rows = [row for page in self._pages for row in _rows(page, len(self._pages) > 1)]
        headers = dict.fromkeys(tuple(row.columns) for row in self._rows)
        self.columns = list(dict.fromkeys(column for header in headers for column in header))
        if not self.columns and (keep or codes or CELL in self._rows[0].line):
            raise ConfigError(f"the reference table {path} has no rows under its header")
        known = {column.casefold() for column in self.columns}
        if unknown := [each for each in [*keep, *codes] if each.casefold() not in known]:
            hint = suggest(unknown[0], self.columns)
            raise ConfigError(f'{path} has no column "{unknown[0]}"; {hint}')

    @cached_property
    def _conventions(self) -> Conventions:
        return survey([page.text for page in self._pages], self._locale)

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for number, row in enumerate(self._rows):
            for word in {word for cell in row.line.split(CELL) for word in _keys(cell)}:
                index.setdefault(word, []).append(number)
        return index

    def search(self, words: list[str]) -> ToolResult:
        holding = [set(self._index.get(word, ())) for word in words]
        whole = set.intersection(*holding).union(self._index.get("".join(words), ()))
        notes = []
        if len(whole) > MAX_MATCHES:
            notes.append(f"{len(whole)} rows match, and these are the first; give more words.")
        records = [self._record(each, words, "every word") for each in sorted(whole)[:MAX_MATCHES]]
        if not whole:
            near = self._near(words)
            outcome = f"no row of {self.name} holds every word" + "; some come near" * bool(near)
            records = [nothing(outcome, [self.source_id])]
            records += [self._record(each, words, "near") for each in near]
        return ToolResult(records, notes, keep=self.keep, codes=self.codes)

    def _near(self, words: list[str]) -> list[int]:
        """Rows with some of the words, or other spellings of them. A rare word counts for more."""
        scores: Counter[int] = Counter()
        for word in set(words):
            if rows := {row for each in self._spellings(word) for row in self._index[each]}:
                rarity = round(100 * math.log1p(len(self._rows) / len(rows)))
                scores.update(dict.fromkeys(rows, rarity))
        best = scores.most_common(MAX_NEAR_MATCHES)
        return [row for row, score in best if 2 * score > best[0][1]]

    def _spellings(self, word: str) -> list[str]:
        """The table's words that are this one, are like it, or hold it, as unspaced scripts do."""
        if len(word) < _SHORTEST and word.isascii():
            return [word] if len(word) > 2 and word in self._index else []
        alike = difflib.get_close_matches(word, self._index, 20, _ALIKE) if word.isalpha() else []
        return [*alike, *(each for each in self._index if word in each)]

    def _record(self, number: int, words: list[str], match: str) -> Json:
        row = self._rows[number]
        fields, sought = row.fields, {*words, "".join(words)}
        record = {
            "id": row.id,
            "fields": fields,
            "figures": figures.of_fields(fields, self._conventions),
            "keep": [name for name, cell in fields.items() if sought & _keys(cell)],
            "source_ids": [self.source_id],
            "about": {"table": self.name, "match": match},
        }
        if match == "near":
            record["ceiling"] = ("to_verify", "the row only comes near what was looked up")
        return record


class References:
    def __init__(self, tables: Sequence[ReferenceTable]) -> None:
        self.tables = {table.name: table for table in tables}

    def look_up(self, table: str, words: str) -> ToolResult:
        """Find the rows of a reference table that hold these words (a name, a number), in any
        order; failing that, the rows that come near."""
        if table not in self.tables:
            raise invalid(f"the tables are {', '.join(self.tables)}")
        if not (sought := _words(words)):
            raise invalid("give a name or a number")
        return self.tables[table].search(sought)

    def described(self) -> list[str]:
        return [
            f'Reference table "{name}": {", ".join(table.keep or table.columns)[:200]}'
            for name, table in self.tables.items()
        ]


def _rows(page: Page, one_of_several: bool) -> Iterator[_ReferenceRow]:
    lines = page.text.split("\n")
    numbers = page.rows or range(1, len(lines) + 1)
    rows = [(n, line) for n, line in zip(numbers, lines, strict=True) if n and line.strip()]
    widths = [len(set(line.split(CELL)) - {""}) for _, line in rows[:_HEADER_WITHIN]]
    header = next((at for at, width in enumerate(widths) if 4 * width > 3 * max(widths)), 0)
    columns = _names(rows[header][1]) if rows else []
    sheet = f"sheet{page.number}-" if one_of_several else ""
    for at, (number, line) in enumerate(rows):
        yield _ReferenceRow(f"{sheet}row{number}", columns if at > header else (), line)


def _names(header: str) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header.split(CELL), 1):
        name = " ".join(cell.split()) or f"column {number}"
        names[f"{name} ({number})" if name in names else name] = None
    return list(names)


def _words(text: str) -> list[str]:
    """Without case, accents, or the points and apostrophes of `S.A.` and `O'Neil`."""
    text = text.casefold()
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(each for each in decomposed if not unicodedata.combining(each))
    return _WORD.findall(re.sub(r"(?<=\b\w)[.'’]", "", text))


def _keys(cell: str) -> set[str]:
    """A cell's words, and all of them as one, so that `000 418 273` is found as `000418273`."""
    words = _words(cell)
    return {*words, "".join(words)}
