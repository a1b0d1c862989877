"""Whether the label that governs a value is one that speaks against it."""

import re
import unicodedata
from functools import lru_cache

from sourcemark.domain.documents import CELL
from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.variants import bare_nouns, own_labels
from sourcemark.extract.labels.vocabulary import names_of, phrases

# A label further back than this, in a paragraph held on one line, is about something else.
_LABEL_REACH = 160
# A line longer than this is no row under a heading.
_LONGEST_ROW = 2000

# "Sub-Total", "sub_total" and "SubTotal" are all the label "sub total".
_GAP = r"[\s_.:'’‐‑()-]"
_ACCENT = re.compile("[\u0300-\u036f]")
# Up to the end of the last figure that is no rate and has words after it.
_EARLIER_ENTRY = re.compile(r".*\d(?![\d.,]* ?%)(?=.*[^\W\d_]{4})")
_LETTER = re.compile(r"[^\W\d_]")


def governing_rival(field: Field, text: str, start: int) -> str | None:
    """The field's rival that is the nearest label before `start`, or else heads its column."""
    if not field.rivals:
        return None
    pattern, rivals = _labels((*field.labels, field.name.rpartition(".")[2]), field.rivals)
    before = _line_before(text, start)
    matches = list(pattern.finditer(_plain(before[-_LABEL_REACH:]))) or list(
        pattern.finditer(_plain(_heading(text, start, before)))
    )
    return rivals[(matches[-1].lastindex or 0) - 1] if matches else None


def usual_rival(field: Field, text: str, start: int) -> str | None:
    """A label that the tables know for a rival, if it is all that stands before the value."""
    known = _usual_labels(field)
    if known is None:
        return None
    before = _line_before(text, start)
    if field.type == "text" and key_of("".join(before.split()[-1:])) in phrases("deal.by"):
        return None  # "sold to Ann Lee by" has had its buyer
    caption = before[-_LABEL_REACH:] if _LETTER.search(before) else _heading(text, start, before)
    caption = unaccented(_EARLIER_ENTRY.sub("", caption))
    hits = list(known.find(caption))
    if not hits or not all(hit.meaning for hit in hits):
        return None
    return caption[hits[-1].start : hits[-1].end].lower()


@lru_cache(maxsize=512)
def _usual_labels(field: Field) -> PhraseIndex[bool] | None:
    """The labels of the field's concept and of those against it, which are True."""
    concept = concept_of(field, column=False)
    if not concept.against or "." in field.name:
        return None
    against = phrases(*(name for rival in concept.against for name in names_of(rival)))
    own = phrases(*names_of(concept.name), f"{concept.name}.hints", "words.including")
    own |= {"".join(words) for words in own_labels(field)} | bare_nouns(field)
    return PhraseIndex(dict.fromkeys(against, True) | dict.fromkeys(own, False))


def _line_before(text: str, start: int) -> str:
    return text[max(start - _LONGEST_ROW, 0) : start].rpartition("\n")[2]


def _heading(text: str, start: int, before: str) -> str:
    """The words right above a value that stands alone in its cell."""
    line_start = start - len(before)
    if line_start == 0 or text[line_start - 1] != "\n":
        return ""
    above = text[max(line_start - _LONGEST_ROW, 0) : line_start - 1].rpartition("\n")[2].split(CELL)
    row = text[line_start : start + _LONGEST_ROW].partition("\n")[0]
    if len(above) != row.count(CELL) + 1 or _LETTER.search(before.rpartition(CELL)[2]):
        return ""
    heading = above[before.count(CELL)]
    return "" if any(map(str.isdigit, heading)) else heading


@lru_cache(maxsize=512)
def _labels(
    labels: tuple[str, ...], rivals: tuple[str, ...]
) -> tuple[re.Pattern[str], list[str | None]]:
    """A pattern with a group for each label, longest first, and the rival that each one is."""
    meanings: dict[tuple[str, ...], str | None] = {_words(label): None for label in labels}
    meanings |= {_words(rival): rival for rival in rivals}
    ordered = sorted(filter(None, meanings), key=lambda words: -len("".join(words)))
    groups = "|".join(f"({f'{_GAP}*'.join(map(re.escape, words))})" for words in ordered)
    pattern = re.compile(rf"(?<![^\W\d_])(?:{groups})(?![^\W\d_])")
    return pattern, [meanings[words] for words in ordered]


def _words(label: str) -> tuple[str, ...]:
    return tuple(filter(None, re.split(_GAP, _plain(label))))


def _plain(text: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()
