"""Match phrases in folded text by whole words, forwards or backwards."""

import re
from collections.abc import Iterable, KeysView
from functools import cache, cached_property
from string import ascii_lowercase
from typing import Any, Generic, TypeVar

from sourcemark.normalize.lexicon.folds import fold

T = TypeVar("T")

# A word or one sign, after the space or hyphen that may part it from the one before.
_TOKEN = re.compile(r"(?:-(?=[a-z])| {0,40}+\n? {0,40}+)([a-z]+|\S)")
_TOKEN_REVERSED = re.compile(r" *+([a-z]+|\S)")
_LOOK_BACK = 100  # characters: a wide gap in a laid-out row, and a long name before it
_LONGEST_WORD = 30

# A tree of tokens. The key None holds the meaning of the phrase that ends there.
_Tree = dict[str | None, Any]


@cache
def _tokens(phrase: str) -> list[str]:
    return _TOKEN.findall(fold(phrase))


def _tree(entries: Iterable[tuple[Iterable[str], object]]) -> _Tree:
    root: _Tree = {}
    for tokens, meaning in entries:
        node = root
        for token in tokens:
            node = node.setdefault(token, {})
        node.setdefault(None, meaning)
    return root


class Phrases(Generic[T]):
    """Phrases and their meanings. A phrase that is listed twice keeps its first meaning."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._entries = [(_tokens(phrase), meaning) for phrase, meaning in entries]
        self._forward = _tree(self._entries)
        self.first_words: KeysView[str | None] = self._forward.keys()

    @cached_property
    def _backward(self) -> _Tree:
        return _tree(
            ([token[::-1] for token in reversed(tokens)], meaning)
            for tokens, meaning in self._entries
        )

    @property
    def last_words(self) -> set[str]:
        return {tokens[-1] for tokens, _ in self._entries if tokens}

    def after(self, folded: str, position: int) -> tuple[T, int, int] | None:
        """The longest phrase that comes next: its meaning, start and end."""
        node, found, start = self._forward, None, -1
        while (token := _TOKEN.match(folded, position)) and token[1] in node:
            node, position = node[token[1]], token.end()
            if start < 0:
                start = token.start(1)
            if None in node:
                found = node[None], start, position
                if len(node) == 1 or position == len(folded):
                    break
        return found

    def before(self, folded: str, position: int, floor: int = 0) -> tuple[T, int, int] | None:
        """The longest phrase that comes just before, in the same cell and not before `floor`."""
        behind = folded[max(floor, position - _LOOK_BACK) : position][::-1]
        node, found, passed, end = self._backward, None, 0, -1
        while (token := _TOKEN_REVERSED.match(behind, passed)) and token[1] in node:
            node, passed = node[token[1]], token.end()
            if end < 0:
                end = position - token.start(1)
            if None in node:
                found = node[None], position - passed, end
        return found

    def skip(self, folded: str, position: int) -> int:
        """The end of the phrase that comes next, or `position` if none does."""
        found = self.after(folded, position)
        return found[2] if found else position


def word_before(folded: str, position: int) -> str:
    """The word or sign before a position in its cell, past the punctuation of "No.: "."""
    behind = folded[max(0, position - _LONGEST_WORD) : position].rstrip(" .:°")
    return behind[len(behind.rstrip(ascii_lowercase)) :] or behind[-1:]
