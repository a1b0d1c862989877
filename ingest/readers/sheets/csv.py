"""CSV and TSV, with whichever separator the file uses. Cells stay as they were typed."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from sourcemark.ingest.limits import MAX_CHARACTERS
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import sheet_page

# In order of preference: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_NO_SEPARATOR = "\x1f"
_SAMPLE_ROWS = 200
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# How exports keep a spreadsheet from taking an identifier for a number: ="00123".
_TEXT_FORMULA = re.compile(r'="([^"]*)"')


def read(data: bytes) -> ReaderOutput:
    csv.field_size_limit(MAX_CHARACTERS)
    text = decode(data)
    if declared := _DECLARATION.match(text):
        separator, text = declared[1], text[declared.end() :]
    else:
        separator = _separator(text)
    try:
        return _reading(text, _rows(_lines(text), separator, strict=True))
    except csv.Error:
        # A quotation mark that never closes would swallow every row after it.
        rows = (row for line in _lines(text) for row in _rows([line], separator))
        return _reading(text, rows, "its quotation marks do not pair, so each line is one row")


def _reading(text: str, rows: Iterable[list[str]], *warnings: str) -> ReaderOutput:
    if '="' in text:
        rows = ([_unwrapped(cell) for cell in row] for row in rows)
    page = sheet_page(1, "CSV", enumerate(rows, 1), titled=False)
    return ReaderOutput([page], warnings=dict.fromkeys(warnings))


def _unwrapped(cell: str) -> str:
    return match[1] if (match := _TEXT_FORMULA.fullmatch(cell)) else cell


def _lines(text: str) -> Iterator[str]:
    return (match[0] for match in re.finditer(r".*\n|.+", text))


def _rows(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _separator(text: str) -> str:
    """The separator that parts the most rows into the same number of cells."""
    sample = list(islice((line for line in _lines(text) if line.strip()), _SAMPLE_ROWS))
    scores = {separator: _score(sample, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else _NO_SEPARATOR


def _score(sample: list[str], separator: str) -> float:
    rows = list(csv.reader(sample, delimiter=separator))
    widths: Counter[int] = Counter()
    for row in rows:
        if len(row) > 1:
            widths[len(row)] += 1 if separator == "," and _commas_may_be_text(row) else 3
    if separator == "," and rows and len(rows[0]) == 1 and all(map(_is_one_amount, rows)):
        return 0  # one column of amounts under its heading
    return max(widths.values(), default=0)


def _commas_may_be_text(row: list[str]) -> bool:
    return not re.search(r"(?<!\d)\x1f(?! )|\x1f(?![\d ])", "\x1f".join(row))


def _is_one_amount(row: list[str]) -> bool:
    amount = r"\D{0,4}(\d[\d .]*,\d{1,2}|\d{1,3}(,\d{3})+(\.\d+)?)\D{0,4}"
    return len(row) < 2 or (_commas_may_be_text(row) and bool(re.fullmatch(amount, ",".join(row))))
