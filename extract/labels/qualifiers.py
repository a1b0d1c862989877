"""Words that qualify a value, such as "up to" or "former", and the fields that ask for them."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import Hit, PhraseIndex, unaccented
from sourcemark.extract.labels.vocabulary import list_names, phrases

# A word or a phrase, with the names of the lists that hold it.
Word = Hit[frozenset[str]]

_SIGNS = {"<": "upper", "≤": "upper", ">": "lower", "≥": "lower", "~": "rough", "≈": "rough"}
BOUNDS = frozenset(_SIGNS.values())
BOUND_REASON = "it is a limit or an estimate, and may not be the figure itself"
_SHARED = {"words.not": "denial", "words.between": "between", "words.and": "and"}
# These lists are looked up by themselves.
_APART = ("_asked", "_head", ".sums", ".placeholders", ".prompts", ".stand_ins", ".negating")
# An estimate may be "about" so much, and an earlier value the one changed "from".
_ALSO = {"planned": "rough", "former": "lower"}
_PART = re.compile(r"[,;(.] ?")


@cache
def _index() -> PhraseIndex[frozenset[str]]:
    names = defaultdict(set)
    for name in (*list_names("around."), *list_names("sides."), *_SHARED):
        for key in () if name.endswith(_APART) else phrases(name):
            names[key].add(_SHARED.get(name) or name.partition(".")[2])
    return PhraseIndex({key: frozenset(held) for key, held in names.items()})


def read_words(text: str) -> list[Word]:
    """Every word of a short, folded text."""
    hits = _index().read(text, 0, len(text)) if text else ()
    return [Hit(start, end, meaning or frozenset()) for start, end, meaning in hits]


def nearest(words: list[Word]) -> list[Word]:
    """The first words, up to one that is more than a link."""
    plain = (at for at, word in enumerate(words) if word.meaning.isdisjoint(("links", "verbs")))
    return words[: next(plain, len(words)) + 1]


def just_before(before: str, words: list[Word]) -> set[str]:
    """The kinds of qualifier that end `before`, whose last words are given."""
    kinds = {_SIGNS.get(before.rstrip().removesuffix("->")[-1:], "")}
    for word in nearest(words[::-1]):
        # "Tot. 50" and "Over: 50" are labels.
        label = (
            re.match(r"[A-Z]\w*\.|.*:", before[word.start :]) and "rough_near" not in word.meaning
        )
        kinds |= {name if label else name.removesuffix("_near") for name in word.meaning}
    return kinds


@lru_cache(maxsize=512)
def wording(field: Field) -> tuple[str, str, str]:
    """Its name, the part of its description that says what is wanted, and its labels."""
    parts = _PART.split(unaccented(field.description))
    wanted = (part for part in parts if not any("aside" in w.meaning for w in read_words(part)[:1]))
    name = unaccented(field.name.rpartition(".")[2]).replace("_", " ")
    return name, "; ".join(wanted), unaccented("; ".join(field.labels))


@lru_cache(maxsize=512)
def asked_for(field: Field) -> frozenset[str]:
    """The kinds of qualifier that are the field's own: a `credit_limit` wants the "up to"."""
    said = "; ".join(wording(field))
    kinds = {name for word in read_words(said) for name in word.meaning}
    for name in list_names("around."):
        if name.endswith("_asked") and any(_asking(name).find(said, 0, len(said))):
            kinds.add(name.partition(".")[2].removesuffix("_asked"))
    return frozenset(kinds | {_ALSO[kind] for kind in kinds & _ALSO.keys()})


@cache
def _asking(name: str) -> PhraseIndex[bool]:
    return PhraseIndex(dict.fromkeys(phrases(name), True))
