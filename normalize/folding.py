"""Find words and phrases in text, whatever its case, accents and typography."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby
from typing import Generic, TypeVar

T = TypeVar("T")

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LOOKALIKES = {
    **dict.fromkeys("‐‑‒–—−", "-"),
    **dict.fromkeys("’‘ʼ′´", "'"),
    **dict.fromkeys("“”″", '"'),
    **dict.fromkeys("º˚", "°"),
    **{char: char for char in "²³₨℃℉"},
    "ß": "s",
    "⁄": "/",
}
_ONLY_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))

# A word or one sign, after the space or hyphen that may part it from the one before.
_TOKEN = re.compile(r"(?:-(?=[a-z])| {0,40}+\n? {0,40}+)([a-z]+|\S)")
_TOKEN_REVERSED = re.compile(r" *+([a-z]+|\S)")
_LOOK_BACK = 100  # characters: a wide gap in a laid-out row, and a long name before it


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


# A page is folded for its survey, its scan and each pointer into it.
fold_page = lru_cache(maxsize=8)(fold)


def letters_of(folded: str) -> bytes:
    """The text with a space for all but letters, and one more at each end."""
    return f" {folded} ".encode("ascii", "replace").translate(_ONLY_LETTERS)


def word_finder(words: Iterable[str], beginnings: Iterable[str] = ()) -> re.Pattern[bytes]:
    """A pattern over `letters_of` whose matches start at those words' offsets in the text."""
    choices = {f"{word}\\b" for word in words if word.isalpha()} | set(beginnings)
    branches = (
        f"{initial}(?:{'|'.join(choice[1:] for choice in group)})"
        for initial, group in groupby(sorted(choices), key=lambda choice: choice[0])
    )
    return re.compile(f" (?:{'|'.join(branches)})".encode())


class _Node(Generic[T]):
    __slots__ = ("following", "value")

    def __init__(self) -> None:
        self.following: dict[str, _Node[T]] = {}
        self.value: T | None = None

    def add(self, tokens: Iterable[str], value: T) -> None:
        node = self
        for token in tokens:
            if token not in node.following:
                node.following[token] = _Node()
            node = node.following[token]
        if node.value is None:
            node.value = value


class Phrases(Generic[T]):
    """Phrases and their meanings, matched by whole words. A phrase keeps its first meaning."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._forward: _Node[T] = _Node()
        self._backward: _Node[T] = _Node()
        for phrase, value in entries:
            if tokens := _TOKEN.findall(fold(phrase)):
                self._forward.add(tokens, value)
                self._backward.add((token[::-1] for token in reversed(tokens)), value)

    def after(self, folded: str, position: int) -> tuple[T, int, int] | None:
        """The longest phrase that comes next: its meaning, start and end."""
        node, found, start = self._forward, None, -1
        while (token := _TOKEN.match(folded, position)) and token[1] in node.following:
            node, position = node.following[token[1]], token.end()
            if start < 0:
                start = token.start(1)
            if node.value is not None:
                found = node.value, start, position
        return found

    def before(self, folded: str, position: int, floor: int = 0) -> tuple[T, int, int] | None:
        """The longest phrase that comes just before, in the same cell and not before `floor`."""
        behind = folded[max(floor, position - _LOOK_BACK) : position][::-1]
        node, found, passed, end = self._backward, None, 0, -1
        while (token := _TOKEN_REVERSED.match(behind, passed)) and token[1] in node.following:
            node, passed = node.following[token[1]], token.end()
            if end < 0:
                end = position - token.start(1)
            if node.value is not None:
                found = node.value, position - passed, end
        return found

    def skip(self, folded: str, position: int) -> int:
        """The end of the phrase that comes next, or `position` if none does."""
        found = self.after(folded, position)
        return found[2] if found else position
