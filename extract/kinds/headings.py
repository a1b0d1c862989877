"""The cells near the top of a page that name a kind, and how much each looks like a title."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sourcemark.extract.kinds.vocabulary import KindVocabulary, Sort
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import lexicon, phrases

# What a cell weighs: a title alone; with other words; the label of a number; any other label.
_ALONE, _HEADING, _NUMBERED, _LABEL, REFERENCE = 4.5, 3.5, 2.1, 2.0, 1.0
_COVER, _PER_LINE, _OVER_INVOICE = 5.4, 0.04, 2.5
_LINES, _TOP_LINES, _LONGEST = 50, 30, 110
_WIDEST_LETTERHEAD = 5  # cells
_NOTE = 2000  # a covering note has fewer characters
_NOTES = ("reminder", "receipt", "letter")
# These speak of an invoice and may look like one, whereas any document cites the second group.
ABOUT_INVOICES = ("credit_note", "pro_forma", "reminder", "void_invoice")
_CITED = ("purchase_order", "contract", "delivery_note", "quotation", "order_confirmation")
# Any form or policy gives the number of its holder's, so a label below the first line shows none.
_PERSONAL = ("passport", "identity_card")

_LINE = re.compile(r"[^\n]*\S[^\n]*")
_CELL = re.compile(r"(?:[A-Z] {1,3}){5,}[A-Z]\b|[^\s|]+(?: {1,2}[^\s|]+)*")
_CAPITALS = re.compile(r"[^a-z]{8,110}(?= )")
_CODE = re.compile(r"\S*\d\S*")
_BULLET = re.compile(r"[-*•] .*[^-*•]")
_NUMBER = re.compile(r"\d\S* \Z")
_AMOUNT = re.compile(r"(?<![\d.,])\d(?:[\d,]*\.|[\d.]*,)\d\d(?![.,]?\d)")
_DAY = re.compile(r"\d[./-]\d\d?[./-]\d\d|\d[ -][A-Za-z]{3}[ -]\d\d")


class Heading(NamedTuple):
    sort: Sort
    weight: float
    start: int
    end: int
    plain: bool = False  # it is the page's title, and no reference to another document


def headings(words: KindVocabulary, text: str) -> list[Heading]:
    found: list[Heading] = []
    alone, priced, numbered = False, False, None
    # "… no. 7 dated 3 May" is the page's own title, even where the tables lack its words.
    dates = lexicon("sorts.words.dates").find(text, 0, min(len(text), _NOTE))
    ends = (each.end for each in dates if _NUMBER.search(text, max(each.start - 20, 0), each.start))
    dated = next(ends, len(text))
    for rank, sorts, weight, cell, amounts in _named_cells(words, text):
        priced |= amounts
        if rank and weight <= _NUMBERED and sorts[0].kind in _PERSONAL:
            continue
        cites = (_billed(found) or dated < cell.start()) and weight < _ALONE
        for sort in sorts:
            own = weight
            if sort.known == "reminder" and ":" in cell[0] and any(each.plain for each in found):
                own = min(own, _LABEL)  # a note below the title: "Reminder: deposit invoice 51"
            elif sort.known in ABOUT_INVOICES and weight > _NUMBERED:
                own += _OVER_INVOICE * (weight == _ALONE or not (alone or priced))
            elif (priced and sort.known != "invoice") or (cites and sort.known in _CITED):
                # An item, a slip to tear off, or another document's number.
                own = min(own, _LABEL)
            plain = own > _NUMBERED and rank < _TOP_LINES
            own -= rank * _PER_LINE + REFERENCE * (sort.known in _CITED and own <= _NUMBERED)
            found.append(Heading(sort, own, *cell.span(), plain))
        if weight == _NUMBERED and not priced:
            numbered = numbered or found[-1]
        alone |= weight == _ALONE or (weight == _HEADING and cell[0].isupper())
    if len(text) < _NOTE and not alone:
        for known in ("letter",) if any(each.plain for each in found) else _NOTES:
            for hit in islice(lexicon(f"sorts.{known}.covers").find(text), 1):
                if known == "letter" and _is_itemised(text, found, hit.start):
                    continue
                found.append(Heading(words.known(known), _COVER, hit.start, hit.end, plain=True))
    for said in sentences(words, text, "declarations"):
        # An invoice, too, may say "this is a reminder that…".
        if said.sort.known in ABOUT_INVOICES and not (alone and said.sort.known == "reminder"):
            found.append(said._replace(weight=_ALONE + _OVER_INVOICE, plain=True))
    for line in _LINE.finditer(text) if _billed(found) else ():
        if len(line[0]) < _LONGEST and key_of(line[0]) in phrases("sorts.void_invoice.stamps"):
            stamp = (words.known("void_invoice"), _ALONE + _OVER_INVOICE, *line.span())
            found += [Heading(*stamp, plain=True)] * line[0].isupper()
    head = list(islice(_CELL.finditer(text.partition("\n")[0]), 30))
    if len(head) > 2 and not any(each.end <= head[-1].end() for each in found):
        columns = phrases("sorts.bank_statement.columns")
        if any(key_of(cell[0]) in columns for cell in head):
            found.append(Heading(words.known("bank_statement"), _HEADING, 0, head[-1].end()))
    # With no title, a document is what its first number is of. Any receipt has an order's.
    if numbered and not any(each.plain for each in found):
        known = numbered.sort.known
        if known not in _CITED or not _billed(found):
            weight = _HEADING + _OVER_INVOICE * (known in ABOUT_INVOICES)
            plain = known not in _CITED[:2]
            found.append(numbered._replace(weight=weight if plain else _LABEL, plain=plain))
    return [each for each in found if each.weight > 0]


def _billed(found: list[Heading]) -> bool:
    return any(each.sort.known == "invoice" and each.weight > REFERENCE for each in found)


def _is_itemised(text: str, found: list[Heading], cover: int) -> bool:
    """Whether it is the invoice itself, whatever it encloses. A note starts by saying so."""
    amounts = [each.start() for each in _AMOUNT.finditer(text)]
    if len(amounts) < 2 or not _billed(found):
        return False
    titled = any(each.plain and each.sort.known == "invoice" for each in found)
    return titled or (len(amounts) > 2 and "\n" not in text[cover : amounts[0]])


def sentences(words: KindVocabulary, text: str, name: str) -> Iterator[Heading]:
    """The kinds that follow a phrase of that list, such as "this is not an"."""
    for phrase in lexicon(f"sorts.words.{name}").find(text):
        for hit in words.titles.read(text, phrase.end, min(phrase.end + 40, len(text)))[:1]:
            sorts = hit.meaning if isinstance(hit.meaning, tuple) else ()
            yield from (Heading(sort, 0, phrase.start, hit.end) for sort in sorts)


def _named_cells(
    words: KindVocabulary, text: str
) -> Iterator[tuple[int, tuple[Sort, ...], float, re.Match[str], bool]]:
    """Each with its line's rank, its weight, and whether an amount comes before it."""
    amount, above = _AMOUNT.search(text), list[re.Match[str]]()
    lines = list(islice(_LINE.finditer(text), _LINES))
    dated = [
        bool(each[0].count("\t") > 1 and _DAY.search(each[0]) and _AMOUNT.search(each[0]))
        for each in lines
    ]
    for rank, line in enumerate(lines):
        listed = dated[rank] and sum(dated[max(rank - 1, 0) : rank + 2]) > 1
        cells = list(islice(_CELL.finditer(text, *line.span()), 12))
        # In running text, a title is the capitals that open it.
        short = (c if len(c[0]) <= _LONGEST else _CAPITALS.match(text, *c.span()) for c in cells)
        for cell in filter(None, short):
            last = cell is cells[-1] and len(cells) <= _WIDEST_LETTERHEAD
            sorts, weight = _weigh(words, cell[0], len(cells), last)
            inner = cell is not cells[0] and cell is not cells[-1]
            caption = above[cells.index(cell)][0] if cell in cells[: len(above)] else ""
            if weight and key_of(caption) in phrases("sorts.words.captions"):
                weight = max(weight, _HEADING)
            elif (
                len(cells) > 1
                and (inner or listed or weight < _HEADING)
                and _AMOUNT.search(line[0])
            ):
                weight = min(weight, REFERENCE)  # a row of a statement
            elif len(cells) > 2 and line[0].isupper() and not _CODE.search(line[0]):
                weight = min(weight, _LABEL)  # a row of captions
            if weight:
                priced = bool(amount and amount.end() < line.start() and rank > 2)
                yield rank, sorts, weight, cell, priced
        above = cells if not _AMOUNT.search(text, line.end(), line.end() + 40) else []


