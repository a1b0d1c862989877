"""Tell a page's rows of figures from its header rows, captions and prose."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from sourcemark.normalize.context.captions import says
from sourcemark.normalize.context.cells import LONGEST_LABEL
from sourcemark.normalize.context.scale_headings import scale_headings
from sourcemark.normalize.lexicon.folds import Index

_NUMBER = r"(?:[-+(] ?){0,2}(?:[a-z]{0,2}[$€£¥₹] ?|(?:eur|usd|gbp|chf) )?[-(]? ?(?!000)\d[\d.,']*+"
_AFTER = r" ?\)?(?: ?(?:%|[px]\b|eur\b|usd\b|bps|pts))?\)?(?:\*+|-| ?\([a-z]\)|\(\d\)|[¹²³])?"
_CELL = re.compile(
    rf"(?>(?:{_NUMBER}(?>(?: \d[\d.,]*+)*){_AFTER}[ $€£]*+)+)"
    r"|[$€£]? ?(?:-+|n/?[am]|nil|none)[ %$]*"
)
_SPACED = re.compile(rf"(?<![^ ])(?:{_NUMBER}{_AFTER}(?: ?€)?|-+)(?![^ ])")
_GAP = re.compile(r"\t")
_WIDE_GAP = re.compile(r"(?<![ $€£]) {2,}+| \| ")
_PERIOD = re.compile(
    r"(?:\d\d?[./]\d\d?[./])?((?:19|20)\d\d)(?: ?\(\w\)|\*| ?[$€£%])?|\d\d\.\d\d\.(?:\d\d)?"
)
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![\d]|[.,]\d)")
_SENTENCE_ENDS = re.compile(
    r"(?<!inc)(?<!ltd)(?<!corp)(?<!\.[a-z])(?<!\.)\.[\")]?\Z|[a-z]{5}\. [a-z]"
)
_MARK = re.compile(r"\(?(?:\d|[a-z]|\*+)\)|\*+|[¹²³†]")
_UNFINISHED = re.compile(r"\A\Z|;|\d (?:and|or|to)\Z| (?:of|at)\Z")
_NAMED = re.compile(r"(?:notes?|table|level|tier|seite|pagina|schedule) \d+|.* \d+ (?:of|von) \d+")


class RowCell(NamedTuple):
    start: int
    end: int
    words: str  # folded
    column: int


class PageLine(NamedTuple):
    """A line of a page. A caption is a title, a sub-heading or the start of a wrapped label."""

    kind: Literal["row", "header", "caption", "prose", "blank"]
    start: int
    end: int
    label: str  # folded: its first cell, or all of it
    cells: tuple[RowCell, ...] = ()  # a row's figures, or a header's other words
    width: int = 1

    @property
    def mark(self) -> str:
        """The "(1)" or "*" with which a footnote starts."""
        found = _MARK.match(self.label)
        return found[0] if found else ""


def lines_of(page: Index) -> list[PageLine]:
    """Every line of a page."""
    ends = {heading.end for heading in scale_headings(page)}
    lines = re.finditer("(?m)^.*$", page.folded)
    return [_line(found[0], *found.span(), ends) for found in lines]


def _line(text: str, start: int, end: int, heading_ends: set[int]) -> PageLine:
    whole = " ".join(text.split())
    if not re.search(r"[^-=_ |]", whole):
        return PageLine("blank", start, end, "")
    cells = _cells(text, start)
    width, label = len(cells), cells[0].words[-LONGEST_LABEL:]
    figures = tuple(cell for cell in cells[1:] if _CELL.fullmatch(cell.words))
    filled = [cell for cell in cells if cell.words]
    percents = {one.column for one, after in pairwise(filled) if after.words.lstrip(")")[:1] == "%"}
    figures = tuple(c._replace(words=f"{c.words}%") if c.column in percents else c for c in figures)
    if figures:  # a label may be indented by empty cells
        label = " ".join(c.words for c in filled if c.column < figures[0].column and c.words != "$")
        label = label[-LONGEST_LABEL:]
    elif len(filled) == 1 and (says("section", whole) or whole.count(" ") > 2):
        width, cells = 1, [cells[0]._replace(words=whole)]  # a centred title
    words = len(re.findall(r"[a-z]{2,}", whole))
    if not figures and words > 3 and (width == 1 or _MARK.fullmatch(label) or words > 20):
        if (words > 20 or ". ." not in whole) and _SENTENCE_ENDS.search(whole):
            return PageLine("prose", start, end, whole)
        if says("introduction", whole):
            return PageLine("prose", start, end, whole)
    if width == 1 and (figures := _trailing_figures(text, start)):
        label = text[: figures[0].start - start].strip()[-LONGEST_LABEL:]
        if len(figures) == 1 and (words > 9 or _UNFINISHED.search(label) or _are_periods(figures)):
            return PageLine("caption", start, end, whole)
    # "x 1,000" is a heading, and "Note 5" and "Page 2" are names.
    figures = tuple(c for c in figures if not heading_ends & {c.end - 1, c.end})
    if len(figures) < 2 and (says("margin", label) or _NAMED.fullmatch(whole)):
        return PageLine("caption", start, end, whole)
    if figures and not _are_periods(figures):
        return PageLine("row", start, end, label, figures, width)
    if width > 1 or figures:
        others = tuple(cell for cell in cells[1:] if cell.words) or figures
        return PageLine("header" if others else "caption", start, end, label, others, width)
    return PageLine("caption", start, end, whole)


def _cells(text: str, start: int) -> list[RowCell]:
    """Cells parted by tabs or, in a line with none, by wide gaps."""
    indent = 0 if "\t" in text else min(len(text) - len(text.lstrip()), 12)
    gaps = (_GAP if "\t" in text else _WIDE_GAP).finditer(text.rstrip(" "), indent)
    edges = [0, *(edge for gap in gaps for edge in gap.span()), len(text)]
    spans = enumerate(zip(edges[::2], edges[1::2], strict=True))
    return [RowCell(start + a, start + b, " ".join(text[a:b].split()), n) for n, (a, b) in spans]


def _trailing_figures(text: str, start: int) -> tuple[RowCell, ...]:
    """The figures that end a line laid out with single spaces."""
    figures, end = [], len(text)
    for found in reversed(list(_SPACED.finditer(text))):
        if text[found.end() : end].strip(" $") or found[0].endswith(","):
            break
        figures.append(RowCell(start + found.start(), start + found.end(), found[0].strip(), -1))
        end = found.start()
    return tuple(reversed(figures))


def _are_periods(figures: tuple[RowCell, ...]) -> bool:
    """Whether the figures are dates, or years that follow each other."""
    parts = [part for cell in figures for part in re.split(r" (?=\d{4})", cell.words)]
    years = sorted({int(year) for part in parts for year in _YEAR.findall(part)})
    return all(map(_PERIOD.fullmatch, parts)) and (not years or years[-1] - years[0] <= len(years))


def over(header: PageLine, row: PageLine, number: int) -> RowCell | None:
    """The header's cell over a row's nth figure. LookupError if the two do not line up."""
    cells, figure = header.cells, row.cells[number]
    if len(cells) == len(row.cells):
        return cells[number]
    if header.width == row.width > 1:
        return next((cell for cell in cells if cell.column == figure.column), None)
    if len(cells) + 1 == len(row.cells) and header.label:  # it has no cell over the labels
        return (RowCell(header.start, cells[0].start, header.label, 0), *cells)[number]
    if len(cells) == len(row.cells) + 1 and says("note", cells[0].words):
        return cells[number + 1]
    raise LookupError
