"""The label tables of every language, merged."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, words_of
from sourcemark.normalize.lexicon.languages import table


@dataclass(frozen=True, slots=True)
class Concept:
    """Something that documents commonly state. concepts.toml explains each attribute."""

    name: str = ""
    types: tuple[str, ...] = ()
    against: tuple[str, ...] = ()
    shape: str | None = None
    column: bool = False
    closes: bool = False
    last: bool = False
    opens: bool = False
    signed: bool = False
    alone: bool = False
    head: bool = False
    titled: bool = False
    bounds: str | None = None
    follows: str | None = None
    otherwise: str | None = None

    def without_guesses(self) -> "Concept":
        """The same, but found only by a label."""
        unplaced = replace(self, alone=False, head=False, titled=False, signed=False)
        return replace(unplaced, bounds=None, follows=None, otherwise=None)


@cache
def concepts() -> dict[str, Concept]:
    return {name: Concept(name, **_frozen(each)) for name, each in table("labels/concepts").items()}


def _frozen(given: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(each) if isinstance(each, list) else each for key, each in given.items()}


@cache
def _lists() -> dict[str, list[str]]:
    """Each list's patterns, by a dotted name such as `total.rivals`."""
    merged: dict[str, list[str]] = defaultdict(list)

    def gather(section: dict[str, Any], prefix: str) -> None:
        for name, entry in section.items():
            if isinstance(entry, dict):
                gather(entry, f"{prefix}{name}.")
            else:
                merged[prefix + name] += entry.split(",")

    for folder in ("labels", "qualifiers"):
        for path in (files("sourcemark.data") / "languages" / folder).iterdir():
            if path.name.endswith(".toml") and path.name != "concepts.toml":
                gather(tomllib.loads(path.read_text("utf-8")), "")
    return dict(merged)


def list_names(prefix: str) -> list[str]:
    return [name for name in _lists() if name.startswith(prefix)]


def _spell_out(pattern: str) -> Iterator[str]:
    options = [
        [*map(key_of, word.split("|")), *[""] * word.endswith("?")] for word in pattern.split()
    ]
    return map("".join, product(*options))


@cache
def phrases(*names: str) -> frozenset[str]:
    """The keys of the phrases in these lists, in every language."""
    if len(names) != 1:
        return frozenset().union(*map(phrases, names))
    patterns = _lists().get(names[0], ())
    return frozenset(key for pattern in patterns for key in _spell_out(pattern) if key)


@cache
def lexicon(*names: str) -> PhraseIndex[str]:
    """The phrases of these lists, each meaning the name of the first list that holds it."""
    return PhraseIndex({key: name for name in reversed(names) for key in phrases(name)})


def says(text: str, *names: str) -> bool:
    """Whether a phrase of these lists is anywhere in the text."""
    return any(lexicon(*names).find(text))


def names_of(concept: str) -> tuple[str, str]:
    """The lists whose phrases name a concept."""
    return f"{concept}.labels", f"{concept}.short"


@cache
def words_used(concept: str) -> frozenset[str]:
    """Every word of the phrases that speak for a concept."""
    lists = (*names_of(concept), f"{concept}.hints", f"{concept}.fillers")
    patterns = (pattern for name in lists for pattern in _lists().get(name, ()))
    return frozenset(words_of(" ".join((concept, *patterns))))


@cache
def every_label() -> frozenset[str]:
    tiers = ("labels", "short", "hints")
    return phrases("words.captions", *(f"{name}.{tier}" for name in concepts() for tier in tiers))
