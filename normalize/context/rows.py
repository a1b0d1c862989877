"""Tell a page's rows of figures from its header rows, captions and prose."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import Literal, NamedTuple

from sourcemark.normalize.context.captions import says, subject_of
from sourcemark.normalize.context.cells import LONGEST_LABEL
from sourcemark.normalize.context.column_periods import DATED
from sourcemark.normalize.context.scale_headings import scale_headings
from sourcemark.normalize.lexicon.folds import Index

_NUMBER = (
    r"(?:[-+(△▲] ?){0,2}(?:[a-z]{0,2}[$€£¥₹] ?|(?:eur|usd|gbp|chf) )?"
    r"[-(]? ?(?:(?!000)|\.)\d[\d.,']*+"
)
_AFTER = r" ?\)?(?: ?(?:%|[px]\b|eur\b|usd\b|bps|pts))?\)?(?:\*+|-| ?\([a-z]\)|\(\d\)|[¹²³⁴-⁹]⁾?)?"
_CELL = re.compile(
    rf"(?>(?:{_NUMBER}(?>(?: \d[\d.,]*+)*){_AFTER}[ $€£]*+)+)"
    r"|[$€£]? ?(?:-+|n/?[am]|nil|none|<[\d.,]+>)[ %$]*"
)
_SPACED = re.compile(rf"(?<![^ ])(?:{_NUMBER}{_AFTER}(?: ?€)?|-+)(?![^ ])")
_NEXT_FIGURE = re.compile(r"(?<=%) (?=[$€£(\d])|(?<=[\d)]) (?=\$ ?[(\d])")
_SIGN = re.compile(r"[a-z]{0,2}[$€£¥₹]|rs\.?|rmb")
# With the tags of a filing in plain text.
_RULE = re.compile(r"(?:[-=_ |:]|</?(?:s|c|table|caption|fn)>)*")
_WORD = re.compile(r"[a-z]{4}")
_LEADER = re.compile(r"(?: ?\.){3,}")
_GAP = re.compile(r"\t")
_WIDE_GAP = re.compile(r"(?<![ $€£]) {2,}+| \| |(?<=\.{4})(?= ?[$(\d][^a-z]{1,20}  \S)")
_PERIOD = re.compile(
    r"(?:\d\d?\.\d\d?\.\d{0,4} ?- ?)?"
    rf"(?:{DATED}|(?:19|20)\d\d|\d\d\.\d\d\.)(?: ?\(\w\)|[*¹²³]| ?[$€£%])?"
)
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![\d]|[.,]\d)")
_SENTENCE_ENDS = re.compile(
    r"(?<!inc)(?<!ltd)(?<!corp)(?<!\.[a-z])(?<!\.)\.[\")]?\Z|[a-z]{5}\. [a-z]"
)
_MARK = re.compile(r"\(?(?:\d|[a-z]|\*+)\)|\*+|[¹²³⁴-⁹†]")
_UNFINISHED = re.compile(r"\A\Z|;|\d (?:and|or|to)\Z| (?:of|at)\Z")
_TOTAL = re.compile(r"(?=.*(?:[$€£]|\d[.,]\d{3}))[$€£]? ?[-(]?\d[\d.,]*\)?")  # with no label
_NAMED = re.compile(r"(?:notes?|table|level|tier|seite|pagina|schedule) \d+|.* \d+ (?:of|von) \d+")


class RowCell(NamedTuple):
    start: int
    end: int
    words: str  # folded
    column: int
    sign: str = ""  # its currency's, if that is alone in the cell before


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

    def figure_at(self, start: int, end: int) -> int | None:
        """The number of the cell that holds a span."""
        number = bisect_left(self.cells, end, key=lambda cell: cell.start) - 1
        return number if number >= 0 and start < self.cells[number].end else None


def lines_of(page: Index) -> list[PageLine]:
    """Every line of a page."""
    taken = {at for heading in scale_headings(page) for at in range(heading.start, heading.end)}
    lines = re.finditer("(?m)^.*$", page.folded)
    read = [_line(found[0], *found.span(), taken) for found in lines]
    for number, (above, line) in enumerate(pairwise(read), 1):
        if above.kind == "row" and line.kind == "caption" and _TOTAL.fullmatch(line.label):
            total = RowCell(line.start, line.end, line.label, -1)
            read[number] = line._replace(kind="row", label="", cells=(total,))
    return read


def _line(text: str, start: int, end: int, in_headings: set[int]) -> PageLine:
    whole = " ".join(text.split())
    if _RULE.fullmatch(whole):
        return PageLine("blank", start, end, "")
    cells = _cells(text, start)
    width, label = len(cells), cells[0].words[-LONGEST_LABEL:]
    figures = tuple(cell for cell in cells[1:] if _CELL.fullmatch(cell.words))
    filled = [cell for cell in cells if cell.words]
    percents = {one.column for one, after in pairwise(filled) if after.words.lstrip(")")[:1] == "%"}
    figures = tuple(c._replace(words=f"{c.words}%") if c.column in percents else c for c in figures)
    signs = {cell.column + 1: cell.words for cell in filled if _SIGN.fullmatch(cell.words)}
    figures = tuple(c._replace(sign=signs[c.column]) if c.column in signs else c for c in figures)
    if figures:  # a label may be indented by empty cells
        label = " ".join(c.words for c in filled if c.column < figures[0].column and c.words != "$")
        if not _WORD.search(label):  # or follow its note's number
            label = next(
                (c.words for c in filled if c not in figures and _WORD.search(c.words)), label
            )
        label = label[-LONGEST_LABEL:]
        figures = tuple(part for cell in figures for part in _parted(cell, text, start))
    elif len(filled) == 1 and _is_title(filled[0]):
        width, cells = 1, [cells[0]._replace(words=whole)]
    words = len(re.findall(r"[a-z]{2,}", whole))
    if not figures and words > 3 and (width == 1 or _MARK.fullmatch(label) or words > 20):
        if (words > 20 or ". ." not in whole) and _SENTENCE_ENDS.search(whole):
            return PageLine("prose", start, end, whole)
        footnote = len(filled) == 2 and words > 8 and _MARK.fullmatch(label)
        if footnote or says("introduction", whole):
            return PageLine("prose", start, end, whole)
    if width == 1 and (figures := _trailing_figures(text, start)):
        label = text[: figures[0].start - start].strip()[-LONGEST_LABEL:]
        if len(figures) == 1 and (words > 9 or _UNFINISHED.search(label) or _are_periods(figures)):
            return PageLine("caption", start, end, whole)
    # "x 1,000" is a heading, and "Note 5" and "Page 2" are names.
    figures = tuple(c for c in figures if in_headings.isdisjoint(range(c.start, c.end)))
    if len(figures) < 2 and (says("margin", label) or _NAMED.fullmatch(whole)):
        return PageLine("caption", start, end, whole)
    if figures and not _are_periods(figures):
        return PageLine("row", start, end, _LEADER.sub("", label), figures, width)
    if width > 1 or figures:
        others = tuple(cell for cell in cells[1:] if cell.words) or figures
        return PageLine("header" if others else "caption", start, end, label, others, width)
    return PageLine("caption", start, end, whole)


def _is_title(cell: RowCell) -> bool:
    """Whether a line's one cell is a centred title, and no header such as "Growth in %"."""
    heads = cell.column > 1 and subject_of(cell.words) == "ratio"
    return not heads and (says("section", cell.words) or cell.words.count(" ") > 2)


