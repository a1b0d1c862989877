"""The words round a value: its sentence and clause, its caption, and its column's heading."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from sourcemark.domain.documents import Page
from sourcemark.domain.values import Mention
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import unaccented
from sourcemark.extract.labels.qualifiers import Word, read_words
from sourcemark.extract.quotes import Offsets

# Words further from a value than this many characters are about something else.
REACH = 200
# A column's heading is looked for this many characters above.
_TABLE = 5000

CELLS = re.compile(r" *\t *| +\| +|(?<=\S) {3,}")
YEAR = re.compile(r"(?<![\d,.])(?:19|20)\d\d(?![.,]?\d)")
_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]|-\d\d-\d\d|\d\d?,? (?=[^\W\d]|\d{4})|\b[QHT]\d|N ?- ?1")
_WORDS = re.compile(r"[^\W\d_]{2}(?<!\bRM)(?!(?<=\b[A-Z]{2})[A-Z]\b)")  # but for a currency's code
SENTENCE = re.compile(
    r"(?=[.!?;\n])(?:(?:(?<=\w{3})|(?<= [a-z]{2})|(?<=[\d\W]))(?<![ie][nx][ck]l|zzgl)[.!?]\s+"
    r"(?=[A-Z][a-z' ])|(?<=\d{3})\. (?=[A-Z]{3} )|; |\n)"
)
# The first look-ahead only saves time: looking far back from every character is slow.
_WRAP = re.compile(
    r"(?= ?\n)(?:(?<=[^\n\t]{24}[\w,]) ?\n(?=[a-z(])|(?<=[^\n\t]{24} [a-z]{2})\n"
    r"|(?<=[^\n\t]{12}[\w,%€]) ?\n(?=[a-z]+ [a-z][^\n\t:]*\.))"
)
_FOOTNOTE = re.compile(r" ?(\*|[†‡¹²³]|\(\d\)|\[\d\])(?s:.*?)\n\1+ ?(.{1,80})")
_FISCAL = re.compile(r"\bFY ?'?(?=\d\d\b)")
_FIGURE = re.compile(r"\d[\d.,]*(?: \d{3}\b[\d.,]*)*")
_PERIOD = re.compile(rf"{YEAR.pattern}[EFBP]?|\bN(?: ?- ?1)?\b")
_PAUSE = re.compile(r", | [-–—] |\((?![^()]*\))")


def folded_pages(content: Content) -> list[str]:
    return [unaccented(page.text) for page in content.pages]


@lru_cache(maxsize=512)  # the same lines stand above a page's next value
def _parted_headings(line: str) -> list[str]:
    """The line's cells, if they name columns."""
    cells = CELLS.split(_FISCAL.sub("FY20", unaccented(line)).strip())
    figures = (c for c in cells[1:] if not YEAR.search(c))
    if len(cells) < 2 or any(re.search(r"\d", _DATE.sub("", c).strip("2")) for c in figures):
        return []
    units = not any(YEAR.search(c) or re.search(r"[a-z]{3}|N", c) for c in cells[1:])
    return [] if units and not cells[-1].isalpha() else cells


@lru_cache(maxsize=64)
def _spaced_headings(line: str) -> list[str]:
    """The columns that a line names and no gap parts: `FY24 FY25`, or `Budget Actual`."""
    line = _FISCAL.sub("FY20", unaccented(line)).rstrip()
    ends = [period.end() for period in _PERIOD.finditer(line)] or [
        word.end
        for word in read_words(line)
        if word.meaning & {"former", "current", "planned", "basis.net", "basis.gross"}
    ]
    cells = [line[start:end] for start, end in pairwise((0, *ends))]
    joined = any(word.meaning & {"and", "end"} for c in cells[1:] for word in read_words(c)[:1])
    short = all(cell[0] == " " and len(cell.split()) < 6 for cell in cells[1:])
    return cells if ends and len(line) - ends[-1] < 8 and short and not joined else []


