"""Finding an engine's words in a text, under the few folds that the proof allows."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from sourcemark.normalize.typography import (
    ACCENTS,
    INVISIBLE,
    PLAIN_MARKS,
    SPACE,
    even,
    evened,
    folds_for,
    replacement_for,
)

Offsets = tuple[int, int]

# Indexing a text's words costs about as much as searching it this many times. Past that, an
# index keeps a table of thousands of rows from costing rows times the page's length.
_SEARCHES_BEFORE_INDEX = 200
# Only a search finds a quote that cuts a word. After this many that the index lacks, such quotes
# are taken as absent, so that thousands of invented rows cost no more than real ones.
_SEARCHES_AFTER_INDEX = 200

_WORD = re.compile(r"\w+")

# Chinese, Japanese and Thai put no spaces between words, and "º" ends the label in "nº42".
_IN_WORD = rf"(?:[^\Wº\u0e00-\u0e7f\u2e80-\u9fff]|[{ACCENTS}])"
_INSIDE_TOKEN = re.compile(
    "|".join(
        [
            rf"(?<={_IN_WORD})(?={_IN_WORD})",
            *(
                rf"(?<={left})(?={link}{right})|(?<={left}{link})(?={right})"
                for left, link, right in (
                    (_IN_WORD, f"[-‐‑/.@&{INVISIBLE}]", _IN_WORD),
                    (_IN_WORD, r"[-‐\u00ad]\n", _IN_WORD),
                    (r"\d", "[,:'’]", r"\d"),
                    (_IN_WORD, "–", r"\d"),
                    (r"\b[A-Z]", "['’]", "[A-Z]"),
                )
            ),
            rf"(?<={_IN_WORD}[-‐])(?=\n{_IN_WORD})",
        ]
    )
)
_NUMBER_SIGN = re.compile(r"\b(?:n[or]?|n[uú]m|r[eé]f)\.\Z", re.IGNORECASE)


def escape(text: str) -> str:
    """Make text safe between the prompt's tags: it can neither open one nor close one."""
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _unescape(text: str) -> str:
    # Not html.unescape, which would make a digit of "&#49;".
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def cuts_token(text: str, span: Offsets) -> bool:
    """Whether the span starts or ends inside a word, a number or a reference like `INV-1042`."""
    start, end = span
    if _INSIDE_TOKEN.match(text, end):
        return True
    return bool(_INSIDE_TOKEN.match(text, start)) and not (
        _NUMBER_SIGN.search(text, max(start - 4, 0), start)
    )


def whole_first(text: str, spans: list[Offsets]) -> list[Offsets]:
    """The spans that cut no token, or all of them if each does."""
    if len(spans) < 2:
        return spans
    return [span for span in spans if not cuts_token(text, span)] or spans


def tidy(written: str, like: str) -> str:
    """The document's words on one line, with line-end hyphens taken as `like` takes them."""
    forms = [even(written, pattern) for pattern in folds_for(written)]
    wanted = evened(_unescape(like))
    return next((form for form in forms[1:] if evened(form) == wanted), forms[0])


class Searchable:
    """A text that is searched many times. It is folded and indexed only once that pays."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._searches = 0
        self._folded: dict[re.Pattern[str], _Folded] = {}

    def find(self, words: str) -> list[Offsets]:
        """Where the words occur, in order. Some that cut a token may be left out."""
        self._searches += 1
        indexed = self._searches > _SEARCHES_BEFORE_INDEX
        for spelling in dict.fromkeys((_unescape(words).strip(), words.strip())):
            if not indexed and (span := self._sole_exact(spelling)):
                return [span]
            if not (wanted := evened(spelling)):
                break
            for pattern in self._folds:
                if pattern not in self._folded:
                    self._folded[pattern] = _Folded(self.text, pattern)
                if spans := self._folded[pattern].find(wanted, indexed):
                    return spans
        return []

    @cached_property
    def _folds(self) -> tuple[re.Pattern[str], ...]:
        return folds_for(self.text)

    def _sole_exact(self, words: str) -> Offsets | None:
        """The usual case, with no folding: a word that occurs once rules out any repeat."""
        start = self.text.find(words)
        if start >= 0 and any(self.text.count(w) == 1 for w in _WORD.findall(words)[:8]):
            return start, start + len(words)
        return None


class _Folded:
    """A folded text, and the way back to the original's offsets."""

    def __init__(self, original: str, pattern: re.Pattern[str]) -> None:
        self._misses = 0
        self._starts = [0]  # where each edit starts in the folded text
        self._edits = [(0, 0, 0)]  # where it ends there, and its span in the original

        def record(match: re.Match[str]) -> str:
            replacement = replacement_for(match)
            folded_end, _, original_end = self._edits[-1]
            start = folded_end + match.start() - original_end
            self._starts.append(start)
            self._edits.append((start + len(replacement), *match.span()))
            return replacement

        self.text = SPACE.sub(" ", pattern.sub(record, original)).translate(PLAIN_MARKS)

    def find(self, words: str, indexed: bool) -> list[Offsets]:
        starts = self._look_up(words) if indexed else None
        return [
            (self._source(start)[0], self._source(start + len(words) - 1)[1])
            for start in (self._search(words) if starts is None else starts)
        ]

    def _search(self, words: str) -> Iterator[int]:
        start = self.text.find(words)
        while start >= 0:
            yield start
            start = self.text.find(words, start + (len(words) + 1) // 2)

    def _look_up(self, words: str) -> list[int] | None:
        """The starts, through the rarest word. None when only a search can tell."""
        tokens = list(_WORD.finditer(words))
        found = []
        if tokens:
            rarest = min(tokens, key=lambda token: len(self._index.get(token[0], ())))
            starts = (at - rarest.start() for at in self._index.get(rarest[0], ()))
            found = [at for at in starts if at >= 0 and self.text.startswith(words, at)]
        if any(not cuts_token(self.text, (at, at + len(words))) for at in found):
            return found
        # A word at either end may be cut short, and so be missing from the index.
        self._misses += 1
        return None if self._misses <= _SEARCHES_AFTER_INDEX else []

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for token in _WORD.finditer(self.text):
            index[token[0]].append(token.start())
        return index

    def _source(self, at: int) -> Offsets:
        """The original span that gave the folded character at this offset."""
        folded_end, start, end = self._edits[bisect_right(self._starts, at) - 1]
        if at < folded_end:
            return start, end
        return end + at - folded_end, end + at - folded_end + 1
