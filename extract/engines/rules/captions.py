"""Weighing the words around a label: do they name this field, or something near it?"""

import re
from dataclasses import dataclass
from itertools import pairwise

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.labels.phrase_index import Hit, key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import Layout, Span

# What ends the words that lead up to a label: another label's value, or a clause.
_BREAK = re.compile(r"[:;!?•·]|\d[\d.,]*+(?!\s?%)\S*|\s[-–—/]\s|(?<=[a-z]{4})\.\s")
_IN_CODE = re.compile(r"[A-Z/_-]{0,12}\d")
_TERM_OPENS = re.compile(r"\((?:[^()]{0,40}\" ?|[a-z]{2,4} )?\Z")
_TERM_CLOSES = re.compile(r" ?\"? ?\)")
# The same caption in another language, or another that shares the value: "Nom / Surname".
_SECOND_CAPTION = re.compile(r" / [A-Z][^\d\t:]*")
_LEAD_CHARACTERS = 48
_NOT_NOUNS = ("ed", "able", "ly", "ing")
_CaptionWord = Hit[PhraseRole | None]


@dataclass(frozen=True, slots=True)
class Caption:
    """The words before or above a value."""

    start: int
    role: PhraseRole  # of the best label in it
    before: int  # unknown words ahead of the label
    after: int  # unknown words between the label and the value
    including: bool
    scanned: bool  # OCR turns specks and leader dots into words
    compound: bool  # the label only qualifies another word, as in "salary sacrifice"

    @property
    def strays(self) -> int:
        return self.before + self.after

    @property
    def score(self) -> float:
        score: float = self.role + weights.INCLUDING * self.including
        if self.strays:
            short = self.role is PhraseRole.SHORT and not (self.scanned and not self.before)
            score += weights.STRAY_WORD_BY_SHORT_LABEL if short else weights.STRAY_WORD
            score += weights.FURTHER_STRAY_WORD * (self.strays - 1)
        return score + weights.COMPOUND * self.compound

    @property
    def doubt(self) -> str | None:
        if self.role is PhraseRole.HINT:
            return "the words beside it only suggest this field"
        return "its label has other words in it" if self.strays else None

    def candidate(
        self, layout: Layout, start: int, value: Span, judged: str | None = None
    ) -> Candidate:
        """These words as its value, or as the ground for a choice, quoted from `start`."""
        quote, key = Span(start, value.end), judged or layout.key(value)
        return Candidate(
            layout, quote, value, key, self.score, self.role, self.doubt, judged=judged
        )


def lead(layout: Layout, label: Span) -> int:
    """Where the caption that holds this label starts."""
    if path := layout.path(label.start):
        return path.start
    start = layout.cell(label.start).start
    if label.start - start > _LEAD_CHARACTERS:
        start = layout.text.find(" ", label.start - _LEAD_CHARACTERS, label.start) + 1
        start = start or label.start
    for found in _BREAK.finditer(layout.text, start, label.start):
        if not layout.abbreviates(found.start()):
            start = found.end()
    while layout.text[start].isspace():
        start += 1
    return start


def defines_term(layout: Layout, label: Span) -> bool:
    """Whether the label is in brackets, as in `1 May 2026 (the "Effective Date")`."""
    return bool(
        _TERM_CLOSES.match(layout.text, label.end)
        and _TERM_OPENS.search(layout.text, max(0, label.start - 44), label.start)
        and (layout.is_prose(label.start) or '"' in layout.text[label.end : label.end + 2])
    )


def weigh(target: Target, layout: Layout, start: int, label: Span, end: int) -> Caption | None:
    """The caption from `start` to `end`, unless a rival is in it or hides its label."""
    words = _read(target, layout, start, end)
    if second := _SECOND_CAPTION.match(layout.text, label.end, end):
        words = [word for word in words if not second.start() < word.start < second.end()]
    own = [
        (word.meaning, word)
        for word in words
        if word.meaning is not None and word.meaning >= PhraseRole.HINT
    ]
    here = [word for _, word in own if word.start < label.end and label.start < word.end]
    if not here:
        return None
    # In a sentence or a path, the words ahead of a label do not qualify it unless they are rivals.
    path = layout.path(label.start)
    free = label.start if not path and layout.is_prose(label.start) else start
    if path:
        free = max(start, layout.text.rfind(".", start, here[0].start))
        # The root says what the document is.
        if free > start and here[0].meaning is PhraseRole.LABEL:
            words = [word for word in words if word.start > layout.text.find(".", start)]

    before = after = 0
    including = False
    for word in words:
        if word.meaning is PhraseRole.INCLUDING:
            if word.end <= here[0].start:  # "VAT included in total"
                return None
            including = True
        elif including:
            continue
        elif word.meaning is PhraseRole.RIVAL:
            return None
        elif _stray(word, layout.text):
            before += free <= word.start < here[0].start
            after += word.start >= here[0].end
    # "Total due" says less than "total" does: the longest label at this place sets the role.
    role = max(role for role, word in own if word.end > label.start)
    scanned = layout.page.read_by_ocr(*label)
    compound = not scanned and bool(
        (after and _qualifies(layout, here[-1].end, words))
        or _prefixed(layout, here[0].start, words)
        or (before and _follows_its_noun(layout, here[0].start, words))
    )
    return Caption(start, role, before, after, including, scanned, compound)


def _read(target: Target, layout: Layout, start: int, end: int) -> list[_CaptionWord]:
    """The caption's words. In "total (VAT incl.)", "total VAT" is not the rival that it seems."""
    words = target.roles.read(layout.text, start, end)
    for word, following in pairwise(words):
        if word.meaning is not PhraseRole.RIVAL or not word.start < following.start < word.end:
            continue
        keyed = layout.text[following.start - 1] == "." and following.meaning is PhraseRole.LABEL
        if keyed or following.meaning is PhraseRole.INCLUDING:
            parts = ((start, following.start), (following.start, end))
            return [each for part in parts for each in target.roles.read(layout.text, *part)]
    return words


def _qualifies(layout: Layout, label_end: int, words: list[_CaptionWord]) -> bool:
    """In English a noun straight after a label is what the caption is about."""
    following = next((word for word in words if word.start == label_end + 1), None)
    if following is None or layout.text[label_end] != " " or not _stray(following, layout.text):
        return False
    word = layout.text[following.start : following.end].lower()
    english = layout.content.conventions.language in ("en", None)
    noun = not word.endswith(_NOT_NOUNS) and word not in phrases("words.adjectives")
    return english and noun and not layout.is_prose(label_end)


def _prefixed(layout: Layout, label_start: int, words: list[_CaptionWord]) -> bool:
    """A co-signatory is not the signatory."""
    ahead = (layout.text[word.start : word.end] for word in words if word.end == label_start - 1)
    return key_of("".join(ahead)) in phrases("words.prefixes")


def _follows_its_noun(layout: Layout, label_start: int, words: list[_CaptionWord]) -> bool:
    """`Arriérés de loyer`, `increase in capital`: the caption is about the word before the link."""
    strays = [word for word in words if word.end < label_start and _stray(word, layout.text)]
    between = key_of(layout.text[strays[-1].end : label_start]) if strays else ""
    return between in phrases("words.links")


def _stray(word: _CaptionWord, text: str) -> bool:
    """Whether a word could change a label's sense, as initials and the parts of a code cannot."""
    if word.meaning is not None:
        return word.meaning is PhraseRole.OTHER
    return word.end - word.start > 2 and not _IN_CODE.match(text, word.start)
