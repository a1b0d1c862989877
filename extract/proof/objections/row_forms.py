"""What a line of a table looks like: a row, a heading or a sum."""

import re
from itertools import groupby
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of, unaccented, words_of
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.variants import own_labels
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases
from sourcemark.extract.proof.objections.senses import tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS
from sourcemark.extract.proof.places import Place

LONGEST_ROW = 2000  # characters

_SUMS = (*names_of("total"), *names_of("subtotal"), *names_of("tax"), "words.totals", "around.sums")
_BALANCES = (
    "around.sums",
    "statement.balances",
    "opening_balance.labels",
    "closing_balance.labels",
)
_SUMMARY = frozenset(
    "amount due net gross balance advance paid plus remaining tax whole already received".split()  # noqa: SIM905
)
_DATE, _AMOUNT = "\ue001", "\ue002"
_DECIMALS = re.compile(r"\d[.,]\d\d(?![.,]?\d)")
_OPENING = re.compile(r"[\W\d]*|\W*(?:\d+\W+)?\w+\W+\d[\W\d]*")  # nothing, or a date
_WORD = re.compile(r"[^\W\d_]{4}|[a-z]{2}")


class LineForm(NamedTuple):
    """A line's parts in order: "d" for a date, "n" for another figure, and "t" for words."""

    parts: str
    cells: str  # the same for each cell, with a blank for an empty one; nothing if it has no gaps
    prices: int

    @property
    def is_plain(self) -> bool:
        """Words and one figure, as sums and notes have too."""
        return len(self.parts.replace("t", "")) < 2


def text_of(content: Content, line: Place) -> str:
    return content.page(line.page).text[line.start : line.end]


def form_of(content: Content, line: Place) -> LineForm:
    text = text_of(content, line)
    masked, prices = list(text), 0
    for one in content.mentions_in(*line) if re.search(r"\d", text) else ():
        start, end = one.start - line.start, min(one.end, line.end) - line.start
        mark = {"date": _DATE, "money": _AMOUNT}.get(one.kind, "0")
        masked[start:end] = mark * (end - start)
        prices += one.kind == "money" and not _DECIMALS.search(text, start, end)
    prices += len(_DECIMALS.findall(re.sub(r"\d+\.\d+\.\d*", "", text)))
    cells = CELLS.split("".join(masked))
    if sum(bool(cell.strip()) for cell in cells) > 1:
        sorts = "".join(map(_sort, cells))
        return LineForm(re.sub("t+", "t", sorts.replace(" ", "")), sorts, prices)
    # With no gaps, a whole number among words is one of them.
    words = [(_sort(word), word) for word in "".join(masked).split() if _sort(word) != " "]
    if prices and words[1:] and words[-2][0] == "n" and re.fullmatch("[A-Z]", words[-1][1]):
        words.pop()  # a till's letter for the rate of tax
    last = max((at for at, (sort, _) in enumerate(words) if sort == "t"), default=0)
    sorts = "".join(
        "t" if sort == "n" and 0 < at < last and _AMOUNT not in word else sort
        for at, (sort, word) in enumerate(words)
    )
    return LineForm(
        "".join(s if s == "t" else "".join(run) for s, run in groupby(sorts)), "", prices
    )


def _sort(cell: str) -> str:
    if _WORD.search(cell):
        return "t"
    if _DATE in cell:
        return "d"
    if _AMOUNT in cell or re.search(r"\d", cell):
        return "n"
    return "t" if any(map(str.isalpha, cell)) else " "


def label_of(line: str) -> str:
    """The key of its first words."""
    label = re.search(r"[^\W\d][^\d\t€$£]*", line)
    return key_of(label[0]) if label else ""


def is_sum(line: str) -> bool:
    return label_of(line) in phrases(*_SUMS)


def ends_in_sum(line: str) -> bool:
    """Whether its last two cells are a sum's label and figure, whatever stands to their left."""
    return any(key_of(cell) in phrases(*_SUMS) for cell in CELLS.split(line.rstrip())[-2:-1])


def is_balance(line: str) -> bool:
    """Whether it opens, closes or carries a running sum."""
    words = unaccented(line[:100])
    if any(key_of(cell) in phrases("rows.balances") for cell in CELLS.split(words)):
        return True
    return any(_OPENING.fullmatch(words, 0, hit.start) for hit in lexicon(*_BALANCES).find(words))


def opens_with(line: str, *lists: str) -> bool:
    words = unaccented(line[:100])
    return any(not key_of(words[: hit.start]) for hit in lexicon(*lists).find(words))


def is_extra(line: str) -> bool:
    """Whether it reads as a tip, postage or a tax, as `Packing tape` and `Tax advice` do not."""
    label = unaccented(re.split(r"[\d\t]| (?:on|at) ", line[:100])[0])
    taxes = lexicon(*names_of("tax")).find(label)
    words = lexicon("rows.extras", "shipping.labels", "discount.labels").read(label, 0, len(label))
    others = {key_of(label[start:end]) for start, end, extra in words if not extra}
    if any(extra for _, _, extra in words) and others <= phrases("rows.beside_extras"):
        return True
    return any(not key_of(label[hit.end :]).removesuffix("rate") for hit in taxes)


def reads_as_sum(line: str) -> bool:
    """Whether its words are those of a sum or a payment, though no list has them as a label."""
    senses = [
        token.senses for token in tokens_of(re.split(", (?=[a-z])", unaccented(line[:200]))[0])
    ]
    summary = 0 < len(senses) < 4 and all(each & _SUMMARY for each in senses)
    last = words_of(re.split(r"[\d\t]", line[:200])[0])[-1:]  # "Design subtotal"
    summary = summary or not phrases("subtotal.labels").isdisjoint(last)
    return summary or any("whole" in each for each in senses[:2])


def bare(column: Field) -> Field:
    return Field(column.name.rpartition(".")[2], column.type, column.description, column.labels)


def headings_of(column: Field) -> frozenset[str]:
    """The keys of the headings that name a column."""
    usual = phrases(*names_of(concept_of(bare(column), column=True).name))
    return usual.union(map("".join, own_labels(bare(column))))
