"""Seeing a label through the letters that OCR mistakes. Values are never mended."""

import re
from functools import lru_cache

from sourcemark.extract.labels.vocabulary import concepts, words_used

# Characters that OCR takes for one another.
_ALIKE = ("il1!|]", "o0cgq", "aeo", "tfij7", "mnh", "vwy", "s5", "b8", "nu")
# Among shorter words, one letter's difference is too often another word.
_WORD = re.compile(r"(?<![\w!|\]])[A-Za-z7][A-Za-z0158!|\]]{4,}(?!\w)")


@lru_cache(maxsize=16)
def _meant(own: frozenset[str]) -> dict[str, str]:
    known = {word for name in concepts() for word in words_used(name)}
    words = [word for word in (*sorted(own), *sorted(known)) if len(word) > 4]
    misread = {
        word[:at] + other + word[at + 1 :]: word
        for word in reversed(words)
        for at, letter in enumerate(word)
        for alike in _ALIKE
        if letter in alike
        for other in alike
    }
    return misread | {word: word for word in words}


def mend(text: str, own: frozenset[str]) -> str:
    """The text with `Totai` as `Total`, each character where it was. `own` are a spec's words."""

    def mended(found: re.Match[str]) -> str:
        word = found[0]
        meant = _meant(own).get(word.lower())
        if meant is None or meant == word.lower():
            return word
        return meant.upper() if word.isupper() else meant.title()

    return _WORD.sub(mended, text)
