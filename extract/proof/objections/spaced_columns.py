"""Finding the columns of a line of values under a line of captions, where one blank parts each."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from sourcemark.domain.documents import CELL, Page
from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented
from sourcemark.extract.labels.variants import own_labels, rewordings
from sourcemark.extract.labels.vocabulary import every_label, list_names, phrases
from sourcemark.extract.proof.objections.senses import in_groups, tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS, REACH
from sourcemark.extract.quotes import Offsets

_WORD = re.compile(r"\S+")
_CAPTIONS = re.compile(r"[^\W\d][^\d:;,]*")
_GROUP = re.compile(r"\d{2,4}|[A-Z]{2,4}\d*")


def with_columns(content: Content, page: Page, at: int, fields: tuple[Field, ...]) -> Page:
    """The page, with a cell's separator for each blank that parts the columns at this place."""
    text, low = page.text, max(at - 2 * REACH, 0)
    start = text.rfind("\n", low, at) + 1
    top = text.rfind("\n", low, max(start - 1, 0)) + 1
    line, above = text[start : start + REACH].partition("\n")[0], text[top : max(start - 1, 0)]
    if not start or (low and not top) or " " not in line or ":" in line.replace(":0", ""):
        return page
    if CELLS.search(line) or CELLS.search(above) or not _CAPTIONS.fullmatch(above):
        return page
    figures = content.mentions_in(page.number, start, start + len(line))
    typed = [(one.start - start, one.end - start) for one in figures if one.kind != "number"]
    for captions in _captions(unaccented(above), fields):
        for values in _values(line, typed):
            # A row with a label of its own has one more cell than the line above has captions.
            if len(values) == len(captions) > 0 and not _is_label(line[: values[0]]):
                lines = f"{_parted(above, captions)}\n{_parted(line, values)}"
                return replace(page, text=text[:top] + lines + text[start + len(line) :])
    return page


def _parted(line: str, blanks: list[int]) -> str:
    return "".join(CELL if at in blanks else each for at, each in enumerate(line))


@lru_cache(maxsize=64)
def _known(fields: tuple[Field, ...]) -> PhraseIndex[bool]:
    own = ((*map("".join, own_labels(field)), *rewordings(field)) for field in fields)
    keys = every_label().union(phrases(*list_names("sides.")), *own)
    return PhraseIndex(dict.fromkeys(keys, True))


def _captions(line: str, fields: tuple[Field, ...]) -> Iterator[list[int]]:
    """The blanks between its captions: before each capital outside a known label, or before all."""
    labels = list(_known(fields).find(line))
    words = list(_WORD.finditer(line))[1:]
    capitals = [word.start() - 1 for word in words if word[0][0].isupper()]
    apart = [at for at in capitals if not any(a < at < b for a, b, _ in labels)]
    for blanks in (apart, capitals) if len(capitals) > 1 else (apart,):
        cells = [line[a:b].strip() for a, b in pairwise((0, *blanks, len(line)))]
        known = [key_of(c) in _known(fields).meanings or _is_topic(c) for c in cells]
        if sum(known) > max(len(cells) / 2, 1) and all(len(c.split()) < 5 for c in cells):
            yield blanks


def _is_label(cell: str) -> bool:
    return not re.search(r"\d", cell) and _is_topic(cell)


def _is_topic(cell: str) -> bool:
    tokens, grammar = tokens_of(cell), in_groups("grammar")
    return bool(tokens) and all(t.senses for t in tokens) and not tokens[0].senses & grammar


def _values(line: str, typed: list[Offsets]) -> Iterator[list[int]]:
    """The blanks between its values. Groups of digits are one value, or failing that several."""
    forms = phrases("words.legal_forms") - phrases("names.inner_forms")
    sure: list[int] = []
    likely: list[int] = []
    for last, word in pairwise(_WORD.finditer(line)):
        at = last.end()
        if any(start < at < end for start, end in typed):
            continue
        edge = any(at == end or word.start() == start for start, end in typed)
        digits = [any(map(str.isdigit, each[0])) for each in (last, word)]
        ends_name = key_of(last[0]) in forms and last.start() and key_of(word[0]) not in forms
        joined = word[0][0].islower() or not any(map(str.isalnum, word[0] + last[0][-1:]))
        if joined and not edge:
            continue
        if edge or (ends_name and word[0][0].isupper()):
            sure.append(at)
        elif any(digits):
            grouped = _GROUP.fullmatch(last[0]) and digits[1]
            (likely if grouped else sure).append(at)
    yield sure
    yield sorted(sure + likely)
