"""A document's kind, by its title, the labels that name it, and the words that it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Citation, Confidence
from sourcemark.domain.spec import OTHER, DocumentKind
from sourcemark.extract.kinds.vocabulary import KindVocabulary, Sort, may_bear, vocabulary
from sourcemark.extract.labels.phrase_index import fold, key_of
from sourcemark.extract.labels.vocabulary import lexicon

# A document says what it is within this many characters, and a title is no longer than this.
_OPENING, _LINES, _LONGEST = 6000, 50, 110
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_CELL = re.compile(r"[^\s|]+(?: {1,2}[^\s|]+)*")
_CODE = re.compile(r"\S*\d\S*")

# What a cell weighs: a title alone; with a number or other words; as a label; as a mere reference.
_ALONE, _HEADING, _LABEL, _REFERENCE = 4.5, 3.5, 2.0, 1.0
_COVER, _ENOUGH = 4.2, 1.9
_SIGN, _MOST_SIGNS, _PER_LINE = 0.5, 5, 0.04
# These speak of an invoice and may look like one, whereas any document cites the second group.
_ABOUT_INVOICES = ("credit_note", "pro_forma", "reminder")
_CITED = ("purchase_order", "delivery_note", "quotation", "contract", "order_confirmation")


class ShownKind(NamedTuple):
    sort: Sort
    cited: Citation
    confidence: Confidence
    titled: bool  # it says so plainly


def shown_kind(pages: Sequence[Page], kinds: tuple[DocumentKind, ...]) -> ShownKind | None:
    """The likeliest kind, which may be one that the spec lacks. None if nothing speaks for any."""
    page = next((each for each in pages if each.text.strip()), None)
    if page is None:
        return None
    words, text = vocabulary(kinds), fold(page.text[:_OPENING])
    said = defaultdict[Sort, list[tuple[float, int, int]]](list)
    for sort, weight, start, end in _titles(words, text):
        said[sort].append((weight, start, end))
    signs = defaultdict[Sort, dict[str, tuple[int, int]]](dict)
    for start, end, sorts in words.signs.find(text, 0, len(text)):
        for sort in sorts:
            signs[sort].setdefault(key_of(text[start:end]), (start, end))
    best = {sort: max(each, key=lambda one: one[0]) for sort, each in said.items()}
    scores = {sort: weight + min(len(said[sort]) - 1, 2) / 4 for sort, (weight, *_) in best.items()}
    for sort in (each for each in words.sorts if each.kind != OTHER and len(signs[each]) > 1):
        for lender in [each for each in said if may_bear(sort.known, each.known)]:
            if len(signs[sort]) > len(signs[lender]) and scores[lender] > scores.get(sort, 0):
                scores[sort], best[sort] = scores[lender], best[lender]
    for sort, own in signs.items():
        scores[sort] = scores.get(sort, 0) + _SIGN * min(len(own), _MOST_SIGNS) + len(own) / 100
    for sort in _denied(words, text):
        if best.get(sort, (0,))[0] < _HEADING:
            scores.pop(sort, None)
    # A tie goes to a kind that the spec has.
    ranked = sorted(scores, key=lambda sort: (-scores[sort], sort.kind == OTHER))
    if not ranked or scores[sort := ranked[0]] < _ENOUGH:
        return None
    weight, start, end = best.get(sort) or (0, *min(signs[sort].values()))
    rival = next((scores[each] for each in ranked if each.kind != sort.kind), 0)
    lead, titled = scores[sort] - rival, weight > _LABEL
    confidence: Confidence = "established" if titled and lead >= 1 else "inferred"
    if not weight or lead < _SIGN / 2:
        confidence = "to_verify"
    return ShownKind(
        sort, Citation(page.number, start, end, page.text[start:end]), confidence, titled
    )


def _titles(words: KindVocabulary, text: str) -> Iterator[tuple[Sort, float, int, int]]:
    """Each cell near the top that names a kind, and how much it looks like a title."""
    for rank, line in enumerate(islice(_LINE.finditer(text), _LINES)):
        cells = list(islice(_CELL.finditer(text, *line.span()), 12))
        for cell in (each for each in cells if len(each[0]) <= _LONGEST):
            sorts, weight = _weigh(words, cell[0], len(cells), cell is cells[-1])
            for sort in sorts:
                own = weight - rank * _PER_LINE
                if sort.known in _ABOUT_INVOICES and weight > _LABEL:
                    own += 2.5 if rank < 15 else 0
                elif sort.known in _CITED and weight <= _LABEL:
                    own -= _REFERENCE
                if own > 0:
                    yield sort, own, *cell.span()
    if cover := next(
        lexicon("sorts.letter.covers").find(text, 0, len(text) * (len(text) < 2000)), None
    ):
        letter = next(each for each in words.sorts if each.known == "letter")
        yield letter, _COVER, cover.start, cover.end


def _weigh(
    words: KindVocabulary, cell: str, cells: int, last: bool
) -> tuple[tuple[Sort, ...], float]:
    hits = [
        hit._replace(meaning=_compound(words, cell[hit.start : hit.end]))
        if not hit.meaning
        else hit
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
    capitals = cell[title.start : title.end].isupper()
    if "references" in before or len(before) > 7 or (cell[title.start].islower() and before):
        return (), 0
    if "dates" in before or (after[:1] == ["dates"] and not _CODE.match(tail.lstrip(" :#"))):
        return sorts, _LABEL - _SIGN
    if subject:
        return sorts, _HEADING if sorts[0].known in ("reminder", "statement") else _LABEL
    if before and (after or not (capitals or cells == 1)):
        return sorts, _REFERENCE * (capitals and len(after) < 3)
    if cells > 2 and not capitals and (tail or not last):  # a table's heading, or one of its rows
        return sorts, _LABEL if tail else _REFERENCE
    numbered = any(each.start >= title.end and each.meaning == "fillers" for each in hits)
    if ":" in tail.partition(" - ")[0][:12] and not (after and cells == 1):
        return sorts, _LABEL
    if not (after or numbered or _CODE.search(tail)):
        plain = capitals or cells == 1 or last
        return sorts, (_HEADING if before else _ALONE) if plain else _LABEL + _SIGN
    if len(after) > 6 or (len(after) > 2 and cell.endswith(".")):  # a sentence
        return sorts, _REFERENCE
    labelled = numbered and not _CODE.search(tail)
    return sorts, _HEADING if (capitals or cells == 1) and not labelled else _LABEL


def _compound(words: KindVocabulary, word: str) -> tuple[Sort, ...] | None:
    key = key_of(word)
    return next((sorts for end, sorts in words.endings.items() if key.endswith(end)), None)


def _denied(words: KindVocabulary, text: str) -> Iterator[Sort]:
    """The kinds that follow "this is not an"."""
    for denial in lexicon("sorts.words.denials").find(text, 0, len(text)):
        for hit in words.titles.read(text, denial.end, min(denial.end + 30, len(text)))[:1]:
            yield from hit.meaning if isinstance(hit.meaning, tuple) else ()
