"""Load the word lists in data/languages."""

import tomllib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from sourcemark.normalize.lexicon.folds import fold

if TYPE_CHECKING:
    from babel import Locale

# English leads because it is the likeliest reading of a word that several languages share.
LANGUAGES = ("en", "fr", "de", "es", "it", "pt", "nl")


@cache
def table(name: str) -> dict[str, Any]:
    """One file of data/languages."""
    path = files("sourcemark.data") / "languages" / f"{name}.toml"
    return tomllib.loads(path.read_text(encoding="utf-8"))


@cache
def cldr(name: str) -> "Locale":
    """Babel's data for a locale. Babel is imported on first use, to keep start-up quick."""
    from babel import Locale

    return Locale.parse(name)


def spellings(choices: str) -> list[str]:
    """The folded spellings in "one|another"."""
    return fold(choices).split("|") if choices else []


def words(languages: Iterable[str], section: str, key: str) -> list[str]:
    """One list of words, in each of the languages."""
    return [word for name in languages for word in spellings(table(name)[section].get(key, ""))]


def meanings(languages: Iterable[str], section: str, key: str) -> Iterator[tuple[str, str]]:
    """Each spelling in a table of word lists, with the key that it stands under."""
    for name in languages:
        for meaning, choices in table(name)[section].get(key, {}).items():
            for word in spellings(choices):
                yield word, meaning


@cache
def in_any_language(section: str, key: str) -> frozenset[str]:
    """One list of words, in all the languages together."""
    return frozenset(words(LANGUAGES, section, key))
