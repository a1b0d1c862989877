"""Whether the label that governs a value is one that speaks against it."""

import re
import unicodedata
from functools import lru_cache

from sourcemark.extract.spec import Field
from sourcemark.ingest.document import CELL

# A label further back than this, in a paragraph held on one line, is about something else.
_LABEL_REACH = 160
# A line longer than this is no row under a heading.
_LONGEST_ROW = 2000

# "Sub-Total", "sub_total" and "SubTotal" are all the label "sub total".
_GAP = r"[\s_.:'’‐‑()-]"
_ACCENT = re.compile("[\u0300-\u036f]")
_LETTER = re.compile(r"[^\W\d_]")


def governing_rival(field: Field, text: str, start: int) -> str | None:
    """The field's rival that is the nearest label before `start`, or else heads its column."""
    if not field.rivals:
        return None
    pattern, rivals = _labels((*field.labels, field.name.rpartition(".")[2]), field.rivals)
    before = text[max(start - _LONGEST_ROW, 0) : start].rpartition("\n")[2]
    matches = list(pattern.finditer(_plain(before[-_LABEL_REACH:]))) or list(
        pattern.finditer(_plain(_heading(text, start, before)))
    )
    return rivals[(matches[-1].lastindex or 0) - 1] if matches else None


def _heading(text: str, start: int, before: str) -> str:
    """The words right above a value that stands alone in its cell."""
    line_start = start - len(before)
    if line_start == 0 or text[line_start - 1] != "\n":
        return ""
    above = text[max(line_start - _LONGEST_ROW, 0) : line_start - 1].rpartition("\n")[2].split(CELL)
    row = text[line_start : start + _LONGEST_ROW].partition("\n")[0]
    if len(above) != row.count(CELL) + 1 or _LETTER.search(before.rpartition(CELL)[2]):
        return ""
    heading = above[before.count(CELL)]
    return "" if any(map(str.isdigit, heading)) else heading


@lru_cache(maxsize=512)
def _labels(
    labels: tuple[str, ...], rivals: tuple[str, ...]
) -> tuple[re.Pattern[str], list[str | None]]:
    """A pattern with a group for each label, longest first, and the rival that each one is."""
    meanings: dict[tuple[str, ...], str | None] = {_words(label): None for label in labels}
    meanings |= {_words(rival): rival for rival in rivals}
    ordered = sorted(filter(None, meanings), key=lambda words: -len("".join(words)))
    groups = "|".join(f"({f'{_GAP}*'.join(map(re.escape, words))})" for words in ordered)
    pattern = re.compile(rf"(?<![^\W\d_])(?:{groups})(?![^\W\d_])")
    return pattern, [meanings[words] for words in ordered]


def _words(label: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(_GAP, _plain(label))))


def _plain(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