def _cells(text: str, start: int) -> list[RowCell]:
    """Cells parted by bars or tabs or, in a line with none, by wide gaps."""
    if text.startswith("|") and text.count("|") > 2:  # a row in Markdown
        found = enumerate(re.finditer(r"(?<=\|)[^|]*(?=\|)", text))
        return [RowCell(start + c.start(), start + c.end(), c[0].strip(" *"), n) for n, c in found]
    indent = 0 if "\t" in text else min(len(text) - len(text.lstrip()), 12)
    gaps = (_GAP if "\t" in text else _WIDE_GAP).finditer(text.rstrip(" "), indent)
    edges = [0, *(edge for gap in gaps for edge in gap.span()), len(text)]
    spans = enumerate(zip(edges[::2], edges[1::2], strict=True))
    return [RowCell(start + a, start + b, " ".join(text[a:b].split()), n) for n, (a, b) in spans]


def _parted(cell: RowCell, text: str, start: int) -> list[RowCell]:
    """The two figures of "21.0 % $ 14,409", which stood too close for a tab."""
    gap = _NEXT_FIGURE.search(text, cell.start - start, cell.end - start)
    if not gap or not re.search(r"\d", text[gap.end() : cell.end - start]):
        return [cell]
    left = cell._replace(end=start + gap.start(), words=text[cell.start - start : gap.start()])
    right = cell._replace(start=start + gap.end(), words=text[gap.end() : cell.end - start])
    return [left, *_parted(right, text, start)]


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
    # Where most cells are empty each has kept its place, and a header starts a little early.
    sparse = all(line.width > 2 * len(line.cells) + 2 for line in (header, row))
    if sparse and any(0 <= one.column - c.column < 3 for c in cells for one in row.cells[:20]):
        floor = max(figure.column - 3, row.cells[number - 1].column if number else 0)
        return next((c for c in reversed(cells) if floor < c.column <= figure.column), None)
    if len(cells) == len(row.cells):
        return cells[number]
    if header.width == row.width > 1:
        places = (figure.column, figure.column - bool(figure.sign))
        return next((cell for cell in reversed(cells) if cell.column in places), None)
    if (
        len(cells) + 1 == len(row.cells) and 0 < len(header.label) < 40
    ):  # it has no cell over the labels
        return (RowCell(header.start, cells[0].start, header.label, 0), *cells)[number]
    if len(cells) == len(row.cells) + 1 and says("note", cells[0].words):
        return cells[number + 1]
    raise LookupError
