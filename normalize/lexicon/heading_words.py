"""The scales and currencies of which a heading such as "in thousands of euros" is made."""

import re
from collections.abc import Iterable
from functools import cache

from sourcemark.normalize.lexicon.currencies import (
    listed_names,
    short_signs,
    signs_and_codes,
    wordlike,
)
from sourcemark.normalize.lexicon.languages import (
    LANGUAGES,
    meanings,
    spellings,
    table,
)

WORDS_TOO = frozenset(["mil", "mila", "mille", "miles", "lac", "grand", "thou", "mill", "mia"])


@cache
def scale_powers() -> dict[str, int]:
    """The words that scale, in every language."""
    powers = {"t": 3, "cr": 7, "crs": 7}  # as in "T€" and "₹ Cr"
    for key in ("scales", "heading_scales", "short_scales"):
        for word, power in meanings(LANGUAGES, "numbers", key):
            powers.setdefault(word, int(power))
    return {word: power for word, power in powers.items() if power >= 3}


@cache
def sure_alone() -> frozenset[str]:
    """Those that need no currency beside them, unlike "MD" and "Mia"."""
    keys = ("scales", "heading_scales")
    listed = {word for key in keys for word, _ in meanings(LANGUAGES, "numbers", key)}
    return frozenset(listed & scale_powers().keys()) - WORDS_TOO


@cache
def common_codes() -> list[str]:
    """Those to which a scale's letter may be glued, as in "TEUR"."""
    return [*table("currencies")["major"].lower().split(), "euro", "euros", "rm", "rs"]


def any_of(words: Iterable[str]) -> str:
    """A pattern for one of some words, the longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(set(words), key=len, reverse=True)))})"


@cache
def common_money() -> str:
    """A pattern for the signs, codes and names that can be nothing but a currency."""
    signs = spellings("|".join(table("currencies")["signs"].values()))
    names = [name for name, _ in listed_names(LANGUAGES)]
    words = {word for word in signs + names if word.isalpha() and word not in wordlike()}
    return (
        rf"(?:(?:us |[a-z]{{1,3}}(?=\$))?[€$£¥₹]|{any_of([*common_codes(), *words, 'reais'])}\.?)"
    )


@cache
def rarer_money() -> frozenset[str]:
    """Every other sign, code and name. They may be words, so more must show a heading."""
    named = [written for written, meaning in signs_and_codes() if not meaning.power]
    named += [name for name, _ in listed_names(LANGUAGES)]
    return frozenset(
        [*named, *map(str.lower, short_signs()), *spellings(table("currencies")["headed"])]
    )


@cache
def _names_money() -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])[ktm]?{common_money()}[km]?(?![a-z])")


def names_currency(folded: str) -> bool:
    """Whether some folded words hold a common currency's sign, code or name."""
    return _names_money().search(folded) is not None
