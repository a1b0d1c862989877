"""What one page says of where it stands in a document: its numbering, title, numbers and look."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from statistics import median
from typing import NamedTuple

from sourcemark.domain.documents import CELL, Page
from sourcemark.extract.labels.phrase_index import Hit, PhraseIndex, key_of, unaccented, words_of
from sourcemark.extract.labels.vocabulary import every_label, lexicon, list_names, phrases, says

# A letter's title and numbers come below two addresses. A contract's title is higher up.
_HEAD_LINES, _TOP_LINES, _FOOT_LINES = 32, 12, 6
_LINE_LENGTH = 300
_OPENING, _PREAMBLE = 2000, 700
# A page that cites this many invoices lists them, and is none of them.
_A_LIST = 3
REPORT = "financial_report"
DEMANDS = ("invoice", "pro_forma", "credit_note")

_CODE = re.compile(
    r"[\s:#.\-–/]*((?:[A-Z]{2,3} |(?:[A-Za-z]{1,5}[-/_.]?){1,3})?\d[\w/.-]*)(?![\w%]|,\d)"
)
_ROW = re.compile(r"[^:]*\t[^:]*\t[^\t:a-z]*\d[.,]\d\d\W*")  # of a table, ending in an amount
_DATE_OR_AMOUNT = re.compile(r"\d\d?([./-])\d\d?\1\d{2,4}|\d{4}-\d\d-\d\d|\d+\.\d\d|\d\d?\.?")
_DATE = re.compile(
    r"\b\d\d?[./-]\d\d?[./-]\d{2,4}\b|\b\d\d? \w{3,9} \d{4}|\b\d{4}-\d\d-\d\d|\d, \d{4}"
)
# A filing's number for a whole contract.
_FILED = re.compile(r"(?i)[\W\d]*ex(?:hibit)?\W*(\d\d?)\.\d")
_MISREAD = str.maketrans("oilsb", "01158")


class Numbering(NamedTuple):
    page: int
    of: int | None
    quote: str


class Title(NamedTuple):
    kind: str
    quote: str
    plain: bool = True  # or else it captions a number, which may be another document's
    parties: bool = False  # follow it, as they do a contract's


class _Named(NamedTuple):
    """A kind's name in a page's head, with what precedes it in its cell and follows on its line."""

    row: int
    kind: str
    before: str
    words: str
    rest: str


@cache
def _titles() -> PhraseIndex[str]:
    """Each title or caption of a number, meaning the kind of document that it names."""
    meanings = dict.fromkeys(phrases("invoice_number.labels"), "invoice")
    meanings |= dict.fromkeys(phrases("packets.orders"), "purchase_order")
    for name in reversed(list_names("sorts.")):
        if name.endswith(".titles"):
            meanings |= dict.fromkeys(phrases(name), name.split(".")[1])
    credits = tuple(phrases("sorts.credit_note.titles"))
    return PhraseIndex(
        {k: "credit_note" if k.startswith(credits) else v for k, v in meanings.items()}
    )


def _kinds_in(cell: str) -> Iterator[Hit[str]]:
    yield from _titles().find(cell)
    word = cell.partition(" ")[0].lower()  # a compound, such as "Mietvertrag"
    if word not in _titles().meanings and word not in phrases("sorts.words.lookalikes"):
        for kind in ("invoice", "contract"):
            if word.endswith(tuple(phrases(f"sorts.{kind}.endings"))):
                yield Hit(0, len(word), kind)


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


class Cues:
    """A page's cues, each worked out when it is first asked for."""

    def __init__(self, page: Page) -> None:
        self.page = page
        lines = filter(str.strip, page.text.split("\n"))
        self.lines = [unaccented(line[:_LINE_LENGTH]) for line in lines]
        self._text = "\n".join(self.lines)

    @cached_property
    def blank(self) -> bool:
        """Empty but for specks, or a sheet that says that it is blank or a separator."""
        letters = sum(map(str.isalnum, self._text[:400]))
        return letters < 8 or (len(self._text) < 100 and says(self._text, "packets.blank"))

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
    def _named(self) -> list[_Named]:
        return [
            _Named(row, kind, cell[:start].strip(" *-="), cell[start:end], cell[end:] + rest)
            for row, line in enumerate(self.lines[:_HEAD_LINES])
            if not _ROW.fullmatch(line)
            for cell, rest in _cells(line)
            for start, end, kind in _kinds_in(cell)
        ]

    @cached_property
    def numbers(self) -> dict[str, tuple[str, str]]:
        """For each kind of number in the head, the first: as compared, and as written."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for row, kind, before, words, rest in self._named:
            cited = says(before, "invoice_number.rivals", "sorts.words.references")
            if cited or len(before.split()) > (not self.prose):
                continue
            after = _past_sign(rest, qualified=kind in DEMANDS and not before)
            captioned = after != rest or key_of(words) in phrases("invoice_number.labels")
            code = _CODE.match(after) or (captioned and _CODE.match(self._below(row, words)))
            if not code and not rest.strip():  # a title, with "No. 12" under it
                code, captioned = self._code_under(row), True
            written = code[1].rstrip("./-") if code else ""
            whole = captioned and written.isdigit()
            if written and (whole or not _DATE_OR_AMOUNT.fullmatch(written)):
                name = kind if kind in DEMANDS or not before else key_of(before) + kind
                found[name].setdefault(key_of(written).translate(_MISREAD), written)
        return {name: next(iter(own.items())) for name, own in found.items() if len(own) < _A_LIST}

    def _code_under(self, row: int) -> re.Match[str] | None:
        under = map("".join, chain.from_iterable(map(_cells, self.lines[row + 1 : row + 5])))
        codes = (_CODE.match(past) for each in under if (past := _past_sign(each)) != each)
        return next(codes, None)

    def _below(self, row: int, caption: str) -> str:
        line, under = self.lines[row], "".join(self.lines[row + 1 : row + 2]).split(CELL)
        column = line.count(CELL, 0, line.find(caption))
        return under[column] if column < len(under) else ""

    @cached_property
    def title(self) -> Title | None:
        """A title that stands alone, or else one that goes with a number."""
        numbered = []
        for row, kind, before, words, rest in self._named:
            after = rest.partition(CELL)[0].strip(" .*-=")
            quote = " ".join(filter(None, (before, words, after)))
            if not quote[0].isupper() or len(quote) > 90:
                continue
            alone, top = CELL not in self.lines[row].strip(), row < _TOP_LINES
            if kind == REPORT and top and alone and not before:
                return Title(kind, quote)
            if kind == "contract" and top and alone and self._opens_contract(row):
                return Title(kind, quote, parties=True)
            if kind == REPORT or len(before.split()) > 1 or (kind == "contract" and self.prose):
                continue
            caption = key_of(words) in phrases("invoice_number.labels")
            bare = (
                key_of(after) in phrases("sorts.words.fillers") - phrases("words.number")
                or not after
            )
            capitals = words.isupper() and (top or kind in DEMANDS)
            if bare and not caption and (alone or capitals) and (top or not self.prose):
                return Title(kind, quote)
            if kind in self.numbers:
                numbered.append(Title(kind, quote, plain=False))
        # An invoice cites its order, and a credit note its invoice, but not the other way round.
        ranks = {kind: -rank for rank, kind in enumerate(DEMANDS, 1)}
        heading = [one for one in numbered[:1] if ":" not in one.quote and one.kind != "contract"]
        return min(heading or numbered, key=lambda each: ranks.get(each.kind, 0), default=None)

    def _opens_contract(self, row: int) -> bool:
        """A heading followed by the parties, as a clause's heading or a running head is not."""
        line = self.lines[row].strip()
        long = [word for word in line.split() if len(word) > 3]
        # French or Italian capitalises only the first word.
        heading = (len(long) <= 5 and row < 3) or not any(word[0].islower() for word in long)
        if not heading or line.endswith((",", ";")) or says(line, "packets.clauses"):
            return False
        above, below = self.lines[:row], "\n".join(self.lines[row + 1 :])[:_PREAMBLE]
        running = sum(len(each.split()) > 9 for each in above) > 2 or says(line, "packets.page")
        return bool(self.filed) or (not running and says(below, "packets.parties"))

    @cached_property
    def filed(self) -> int | None:
        return next((int(found[1]) for found in map(_FILED.match, self.lines[:4]) if found), None)

    @cached_property
    def annexed(self) -> bool:
        """Whether it is headed as an exhibit, as terms of business, or as a continuation."""
        marks, lines = lexicon("packets.annexes"), map(str.strip, self.lines[:4])
        return says("\n".join(self.lines[:8]), "packets.continued") or any(
            len(line[: hit.start].split()) <= 1
            and len(line) < 90
            and CELL not in line[: hit.end + 9]
            for line in lines
            for hit in marks.find(line)
        )

    @cached_property
    def prose(self) -> bool:
        running = sum(len(line) for line in self.lines if len(line.rpartition(CELL)[2].split()) > 7)
        return running > max(0.55 * len(self._text), 400)

    @cached_property
    def cover(self) -> bool:
        """A few words and no figures, as on a title page."""
        text = self._text
        return len(text) < 400 and not re.search(r"\d[.,]\d\d\b(?<!it \d\d\.\d\d)", text)

    @cached_property
    def letter(self) -> bool:
        return says(self._text, "sorts.reminder.covers", "sorts.letter.covers")

    @cached_property
    def signed(self) -> bool:
        return "/s/" in self._text or says(self._text, "packets.signed")

    @cached_property
    def totalled(self) -> bool:
        totals = lexicon("packets.carried", "total.labels", "total.short")
        return any(
            hit.meaning != "packets.carried" and re.search(r"\d[.,]\d\d\b", line[hit.end :])
            for line in self.lines
            for hit in totals.find(line)
        )

    @cached_property
    def date(self) -> str | None:
        found = _DATE.search(self._text, 0, _OPENING)
        return found and found[0]

    @cached_property
    def letterhead(self) -> frozenset[str]:
        """The words of the first lines."""
        words = words_of(" ".join(self.lines[:_FOOT_LINES]))
        own = frozenset(word for word in words if len(word) > 2 and word.isalpha())
        return own - _titles().meanings.keys() - every_label() or own

    def shares_letterhead(self, other: "Cues") -> bool:
        least = min(len(self.letterhead), len(other.letterhead))
        return len(self.letterhead & other.letterhead) > 0.5 * least

    def repeats(self, other: "Cues") -> bool:
        return len(set(self.lines) & set(other.lines)) > 0.8 * len(set(self.lines))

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


def _past_sign(text: str, *, qualified: bool = False) -> str:
    """The text after the "No." with which it opens, or which follows a few qualifying words."""
    if not (sign := next(lexicon("words.number").find(text, 0, min(len(text), 60)), None)):
        return text
    between = text[: sign.start].strip(" .-\t")
    # "Invoice (goods) No. 5" is an invoice's number, and "Invoice for order no. 5" is not.
    others = ("invoice_number.rivals", "sorts.words.references", "kinds.invoice.subjects")
    plain = qualified and text[:1] == " " and not re.search(r"[\t:]|(?<![(\d])\d", between)
    if between and (not plain or says(between, *others)):
        return text
    return text[sign.end :]