def _weigh(
    words: KindVocabulary, cell: str, cells: int, last: bool
) -> tuple[tuple[Sort, ...], float]:
    hits = [
        hit if hit.meaning else hit._replace(meaning=_compound(words, cell[hit.start : hit.end]))
        for hit in words.titles.read(cell, 0, len(cell))
    ]
    title = next((each for each in hits if isinstance(each.meaning, tuple)), None)
    if title is None or not isinstance(sorts := title.meaning, tuple):
        return (), 0
    codes = [each.span() for each in _CODE.finditer(cell)]
    rest = [
        each
        for each in hits
        if each.meaning != "fillers"
        and not isinstance(each.meaning, tuple)  # the same title in another language, say
        and not any(low <= each.start < high for low, high in codes)
    ]
    before = [each.meaning for each in rest if each.start < title.start]
    after = [each.meaning for each in rest if each.start > title.start]
    subject = before[:1] == ["subjects"] and ":" in cell[: title.start]
    before = [each for each in before if not (subject and each == "subjects")]
    tail = cell[title.end :]
    if _BULLET.fullmatch(cell) or (
        key_of(cell[title.start : title.end]) in phrases("sorts.words.registers")
        and (":" in tail or _CODE.search(tail))
    ):
        return (), 0
    dated = next((each.start for each in rest if each.start > title.start), 0)
    named = {sort for each in hits if isinstance(each.meaning, tuple) for sort in each.meaning}
    if "/" in cell and {"invoice", "credit_note"} <= {sort.known for sort in named}:
        return tuple(sorted(named, key=str)), _LABEL  # one form for both
    capitals = cell[title.start : title.end].isupper()
    if "references" in before or len(before) > 7 or (cell[title.start].islower() and before):
        return (), 0
    if "dates" in before or (after[:1] == ["dates"] and not _CODE.search(cell, title.end, dated)):
        return sorts, _LABEL - 0.4
    if subject:
        return sorts, _HEADING if sorts[0].known in ("reminder", "statement") else _LABEL
    if before and (after or not (capitals or cells == 1)):
        return sorts, REFERENCE * (capitals and len(after) < 3)
    numbered = any(each.start >= title.end and each.meaning == "fillers" for each in hits)
    label = _NUMBERED if not after and (numbered or _CODE.search(tail)) else _LABEL
    if cells > 2 and not capitals and (tail or not last):  # a table's heading, or one of its rows
        return sorts, label if tail else REFERENCE
    if ":" in tail.partition(" - ")[0][:12] and not (after and cells == 1):
        return sorts, label
    if not (after or numbered or _CODE.search(tail)):
        plain = capitals or cells == 1 or last
        return sorts, (_HEADING if before else _ALONE) if plain else _LABEL + 0.5
    if len(after) > 6 or (len(after) > 2 and cell.endswith(".")):  # a sentence
        return sorts, REFERENCE
    labelled = numbered and not _CODE.search(tail)
    return sorts, _HEADING if (capitals or cells == 1) and not labelled else label


def _compound(words: KindVocabulary, word: str) -> tuple[Sort, ...] | None:
    key = key_of(word)
    return next((sorts for end, sorts in words.endings.items() if key.endswith(end)), None)
