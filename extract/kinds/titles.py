"""A document's kind, by its title, the labels that name it, and the words that it uses."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Literal, NamedTuple

from sourcemark.domain.findings import Citation, Confidence
from sourcemark.domain.spec import OTHER, DocumentKind, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.headings import (
    ABOUT_INVOICES,
    REFERENCE,
    Heading,
    headings,
    sentences,
)
from sourcemark.extract.kinds.vocabulary import KindVocabulary, Sort, known_as, may_bear, vocabulary
from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.labels.vocabulary import phrases, says
from sourcemark.extract.layout import Layout

# A document says what it is within this many characters.
_OPENING = 6000
# Past the first few, a sign counts half.
_SIGN, _FULL_SIGNS, _ENOUGH = 0.5, 4, 1.5
_NOTHING_OWED = (*ABOUT_INVOICES, "quotation", "statement", "letter")
# These have an invoice's fields, so they are read as one, and the proof doubts their amounts.
_LIKE_INVOICES = ("credit_note", "pro_forma")
_WIDER_THAN_A_TILL = 80
_OPENS_CELL = re.compile(r"(?:[\n\t]|  |\| )\Z")
_MINUS = re.compile(r"(?<![\w-])[-−(][^\w\n]{0,2}\d[\d.,]*[.,]\d\d\b|[.,]\d\d-")
_TIME = re.compile(r"(?<![\d:])[012]?\d:[0-5]\d(?!\d)")

KindMatch = Literal["same", "other", "unknown"]


class ShownKind(NamedTuple):
    sort: Sort
    cited: Citation
    confidence: Confidence
    titled: bool  # it says so plainly


def shown_kind(content: Content, kinds: tuple[DocumentKind, ...]) -> ShownKind | None:
    """The likeliest kind, which may be one that the spec lacks. None if nothing speaks for any."""
    page = content.summary or next((each for each in content.pages if each.text.strip()), None)
    return _shown(page.number, page.text[:_OPENING], kinds) if page else None


def contradiction(content: Content, spec: Spec) -> ShownKind | None:
    """Under a spec of one kind, the title or the words that show a document to be another."""
    own = [] if spec.kinds else known_as(spec.kind)
    shown = shown_kind(content, (DocumentKind(own[0]),)) if own else None
    if not shown or shown.sort.known in own or not (shown.titled or own == ["invoice"]):
        return None
    # Banks and suppliers share titles, and a bank's entries may name an invoice or two.
    shared = (own[0], shown.sort.known) == ("bank_statement", "statement")
    if shared and shown.confidence != "established":
        return None
    return None if may_bear(own[0], shown.sort.known) else shown


def match_kind(layout: Layout, spec: Spec, title_number: Callable[[Layout], object]) -> KindMatch:
    """Whether the document that starts with this page is of the kind that the spec is for.

    Its title says, or else a number that is given like an invoice's, or else its words.
    """
    if spec.settled:
        return "unknown" if spec.kind == OTHER else "same"
    if not is_described(kind := spec.kind.lower()):
        return "unknown"
    if (other := contradiction(layout.content, spec)) and other.titled:
        bills = kind not in ("contract", "bank_statement")
        return "same" if bills and other.sort.known in _LIKE_INVOICES else "other"
    shown = shown_kind(layout.content, (DocumentKind(kind),))
    if shown and (shown.titled or shown.sort.kind == kind):
        return "same"
    if title_number(layout):
        return "other" if kind == "contract" else "same"
    signed = says(layout.text[:_OPENING], f"kinds.{kind}.titles", f"kinds.{kind}.signs")
    return "same" if signed else "unknown"


def is_described(kind: str) -> bool:
    """Whether the tables say what a document for the spec of this name looks like."""
    return bool(phrases(f"kinds.{kind}.titles"))


@lru_cache(4)  # an engine asks, and then the proof
def _shown(page: int, opening: str, kinds: tuple[DocumentKind, ...]) -> ShownKind | None:
    words, text = vocabulary(kinds), unaccented(opening)
    found = sorted(headings(words, text), key=lambda each: each.weight)
    best = {each.sort: each for each in found}
    signs = _signs(words, text)
    denials = list(sentences(words, text, "denials"))
    for denied in (each.sort for each in denials):
        if denied not in best or not best[denied].plain:
            best.pop(denied, None)
            signs.pop(denied, None)
    plain = any(each.plain for each in best.values())
    scores = {sort: title.weight for sort, title in best.items()}
    for each, own in signs.items():
        # Orders and quotations use all an invoice's words, so those alone outweigh no title.
        if not plain or scores.get(each, 0) > REFERENCE:
            worth = min(len(own), _FULL_SIGNS) + min(len(own), 3 * _FULL_SIGNS)
            scores[each] = scores.get(each, 0) + _SIGN * worth / 2
    # A tie goes to a kind that the spec has.
    ranked = sorted(scores, key=lambda sort: (-scores[sort], sort.kind == OTHER))
    first = ranked[0] if ranked and scores[ranked[0]] >= _ENOUGH else None
    sort = _closer(words, first, signs) or first
    if sort is None:
        for _, _, start, end, _ in (each for each in denials if each.sort.known == "invoice"):
            cited = Citation(page, start, end, opening[start:end])
            return ShownKind(Sort(OTHER, "notice"), cited, "inferred", titled=True)
        return None
    title = best.get(first or sort) or Heading(sort, 0, *min(signs[sort].values()))
    rival = next((scores[each] for each in ranked if each.kind != sort.kind), 0)
    lead = scores.get(first or sort, 0) - rival
    confidence: Confidence = "established" if title.plain and lead >= 1 else "inferred"
    if sort == first and lead < (_SIGN / 2 if title.weight else _ENOUGH):
        confidence = "to_verify"
    cited = Citation(page, title.start, title.end, opening[title.start : title.end])
    if sort.known == "credit_note" and not signs.get(sort) and not _MINUS.search(text):
        if says(text, "sorts.credit_note.self_billed"):
            return ShownKind(words.known("invoice"), cited, "inferred", title.plain)
        if says(text, "sorts.credit_note.unsure"):
            confidence = "to_verify"
    return ShownKind(sort, cited, confidence if sort == first else "inferred", title.plain)


def _signs(words: KindVocabulary, text: str) -> dict[Sort, dict[str, tuple[int, int]]]:
    """Where each kind's signs first stand. A field's label counts only at the start of a cell."""
    signs = defaultdict[Sort, dict[str, tuple[int, int]]](dict)
    for start, end, meanings in words.signs.find(text):
        for sort, field in meanings:
            if not field or _OPENS_CELL.search(text, max(start - 2, 0), start) or not start:
                signs[sort].setdefault(field or key_of(text[start:end]), (start, end))
    if sum(len(line) > _WIDER_THAN_A_TILL for line in text.split("\n")) > 2:
        signs.pop(words.known("receipt"), None)
    elif time := _TIME.search(text):
        signs[words.known("receipt")][":"] = time.span()
    return signs


def _closer(
    words: KindVocabulary, first: Sort | None, signs: dict[Sort, dict[str, tuple[int, int]]]
) -> Sort | None:
    """A narrower kind that bears this one's title: a till receipt, or an invoice for airtime."""
    for sort in (*words.telling, *words.sorts):
        own = signs.get(sort, {}).keys()
        if sort.kind == OTHER or len(own) < 2 or (first and first.kind == sort.kind):
            continue
        if first and may_bear(sort.known, first.known) and len(own) > len(signs.get(first, ())):
            return sort
        telling = words.telling.get(sort, frozenset())
        if len(own & telling) > (len(own) < 3) and not (first and first.known in _NOTHING_OWED):
            return sort
    return None
