"""Weighing the words around a label: do they name this field, or something near it?"""

import re
from dataclasses import dataclass

from sourcemark.extract.rules.layout import Layout, Span
from sourcemark.extract.rules.targets import Role, Target
from sourcemark.extract.rules.words import Hit

# What ends the words that lead up to a label: another label's value, or a clause.
_BREAK = re.compile(r".*(?:[:;!?•·]|\d(?![\d.,]*\s?%)\S*|\s[-–—/]\s|[a-z]{4}\.\s)", re.DOTALL)
_IN_CODE = re.compile(r"[A-Z/_-]{0,12}\d")
_LEAD_CHARACTERS = 48


@dataclass(frozen=True, slots=True)
class Caption:
    """The words before or above a value."""

    start: int
    role: Role  # of the best label in it
    before: int  # unknown words ahead of the label
    after: int  # unknown words between the label and the value
    including: bool
    scanned: bool  # OCR turns specks and leader dots into words

    @property
    def strays(self) -> int:
        return self.before + self.after

    @property
    def score(self) -> float:
        """A word such as "date" or "total" loses most by an unknown word beside it."""
        first = 5.5 if self.role is Role.SHORT and not (self.scanned and not self.before) else 3
        loss = first + 0.25 * (self.strays - 1) if self.strays else 0
        return self.role + 2 * self.including - loss

    @property
    def doubt(self) -> str | None:
        if self.role is Role.HINT:
            return "the words beside it only suggest this field"
        return "its label has other words in it" if self.strays else None


def lead(layout: Layout, label: Span) -> int:
    """Where the caption that holds this label starts."""
    if path := layout.path(label.start):
        return path.start
    start = layout.cell(label.start).start
    if label.start - start > _LEAD_CHARACTERS:
        start = layout.text.find(" ", label.start - _LEAD_CHARACTERS, label.start) + 1
        start = start or label.start
    if found := _BREAK.match(layout.text, start, label.start):
        start = found.end()
    while layout.text[start].isspace():
        start += 1
    return start


def weigh(target: Target, layout: Layout, start: int, label: Span, end: int) -> Caption | None:
    """The caption from `start` to `end`, unless a rival is in it or hides its label."""
    words = target.roles.read(layout.text, start, end)
    own = [
        (word.meaning, word)
        for word in words
        if word.meaning is not None and word.meaning >= Role.HINT
    ]
    here = [word for _, word in own if word.start < label.end and label.start < word.end]
    if not here:
        return None
    # In a sentence or a path, the words ahead of a label do not qualify it unless they are rivals.
    path = layout.path(label.start)
    free = label.start if not path and layout.is_prose(label.start) else start
    if path:
        free = max(start, layout.text.rfind(".", start, here[0].start))

    before = after = 0
    including = False
    for word in words:
        if word.meaning is Role.INCLUDING:
            if word.end <= here[0].start:  # "VAT included in total"
                return None
            including = True
        elif including:
            continue
        elif word.meaning is Role.RIVAL:
            return None
        elif _stray(word, layout.text):
            before += free <= word.start < here[0].start
            after += word.start >= here[0].end
    # "Total due" says less than "total" does: the longest label at this place sets the role.
    role = max(role for role, word in own if word.end > label.start)
    return Caption(start, role, before, after, including, layout.page.read_by_ocr(*label))


def _stray(word: Hit[Role | None], text: str) -> bool:
    """Whether a word could change a label's sense, as initials and the parts of a code cannot."""
    if word.meaning is not None:
        return word.meaning is Role.OTHER
    return word.end - word.start > 2 and not _IN_CODE.match(text, word.start)
