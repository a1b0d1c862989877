"""Reading a passage as a row of senses, such as "no" or "rent", whatever its language."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from sourcemark.extract.labels.phrase_index import unaccented

# Stands in the text for each character of a value, so that its commas and words part nothing.
VALUE = "\ue000"
_LANGUAGES = range(7)
_PORTUGUESE = 6
# With fewer known words than this the language is a guess, so a long word may be of any other.
_SURE = 4
_LONGEST = 40
_TOKEN = re.compile(
    rf"(?P<word>[^\W\d_²³]+|{VALUE}+)"
    r"|(?=[.!?\n])(?P<sentence>(?:(?<=\w{3})|(?<= [a-z]{2})|(?<=[\d\W]))"
    r"(?<!Mrs|Sra|Inc|art|nkl|ncl|xcl|xkl|zgl)"
    rf"[.!?]\s+(?=[A-Z\d{VALUE}])|\n(?![a-z(–-])(?<![,:]\n)(?<! [a-z]{{2}}\n)(?<! [a-z]{{3}}\n))"
    r"|(?P<clause>,\s|;| [-–—] |[()]|: (?=[a-z]))"
)
# "No. 5" denies nothing, and "Modelo 55" is no specimen.
_MODEL = re.compile(rf"(?i)model+[eo]:? [\d{VALUE}]")
_NUMBER = re.compile(rf"(?i)no?(?:[.°º:]| ?[A-Z]*-?[\d#{VALUE}])")


class Token(NamedTuple):
    """A word, or with no `word` a value. Sentences and clauses are counted from the start."""

    start: int
    end: int
    word: str
    senses: frozenset[str]
    sentence: int
    clause: int


@cache
def _table() -> tuple[dict[str, str], dict[str, list[tuple[int, str]]]]:
    """Each sense's group, and each pattern's sense in each language."""
    groups, patterns, group = {}, defaultdict(list), ""
    text = (files("sourcemark.data") / "languages/senses.txt").read_text("utf-8")
    for line in text.splitlines():
        if line.startswith("["):
            group = line.strip("[]")
        elif line and not line.startswith("#"):
            sense, _, columns = line.partition(": ")
            groups[sense] = group
            for language, column in zip(_LANGUAGES, columns.split("/"), strict=True):
                for pattern in column.split():
                    patterns[pattern].append((language, sense))
    return groups, dict(patterns)


def group_of(sense: str) -> str:
    return _table()[0].get(sense, "")


@cache
def in_groups(*groups: str) -> frozenset[str]:
    return frozenset(sense for sense, group in _table()[0].items() if group in groups)


@cache
def _openers() -> frozenset[str]:
    return frozenset(pattern.partition("_")[0] for pattern in _table()[1] if "_" in pattern)


@lru_cache(maxsize=20_000)
def senses_of(word: str) -> tuple[frozenset[str], ...]:
    """What a word or a phrase means in each language."""
    exact, word = _table()[1].get(word, []) if not word.isascii() else [], unaccented(word)
    size = len(word) if len(word) <= _LONGEST else 0
    keys = [word, *(f"{word[:end]}*" for end in range(max(word.rfind("_"), 1) + 1, size + 1))]
    for start in range(0 if "_" in word else size - 2):
        keys += [f"*{word[start:]}", *(f"*{word[start:e]}*" for e in range(start + 4, size + 1))]
    found = [pair for key in keys for pair in _table()[1].get(key, ())]
    found = exact + [pair for pair in found if pair[0] not in dict(exact)]
    return tuple(frozenset(sense for of, sense in found if of == each) for each in _LANGUAGES)


def tokens_of(text: str) -> list[Token]:
    """The words and values of a text, read in the language that knows most of them."""
    places, sentence, clause = [], 0, 0
    for found in _TOKEN.finditer(unaccented(text)):
        if found.lastgroup == "word":
            word = text[found.start() : found.end()].strip(VALUE).casefold()
            places.append((*found.span(), word, sentence, clause))
        else:
            clause += 1
            sentence += found.lastgroup == "sentence"
    words = [place[2] for place in places]
    meanings = list(map(senses_of, words))
    known = [sum(map(bool, column)) for column in zip(*meanings, strict=True)] or [0]
    language = known.index(max(known))
    senses = [meaning[language] for meaning in meanings]
    for at, word in enumerate(words):
        if not senses[at] and len(word) > 3 and known[language] < _SURE:
            senses[at] = frozenset().union(*meanings[at])
        elif _MODEL.match(text, places[at][0]) or (
            word in ("no", "n") and language != _PORTUGUESE and _NUMBER.match(text, places[at][0])
        ):
            senses[at] = frozenset({"number"})
        for first in range(at - 1, max(at - 3, -1), -1):
            opens = unaccented(words[first]) in _openers() and places[first][4] == places[at][4]
            if opens and (phrase := senses_of("_".join(words[first : at + 1]))[language]):
                senses[first : at + 1] = [phrase] * (at + 1 - first)
    return [Token(*p[:3], sense, *p[3:]) for p, sense in zip(places, senses, strict=True)]
