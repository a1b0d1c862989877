"""What one page says of where it stands in a document: its numbering, title, numbers and look."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from statistics import median
from typing import NamedTuple

from sourcemark.domain.documents import CELL, Page
from sourcemark.extract.labels.phrase_index import PhraseIndex, fold, key_of, words_of
from sourcemark.extract.labels.vocabulary import lexicon, phrases

# A letter's title and numbers come below two addresses. A contract's title is higher up.
_HEAD_LINES, _TOP_LINES, _FOOT_LINES = 32, 12, 6
_LINE_LENGTH = 300
_OPENING = 2000
# A page that cites this many invoices lists them, and is none of them.
_A_LIST = 3

_CODE = re.compile(r"[\s:#.\-–/]*((?:[A-Za-z]{1,5}[-/_.]?|[A-Z]{2,3} )?\d[\w/.-]*)(?![\w,%])")
_DATE_OR_AMOUNT = re.compile(r"\d\d?([./-])\d\d?\1\d{2,4}|\d{4}-\d\d-\d\d|\d+\.\d\d|\d\d?\.?")
_DATE = re.compile(
    r"\b\d\d?[./-]\d\d?[./-]\d{2,4}\b|\b\d\d? \w{3,9} \d{4}|\b\d{4}-\d\d-\d\d|\d, \d{4}"
)
_FILED = re.compile(r"(?i)\W*ex(hibit)?\W*(10|99)\.\d")  # a filing's number for a whole contract
_MISREAD = str.maketrans("oilsb", "01158")


class Numbering(NamedTuple):
    page: int
    of: int | None
    quote: str


class Title(NamedTuple):
    kind: str
    quote: str


@cache
def _titles() -> PhraseIndex[str]:
    """Each title or caption of a number, meaning the kind of document that it names."""
    meanings = {key: key for key in phrases("kinds.invoice.others", "packets.titles")}
    for kind, *names in (
        ("contract", "kinds.contract.titles"),
        ("report", "packets.reports"),
        ("invoice", "kinds.invoice.titles", "invoice_number.labels", "packets.receipts"),
    ):
        meanings |= dict.fromkeys(phrases(*names), kind)
    return PhraseIndex(meanings)


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    names = ("packets.page", "packets.of", "words.number")
    page, of, number = ("|".join(sorted(phrases(name), reverse=True)) for name in names)
    labelled = rf"(?:^|\t|  |[-|,] |\d )(?:{page})[\s.:]*(?:(?:{number})[\s.:]*)?(\d{{1,3}})"
    total = rf"\s*(?:/|{of})\s*(\d{{1,3}})(?![\d/.,])"
    return (
        re.compile(rf"(?i)(?:\b(?:{page})[\s.:]*|^\s*(?=[\w /]{{3,10}}$))(\d{{1,3}}){total}"),
        re.compile(rf"(?i){labelled}()\s*(?:\t|$)"),
    )


def _says(name: str, text: str) -> bool:
    return any(lexicon(name).find(text, 0, len(text)))


class Cues:
    """A page's cues, each worked out when it is first asked for."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.lines = [fold(line[:_LINE_LENGTH]) for line in page.text.split("\n") if line.strip()]
        self._text = "\n".join(self.lines)

    @cached_property
    def blank(self) -> bool:
        """Empty but for specks, or a sheet that says that it is blank or a separator."""
        letters = sum(map(str.isalnum, self._text[:400]))
        return letters < 8 or (len(self._text) < 100 and _says("packets.blank", self._text))

    @cached_property
    def numbering(self) -> Numbering | None:
        edges = [*self.lines[:_HEAD_LINES], *self.lines[-_FOOT_LINES:]]
        outer = [*self.lines[:_FOOT_LINES], *self.lines[-_FOOT_LINES:]]
        for pattern, lines in zip(_patterns(), (edges, outer), strict=True):
            for found in filter(None, map(pattern.search, lines)):
                page, of = int(found[1]), int(found[2]) if found[2] else None
                labelled = any(map(str.isalpha, found[0])) or found.string in (outer[0], outer[-1])
                if labelled and 0 < page <= (of or page):
                    return Numbering(page, of, " ".join(found[0].split()))
        return None

    @cached_property
    def _named(self) -> list[tuple[int, str, str, str, str]]:
        """Each title word in the head: its line, its kind, and the cell before, in and after it."""
        return [
            (
                row,
                hit.meaning,
                cell[: hit.start].strip(" *-="),
                cell[hit.start : hit.end],
                cell[hit.end :] + rest,
            )
            for row, line in enumerate(self.lines[:_HEAD_LINES])
            for cell, rest in _cells(line)
            for hit in _titles().find(cell, 0, len(cell))
        ]

    @cached_property
    def numbers(self) -> dict[str, tuple[str, str]]:
        """For each kind of number in the head, the first: as compared, and as written."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for row, kind, before, words, rest in self._named:
            if len(before.split()) > (not self.prose) or _says("invoice_number.rivals", before):
                continue
            sign = next(lexicon("words.number").find(rest, 0, min(len(rest), 16)), None)
            after = rest[sign.end :] if sign and not rest[: sign.start].strip(" .-") else rest
            captioned = after is not rest or key_of(words) in phrases("invoice_number.labels")
            code = _CODE.match(after) or (captioned and _CODE.match(self._below(row, words)))
            if code and not _DATE_OR_AMOUNT.fullmatch(written := code[1].rstrip("./-")):
                name = kind if kind == "invoice" else key_of(before) + kind
                found[name].setdefault(key_of(written).translate(_MISREAD), written)
            elif code and captioned and written.isdigit():
                found[kind].setdefault(written, written)
        return {name: next(iter(own.items())) for name, own in found.items() if len(own) < _A_LIST}

    def _below(self, row: int, caption: str) -> str:
        line, under = self.lines[row], "".join(self.lines[row + 1 : row + 2]).split(CELL)
        column = line.count(CELL, 0, line.find(caption))
        return under[column] if column < len(under) else ""

    @cached_property
    def title(self) -> Title | None:
        """A title that stands alone, or else one that goes with the page's number."""
        numbered = None
        for row, kind, before, words, rest in self._named:
            after = rest.partition(CELL)[0].strip(" .*-=")
            quote = " ".join(filter(None, (before, words, after)))
            if not quote[0].isupper() or len(quote) > 90:
                continue
            alone = CELL not in self.lines[row].strip()
            if kind == "report" and row < _TOP_LINES and alone and not before:
                return Title(kind, quote)
            if kind == "contract" and row < _TOP_LINES and alone and self._opens_contract(quote):
                return Title(kind, quote)
            if kind == "report" or len(before.split()) > 1 or (kind == "contract" and self.prose):
                continue
            caption = key_of(words) in phrases("invoice_number.labels")
            high = kind == "invoice" or row < _TOP_LINES
            if not after and not caption and (alone or (high and words.isupper())):
                return Title(kind, quote)
            if kind in self.numbers and (not numbered or kind == "invoice" != numbered.kind):
                numbered = Title(kind, quote)
        return numbered

    def _opens_contract(self, line: str) -> bool:
        """A heading that is followed by the parties, as that of a clause is not."""
        long = [word for word in line.split() if len(word) > 3]
        heading = all(not word[0].islower() for word in long) and len(long) < 12
        if len(long) <= 4 and not self.lines[0].endswith(".") and line in self.lines[:3]:
            heading = True  # French or Italian capitalises only the first word
        clause = _says("packets.clauses", line) or line.endswith((",", ";"))
        opened = _says("packets.parties", self._text[:_OPENING]) or self.filed
        return heading and not clause and opened

    @cached_property
    def filed(self) -> bool:
        return any(map(_FILED.match, self.lines[:4]))

    @cached_property
    def annexed(self) -> bool:
        """Whether it is headed as an exhibit, as terms of business, or as a continuation."""
        marks, lines = lexicon("packets.annexes"), map(str.strip, self.lines[:4])
        return _says("packets.continued", "\n".join(self.lines[:8])) or any(
            len(line[: hit.start].split()) <= 1
            and len(line) < 90
            and CELL not in line[: hit.end + 9]
            for line in lines
            for hit in marks.find(line, 0, len(line))
        )

    @cached_property
    def prose(self) -> bool:
        running = sum(len(line) for line in self.lines if len(line.rpartition(CELL)[2].split()) > 7)
        return running > max(0.55 * len(self._text), 400)

    @cached_property
    def short(self) -> bool:
        return len(self._text) < 400

    @cached_property
    def signed(self) -> bool:
        return "/s/" in self._text or _says("packets.signed", self._text)

    @cached_property
    def totalled(self) -> bool:
        totals = lexicon("packets.carried", "total.labels", "total.short")
        return any(
            hit.meaning != "packets.carried" and re.search(r"\d[.,]\d\d\b", line[hit.end :])
            for line in self.lines
            for hit in totals.find(line, 0, len(line))
        )

    @cached_property
    def date(self) -> str | None:
        found = _DATE.search(self._text, 0, _OPENING)
        return found and found[0]

    @cached_property
    def letterhead(self) -> frozenset[str]:
        """The words of the first lines."""
        words = words_of(" ".join(self.lines[:_FOOT_LINES]))
        return frozenset(word for word in words if len(word) > 2 and word.isalpha())

    def shares_letterhead(self, other: "Cues") -> bool:
        least = min(len(self.letterhead), len(other.letterhead))
        return len(self.letterhead & other.letterhead) > 0.5 * least

    @cached_property
    def scale(self) -> tuple[float, float] | None:
        """A letter's width and height as shares of the page, which change with the page's size."""
        boxes = [box for box in self.page.boxes[:400] if box.end > box.start]
        widths = [(box.right - box.left) / (box.end - box.start) for box in boxes]
        return (median(widths), median(box.bottom - box.top for box in boxes)) if boxes else None


def _cells(line: str) -> Iterator[tuple[str, str]]:
    """Each cell, and what follows it on the line."""
    for cell in re.finditer(r"(?:[^\t ]| (?! ))+", line):
        yield cell[0].strip(), CELL + line[cell.end() :]