class Surroundings:
    """`before` and `after` are the rest of the value's sentence, or its label and its cell."""

    def __init__(self, content: Content, page: Page, span: Offsets, kind: str) -> None:
        self.content, self.page, self.kind = content, page, kind
        self.start, self.end = span
        low, text = max(self.start - REACH, 0), page.text
        window = _WRAP.sub(lambda m: " " * len(m[0]), unaccented(text[low : self.end + REACH]))
        self.value = window[self.start - low : self.end - low]
        self.left = CELLS.split(window[: self.start - low].rpartition("\n")[2])
        self.right = CELLS.split(window[self.end - low :].partition("\n")[0])
        label = next((cell for cell in self.left[::-1] if _WORDS.search(cell)), "")
        self.before = label if label == self.left[-1] else f"{label}: {self.left[-1]}"
        if kind == "text" and not re.search(r":|\w", self.left[-1]) and (party := self._party()):
            self.before, label = (
                (self.before if label.endswith(":") else f"{party}: "),
                label or party,
            )
        self.labelled = bool(label)  # on its own line
        if not label:
            self.before = f"{self.above}: " if self.above else ""
        self.before = SENTENCE.split(self.before + self.value[:2])[-1][: -len(self.value[:2])]
        self.sentence = read_words(self.before)
        self.kinds = {name for word in self.sentence for name in word.meaning}
        self.captioned = self.before.rstrip().endswith(":")
        self.after = SENTENCE.split(self.value[-3:] + self.right[0])[0][len(self.value[-3:]) :]
        if not self.after.strip() and len(self.right) == 2 and not re.search(r"\d", self.right[1]):
            self.after = f" {self.right[1]}" if kind != "text" else ""  # a note in the last cell
        elif note := _FOOTNOTE.match(text, self.end, self.end + _TABLE):
            self.after = f" {unaccented(note[2])}"

    def _party(self) -> str:
        """The heading of the value's block, where blocks stand side by side."""
        for line in self.lines_above[:4]:
            cells = CELLS.split(unaccented(line[-REACH:]))
            sided = (
                any("." in name for word in read_words(c) for name in word.meaning) for c in cells
            )
            titles = (
                c.endswith(":") or (s and len(c.split()) < 3)
                for c, s in zip(cells, sided, strict=True)
            )
            if 1 < len(cells) >= len(self.left) and all(titles):
                return cells[len(self.left) - 1].rstrip(": ")
        return ""

    @cached_property
    def lines_above(self) -> list[str]:
        """Nearest first."""
        return self.page.text[max(self.start - _TABLE, 0) : self.start].split("\n")[-2::-1]

    @cached_property
    def above(self) -> str:
        """The cell over the value, if it may be a caption."""
        line = next(filter(str.strip, self.lines_above[:2]), "")
        cells = CELLS.split(unaccented(line[-REACH:]))
        if len(cells) != len(self.left) + len(self.right) - 1:
            return ""
        cell = cells[len(self.left) - 1].strip()
        named = len(cell.split()) <= 4 and not re.search(r"[\d:.]", cell)
        return cell.rstrip(": ") if named or cell.endswith(":") else ""

    @cached_property
    def headings(self) -> tuple[str, list[str]]:
        """The heading of a figure's column, and all those of its table, counted from the right."""
        width = len(self.left) + len(self.right) - 1
        beside = sum(bool(re.search(r"\d", cell)) for cell in (*self.left[1:-1], *self.right[1:]))
        for line in self.lines_above if beside and self.kind != "text" else ():
            if cells := _parted_headings(line[-REACH * 2 :]):
                fits = abs(len(cells) - width) < 2 and len(self.right) <= len(cells)
                return (cells[-len(self.right)], cells) if fits else ("", [])
        if width == 1 and self.kind != "text" and not re.search("[a-z]{2}", self.right[0]):
            rest = len(_FIGURE.findall(self.right[0]))  # in a table spaced by single blanks
            for line in self.lines_above[:20]:
                if max(rest, 1) < len(cells := _spaced_headings(line[-120:])):
                    return cells[-1 - rest], cells
        return "", []

    @cached_property
    def neighbours(self) -> tuple[Mention | None, Mention | None]:
        """The nearest figures of the value's kind, before it and after it."""
        kinds = () if self.kind in ("text", "boolean", "choice") else (self.kind, "number")
        near = kinds and self.content.mentions_in(
            self.page.number, self.start - REACH, self.end + REACH
        )
        text = self.page.text
        alike = [
            one
            for one in near
            if one.kind in kinds and not YEAR.fullmatch(text[one.start : one.end])
        ]
        return (
            next((one for one in alike[::-1] if one.end <= self.start), None),
            next((one for one in alike if one.start >= self.end), None),
        )

    @cached_property
    def caption(self) -> str:
        return f"{self.before[self.opening :]}; {self.headings[0]}"

    @cached_property
    def opening(self) -> int:
        """Where in `before` the value's own clause starts."""
        row = len(self.left) > 1 and len(self.before) < 40  # "Revenue, net" is one label
        cuts = [0, *(m.end() for m in _PAUSE.finditer("" if row else self.before.rstrip(", (")))]
        cuts += [word.start for word in self.sentence if "current" in word.meaning]
        if not (self.captioned and len(self.before) < 40):  # and so is "Total with post and tax:"
            cuts += [word.end for word in self.sentence if "stops" in word.meaning]
        earlier = self.neighbours[0]
        if earlier and earlier.kind == self.kind and len(self.left) == 1:
            cuts.append(len(self.before) - (self.start - earlier.end))
        return max(cuts)

    @cached_property
    def lead(self) -> list[Word]:
        """The last words of its clause."""
        return [word for word in self.sentence if word.start >= self.opening][-10:]

    @cached_property
    def trail(self) -> list[Word]:
        """The words after it, short of another clause or the next value's label."""
        words, label = read_words(self.after), self.after.find(":")
        if label > 1:
            return [word for word in words if re.search(r"[,)]", self.after[word.end : label])]
        stop = next((at for at, word in enumerate(words) if "stops" in word.meaning), 10)
        return words[: min(stop, 10)]
