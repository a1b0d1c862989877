"""Fold away case, accents and typography, and index a text's words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOOKALIKES = {
    **dict.fromkeys("‐‑‒–—−\u00ad", "-"),
    **dict.fromkeys("’‘ʼ′´", "'"),
    **dict.fromkeys("“”″", '"'),
    **dict.fromkeys("º˚", "°"),
    **dict.fromkeys("\u200b\u2060\ufeff", " "),  # spaces of no width
    **{char: char for char in "²³₨℃℉"},
    "ß": "s",
    "⁄": "/",
}
_ONLY_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))


@lru_cache(maxsize=4096)
def _fold_character(char: str) -> str:
    if char in _LOOKALIKES:
        return _LOOKALIKES[char]
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    plain = [c for c in unicodedata.normalize("NFKD", char) if not unicodedata.combining(c)]
    return plain[0].lower() if len(plain) == 1 and not plain[0].isdigit() else char


def fold(text: str) -> str:
    """Lower-case text without accents, one character for one, so that offsets carry over."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold_character(found[0]), text)
    return text.lower().replace("\r", " ")


class Index:
    """A text, its folded form and its words. Words are bytes, which split and hash faster."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)

    @cached_property
    def _letters(self) -> bytes:
        return f" {self.folded} ".encode("ascii", "replace").translate(_ONLY_LETTERS)

    @cached_property
    def words(self) -> set[bytes]:
        return set(self._letters.split())

    def offsets(self, word: bytes) -> Iterator[int]:
        """Where one word starts, each time that it occurs."""
        spaced, start = b" %b " % word, -1
        while (start := self._letters.find(spaced, start + 1)) >= 0:
            yield start

    def offsets_of_any(self, words: set[bytes]) -> list[int]:
        """Where any of some words starts, in order."""
        if len(words) < 40:  # a search for each is quickest, but many need a single pass
            return sorted(start for word in words for start in self.offsets(word))
        found = re.finditer(rb"[a-z]+", self._letters)
        return [word.start() - 1 for word in found if word[0] in words]


# A page is indexed once for its survey, its scan and each pointer into it.
index_of = lru_cache(maxsize=8)(Index)


def fold_page(text: str) -> str:
    """`fold`, for a text that is read again and again."""
    return index_of(text).folded


def as_index_words(words: Iterable[str]) -> frozenset[bytes]:
    """Folded words in the form that an `Index` holds them."""
    return frozenset(word.encode() for word in words)
