"""Finding known phrases in text, whatever their case, accents, spacing and punctuation."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar, cast

T = TypeVar("T")

# A change of case starts a word, so `invoiceNumber` reads as `invoice number` does.
_WORD = re.compile(r"([A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|#|[^\W\d_]+)")
_FOREIGN = re.compile(r"[^\x00-\x7f]")
# What may lie between two words of one phrase. Only a sentence runs on to the next line.
_JOINT = re.compile(r"[^\t\n:;|]{0,3}\Z|[ ,-]{0,3}\n[\n ]{0,24}\Z")
_LOOKALIKES = {"°": "o", "№": "#", "’": "'", "“": '"', "”": '"', "„": '"', "«": '"', "»": '"'}
# Text is split a piece at a time, so that a huge page never becomes a huge list of words.
_PIECE = 1 << 16


@cache
def _plain(character: str) -> str:
    if character in _LOOKALIKES:
        return _LOOKALIKES[character]
    parts = unicodedata.normalize("NFKD", character)
    return parts[0] if all(map(unicodedata.combining, parts[1:])) else character


def unaccented(text: str) -> str:
    """The text without accents or special spaces, each character where it was."""
    return text if text.isascii() else _FOREIGN.sub(lambda found: _plain(found[0]), text)


def words_of(phrase: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(unaccented(phrase))]


def key_of(phrase: str) -> str:
    """What `Sub-total`, `SUB TOTAL` and `subtotal` have in common."""
    return "".join(_WORD.findall(unaccented(phrase))).lower()


class Hit(NamedTuple, Generic[T]):
    start: int
    end: int
    meaning: T


class PhraseIndex(Generic[T]):
    """Phrases by their keys, each with a meaning. Its methods take folded text."""

    def __init__(self, meanings: Mapping[str, T]) -> None:
        self.meanings = meanings
        self._stems = {key[:size] for key in meanings for size in range(1, len(key) + 1)}

    def find(self, text: str, start: int = 0, end: int | None = None) -> Iterator[Hit[T]]:
        """The phrases in order, but for those inside a longer one."""
        end = len(text) if end is None else end
        while end - start > _PIECE:
            limit = start + _PIECE
            cut = max(text.rfind("\n", start, limit), text.rfind(". ", start, limit)) + 1 or limit
            yield from self._match(*_split(text, start, cut), text)
            start = cut
        yield from self._match(*_split(text, start, end), text)

    def read(self, text: str, start: int, end: int) -> list[Hit[T | None]]:
        """The phrases of a short span, and with no meaning the words between them."""
        words, edges = _split(text, start, end)
        hits = cast("list[Hit[T | None]]", list(self._match(words, edges, text)))
        known = hits[:]
        for index in range(len(words)):
            low, high = edges[2 * index], edges[2 * index + 1]
            while known and known[0].end <= low:
                del known[0]
            if not known or high <= known[0].start:
                hits.append(Hit(low, high, None))
        return sorted(hits, key=lambda hit: hit.start)

    def within(self, key: str) -> Iterator[T]:
        """The meanings of the keys, of two letters or more, that are a part of this one."""
        for start in range(len(key)):
            for end in range(start + 2, len(key) + 1):
                if (part := key[start:end]) not in self._stems:
                    break
                if part in self.meanings:
                    yield self.meanings[part]

    def _match(self, words: list[str], edges: list[int], text: str) -> Iterator[Hit[T]]:
        stems, meanings, count = self._stems, self.meanings, len(words)
        covered = -1
        for first in [index for index, word in enumerate(words) if word in stems]:
            key, last, longest = words[first], first, None
            while True:
                if last > covered and key in meanings:
                    longest = key, last
                last += 1
                if last == count or (key := key + words[last]) not in stems:
                    break
                low, high = edges[2 * last - 1], edges[2 * last]
                if not _JOINT.match(text, low, high):
                    break
                if "\n" in text[low:high] and not text[high].islower():
                    break
            if longest:
                key, covered = longest
                yield Hit(edges[2 * first], edges[2 * covered + 1], meanings[key])


def _split(text: str, start: int, end: int) -> tuple[list[str], list[int]]:
    """The words in lower case, and where each starts and ends."""
    pieces = _WORD.split(text[start:end])
    edges = list(accumulate(map(len, pieces), initial=start))
    return list(map(str.lower, pieces[1::2])), edges[1:]
