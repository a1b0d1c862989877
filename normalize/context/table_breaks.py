"""Tell whether a table goes on across the lines, or the page break, between two rows."""

import re
from typing import NamedTuple

from sourcemark.normalize.context.blocks import Block
from sourcemark.normalize.context.captions import says, subject_of
from sourcemark.normalize.context.column_periods import DATED
from sourcemark.normalize.context.rows import PageLine

_DOTTED_DATE = re.compile(rf"{DATED}|\d\d?\.\d\d?\.")


class PageBreak(NamedTuple):
    """What is known of the pages at a gap between two rows."""

    turned: int | None  # how many of the gap's lines are on earlier pages
    margins: set[str]  # the letters of the lines seen at a page's top or foot

    def is_margin(self, line: PageLine) -> bool:
        """Whether a line is blank, a running head or a footer."""
        letters = letters_of(line)
        repeated = self.turned is not None and letters in self.margins
        return line.kind == "blank" or not letters or repeated or says("margin", line.label)

    def continues(self, block: Block, gap: list[PageLine], row: PageLine) -> bool:
        """Whether only sub-headings, margins or a repeated header lie between two rows."""
        if not gap and self.turned is None:
            return True
        if len(gap) == 1 and gap[0].kind == "prose" and self.turned is None:
            # "Commitments (see Note 7)." is a row with no figures.
            short = gap[0].label.count(" ") < 8 and not gap[0].mark
            return short and gap[0].label.endswith(").") and bool(shapes_of(row) & block.shapes)
        known = {letters_of(line) for line in block.above}
        if self.turned is not None:
            foot, gap = gap[: self.turned], gap[self.turned :]
            said = [line for line in foot[-2:] + gap if says("continued", line.label)]
            if said and all(line.kind != "prose" or self.is_margin(line) for line in gap):
                titles = [line for line in gap if says("title", line.label) and line not in said]
                return len(foot) < 9 and all(letters_of(line) in known for line in titles)
            body = [line for line in foot if not (self.is_margin(line) or line.mark)]
            if len(foot) > 9 or len(body) > 2 or any(line.kind == "prose" for line in body):
                return False
        headers = [line for line in gap if line.kind == "header" and not says("margin", line.label)]
        new = [ln for ln in gap if not self.is_margin(ln) and letters_of(ln) not in known]
        columns = {letters_of(line, label=False) for line in block.above if line.kind == "header"}
        for line in new:
            if line.kind == "prose" or says("title", line.label):
                return False
            if line.kind == "header" and letters_of(line, label=False) not in columns:
                # A label that runs into a cell, or a row whose cells are words.
                if self.turned is not None or len(gap) > 1 or not is_stray(line):
                    return False
                headers = []
                continue
            titled = self.turned is not None or (headers and line.start <= headers[-1].start)
            if titled and not (says("section", line.label) or line.label.endswith(":")):
                return False
            over_header = headers and line.kind == "caption" and line.start < headers[0].start
            if over_header and (len(line.label.split()) > 6 or subject_of(line.label)):
                return False
        parted = self.turned is not None or headers or any(line.kind == "blank" for line in gap)
        return not parted or bool(shapes_of(row) & block.shapes)


def letters_of(line: PageLine, *, label: bool = True) -> str:
    """A line without its figures, to know it again on another page."""
    words = line.label * label + "".join(cell.words for cell in line.cells)
    return re.sub(r"[^a-z%]", "", words)


def shapes_of(row: PageLine) -> set[tuple[str, int]]:
    """How many figures and cells a row has, to know its table again after a gap."""
    return {("figures", len(row.cells)), *([("cells", row.width)] if row.width > 1 else [])}


def is_stray(line: PageLine) -> bool:
    """Whether a line of several cells is part of a label, or a row of words or scaled figures."""
    undated = (_DOTTED_DATE.sub("", cell.words) for cell in line.cells)
    figures = any(re.search(r"\d[.,]\d|^[$€£]", words) for words in undated)
    return figures and bool(line.label)
