"""What stands over and beside a value: its column's heading, its label, a table's scale."""

import re
from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

from sourcemark.normalize.folding import fold, fold_page
from sourcemark.normalize.languages import LANGUAGES, meanings, table, words

_LONGEST_LABEL = 200
_LONGEST_ROW = 20_000  # past this a line is not a table's row, and is not searched for its start
_TABLE = re.compile(r"^(?:[^\t\n]*+\t[^\n]*+(?:\n++|\Z))++", re.MULTILINE)
_HEADER_ROWS = 3
_FIGURE = re.compile(r"[-+(]?\d[\d .,'/-]*\)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
# Every scale heading holds one of these, and looking for them is far quicker than the pattern.
_CUES = re.compile(
    r"000|mil|mio|mrd|ml[nd]|thous|bil|tausend|tsd|duizend|migl|lakh|crore|[€$£]|eur|usd|gbp|chf"
)
_COUNTED = re.compile(r"[\d][ .,]?$")


class ScaleHeading(NamedTuple):
    """Words such as "in thousands of euros"."""

    start: int
    end: int
    power: int
    words: str
    has_exceptions: bool


@cache
def _powers() -> dict[str, int]:
    powers: dict[str, int] = {}
    for key in ("scales", "short_scales"):
        for word, power in meanings(LANGUAGES, "numbers", key):
            powers.setdefault(word, int(power))
    return powers


@cache
def _heading() -> re.Pattern[str]:
    scales = "|".join(
        sorted({w for w, _ in meanings(LANGUAGES, "numbers", "scales")}, key=len)[::-1]
    )
    leads = "|".join(set(words(LANGUAGES, "money", "headings")))
    money = (
        rf"(?:(?:us ?|r)?[€$£]|euros?|rm|{'|'.join(table('currencies')['major'].lower().split())})"
    )
    short = "tsd|mio|mrd|mln|mld|mds?|mn|mm|bn|k|m"
    zeros = r"(?:1[., ]?|' ?)?000(?:[.,']000)?(?:'?s)?"
    return re.compile(
        rf"(?<![a-z0-9])(?:(?:{leads}) (?:{money} ?)?({scales}|tausenden|tsd|mio|mrd|mln|mld)"
        rf"|\( ?({scales})(?= ?\)| of | d[e'i])"
        rf"|{money}[ (]{{0,2}}({scales}|{short}|'? ?000(?:'?s)?)"
        rf"|({scales}|{short}|t)\.? ?(?:of |de |d'|di )?{money}"
        rf"|(?:(?:in|en|x) ?(?:{money} ?)?|\((?=0|')|(?='))({zeros}))(?![a-z0-9]|[.,]\d)"
    )


@lru_cache(maxsize=8)
def scale_headings(text: str) -> tuple[ScaleHeading, ...]:
    """The scale headings on a page, in order."""
    folded, found, searched = fold_page(text), [], 0
    for cue in _CUES.finditer(folded):
        if cue.start() < searched or (cue[0] == "000" and _is_grouped(folded, cue.start())):
            continue
        heading = _heading().search(folded, max(searched, cue.start() - 16), cue.end() + 30)
        if not heading or heading.start() > cue.start():
            continue
        if not (heading := _heading().match(folded, heading.start())):
            continue
        start, searched = heading.span()
        if _states_amount(folded, heading):
            continue
        word = heading[heading.lastindex or 0]
        power = word.count("0") or (3 if word in ("t", "tausenden") else _powers()[word])
        rest = folded[searched : searched + 80].partition("\n")[0]
        excepted = any(word in rest for word in words(LANGUAGES, "money", "except"))
        found.append(ScaleHeading(start, searched, power, text[start:searched], excepted))
    return tuple(found)


def _is_grouped(folded: str, position: int) -> bool:
    """Whether these zeros continue a number other than the 1 of "x 1.000"."""
    before = folded[max(0, position - 3) : position].rstrip(".,")
    return before[-1:].isdigit() and (before[-1] != "1" or before[-2:-1].isdigit())


def _states_amount(folded: str, heading: re.Match[str]) -> bool:
    """Whether the words are part of one amount, as in "5 million euros" or "k€ 500"."""
    before = folded[max(0, heading.start() - 24) : heading.start()]
    if heading[5] and heading[0][0] in "ixe":  # "paid in 1,000 instalments", "2 x 1000 ml"
        return bool(
            re.search(r"\d ?$", before)
            or re.match(r" ?(?!eur|usd)[a-z%]", folded[heading.end() :][:5])
        )
    if not (heading[3] or heading[4]):
        return False
    if _COUNTED.search(before) and not re.search(r"(?<![\d.,])(?:19|20)\d\d $", before):
        return True
    if re.match(r" ?-?\d", folded[heading.end() : heading.end() + 3]):
        return True
    spelled = bool(heading[4]) and len(heading[4]) > 3
    return spelled and bool(re.search(r"[a-z][ \n]$", before))


@lru_cache(maxsize=8)
def _tables(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _TABLE.finditer(text)] if "\t" in text else []


def table_at(text: str, position: int) -> tuple[int, int] | None:
    """The span of the tab-separated rows around a position."""
    tables = _tables(text)
    index = bisect_right(tables, (position, len(text))) - 1
    return tables[index] if index >= 0 and position < tables[index][1] else None


@lru_cache(maxsize=64)
def _header(text: str, start: int, end: int) -> list[tuple[int, list[str]]]:
    """A table's first rows of words, each with the offset at which it ends."""
    rows = []
    for row in text[start : min(end, start + _LONGEST_ROW)].split("\n")[:_HEADER_ROWS]:
        cells = [cell.strip() for cell in row.split("\t")]
        if any(_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell) for cell in cells):
            break
        start += len(row) + 1
        rows.append((start, cells))
        if sum(map(bool, cells)) > len(cells) / 2:
            break
    return rows


