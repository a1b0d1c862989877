"""Whether two names are one business's or one person's, or only nearly so."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import dropwhile, zip_longest
from typing import NamedTuple

from cleanco.non_nfkd_map import NON_NFKD_MAP
from cleanco.termdata import terms_by_country, terms_by_type

from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.typography import ACCENTS, evened

# Spacing and punctuation, other than a number's, do not make two names differ.
_GAP = re.compile(r"\s+|[.,](?!\d)|(?<!\d)[.,]|(?<=[^\W\d])-(?=[^\W\d])|[()]")
_ACCENT = re.compile(f"[{ACCENTS}']")
_LETTERS = str.maketrans({**NON_NFKD_MAP, "&": " & ", "œ": "oe"})
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST_FORM = 6  # in words
NO_FORM, ONE_LETTER = "only one has a legal form", "they differ by one letter"


class Name(NamedTuple):
    base: str  # with no accent, space or legal form
    form: str  # as its usual abbreviation, or empty

    @property
    def key(self) -> str:
        return self.base + self.form


def words(text: str) -> list[str]:
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", evened(text).casefold()))
    plain = unicodedata.normalize("NFC", plain).translate(_LETTERS)
    return [word for word in _GAP.split(plain) if word]


@cache
def _forms() -> dict[str, str]:
    listed = (t for terms in (*terms_by_type.values(), *terms_by_country.values()) for t in terms)
    forms = {key: key for key in ("".join(words(term)) for term in listed) if "&" not in key}
    for short, spellings in table("legal_forms")["same"].items():
        forms |= {"".join(words(each)): short for each in (short, *spellings)}
    return forms


@lru_cache(1 << 14)
def name_of(text: str) -> Name:
    first, *rest = words(text) or [""]
    joiners, forms, form = table("legal_forms")["and"], _forms(), ""
    while size := next(
        (n for n in range(min(len(rest), _LONGEST_FORM), 0, -1) if "".join(rest[-n:]) in forms), 0
    ):
        form, rest = forms["".join(rest[-size:])] + form, rest[:-size]
        if rest and rest[-1] in ("&", *joiners):
            form, rest = f"&{form}", rest[:-1]
    # A lone letter may be an initial.
    return Name(first + "".join("&" if w in joiners and w[1:] else w for w in rest), form)


@lru_cache(1 << 14)
def spellings(text: str) -> set[str]:
    """`Müller` is written `Muller` or `Mueller`, which are two names without it."""
    return {name_of(text).key, name_of(evened(text).lower().translate(_UMLAUTS)).key}


def person(text: str) -> set[frozenset[str]]:
    """The words of a person's name, in any order, for each way to spell them."""
    return {frozenset(words(each)) for each in (text, evened(text).lower().translate(_UMLAUTS))}


def nearly(one: str, other: str) -> str | None:
    """How two names that do not agree come close, if they do."""
    first, second = name_of(one), name_of(other)
    if abs(len(first.base) - len(second.base)) > 1 or spellings(one) & spellings(other):
        return None
    if first.base == second.base:
        return "their legal forms differ" if first.form and second.form else NO_FORM
    if min(len(first.base), len(second.base)) < 4:
        return None
    left, right = _reversed_rest(*_reversed_rest(first.base, second.base))
    close = max(len(left), len(right)) == 1 or (len(left) == 2 and left == right[::-1])
    return ONE_LETTER if close and (left + right).isalpha() else None


def _reversed_rest(one: str, other: str) -> list[str]:
    """Each backwards, without the start that they share."""
    rest = list(dropwhile(lambda pair: pair[0] == pair[1], zip_longest(one, other, fillvalue="")))
    return ["".join(pair[side] for pair in reversed(rest)) for side in (0, 1)]