class Surroundings(NamedTuple):
    """The words that say what a value is."""

    heading: str  # of its column
    label: str  # before it on its line: a key, or the row's first cell
    neighbours: tuple[str, ...]  # the cells to its right and left
    row: tuple[tuple[str, str], ...]  # each cell of its row, after that column's heading


def surroundings(text: str, start: int, end: int) -> Surroundings:
    """The heading, label and neighbours of the value at text[start:end]."""
    line = text.rfind("\n", max(0, start - _LONGEST_ROW), start) + 1
    rows = table_at(text, start)
    if rows is None or start - line > _LONGEST_ROW:
        return Surroundings("", text[max(line, start - _LONGEST_LABEL) : start], (), ())
    stop = text.find("\n", end, end + _LONGEST_ROW)
    cells = text[line : stop if stop >= 0 else end + _LONGEST_ROW].split("\t")
    column = text.count("\t", line, start)
    headings = [""] * len(cells)
    for header_end, header in _header(text, *rows):
        if header_end <= line:
            for index, cell in enumerate(header[: len(cells)]):
                headings[index] = f"{headings[index]} {cell}".strip()
    label = cells[0] if column else text[line:start]
    neighbours = (*cells[column + 1 : column + 2], *cells[max(0, column - 1) : column])
    return Surroundings(
        headings[column][:_LONGEST_LABEL],
        label[-_LONGEST_LABEL:],
        neighbours,
        tuple(zip(headings, cells, strict=True)),
    )


@lru_cache(maxsize=1024)
def date_key(name: str, language: str | None) -> str | None:
    """ "date" or "time" if a heading or key says that its values are such, or else None."""
    last = re.split(r"\.(?=[^\s.])", name.strip(" :=\"'"))[-1]
    tokens = re.findall("[a-z]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", last)))
    spaced = f" {' '.join(tokens)} "
    if not 0 < len(tokens) <= 4 or any(
        f" {w} " in spaced for w in words(LANGUAGES, "dates", "not_keys")
    ):
        return None
    keys = set(words(LANGUAGES, "dates", "keys")) - (
        set() if language in ("it", "pt") else {"data"}
    )
    if keys.intersection(tokens):
        return "date"
    times = set(words(LANGUAGES, "dates", "time_keys")) - ({"at"} if " " in last else set())
    return "time" if times.intersection(tokens) else None
