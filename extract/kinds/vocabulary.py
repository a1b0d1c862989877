"""Which titles and signs speak for which of a spec's kinds."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from sourcemark.domain.spec import OTHER, DocumentKind
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of
from sourcemark.extract.labels.vocabulary import list_names, phrases

WORDS = ("lookalikes", "dates", "fillers", "subjects", "references")


@dataclass(frozen=True, slots=True)
class Sort:
    """A kind of the spec's, or a kind that the tables know, or both."""

    kind: str  # as the spec names it, or `other`
    known: str  # as the tables name it, or empty


@dataclass(frozen=True)
class KindVocabulary:
    titles: PhraseIndex[tuple[Sort, ...] | str]  # or the name of a list in `WORDS`
    signs: PhraseIndex[tuple[Sort, ...]]
    endings: dict[str, tuple[Sort, ...]]
    sorts: tuple[Sort, ...]


def known_kinds() -> list[str]:
    return [name.split(".")[1] for name in list_names("sorts.") if name.endswith(".titles")]


def known_as(name: str) -> list[str]:
    """The kinds in the tables that have this name or, failing that, this title."""
    key = key_of(name)
    keys = {key, key.removesuffix("s")}
    named = [each for each in known_kinds() if key_of(each) in keys]
    return named or [each for each in known_kinds() if keys & phrases(f"sorts.{each}.titles")]


def may_bear(known: str, title: str) -> bool:
    """Whether a document of the first kind may have a title of the second."""
    return key_of(title) in phrases(f"sorts.{known}.also")


def _owners(kinds: tuple[DocumentKind, ...]) -> dict[str, str]:
    """The spec's kind for each known one: by its name, or else by its labels or its spec."""
    owners: dict[str, str] = {}
    for kind in kinds:
        owners |= {each: kind.name for each in known_kinds() if each == kind.name}
    for kind in kinds:
        # A "statement" that is read with the spec `bank_statement` is one of those too.
        own = known_as(kind.name)
        for known in own[:1] + [each for each in own if each == kind.like]:
            owners.setdefault(known, kind.name)
    for kind in kinds:
        for label in kind.labels:
            if owners.keys().isdisjoint(meant := known_as(label)) and meant:
                owners[meant[0]] = kind.name
    for kind in kinds:
        if kind.name not in owners.values():
            owners |= {each: kind.name for each in known_as(kind.like)[:1] if each not in owners}
    return owners


@lru_cache(16)
def vocabulary(kinds: tuple[DocumentKind, ...]) -> KindVocabulary:
    kinds = tuple(each for each in kinds if each.name != OTHER)
    owners = _owners(kinds)
    sorts = [Sort(owners.get(known, OTHER), known) for known in known_kinds()]
    sorts += [Sort(kind.name, "") for kind in kinds if kind.name not in owners.values()]
    titles, signs, endings = (defaultdict[str, tuple[Sort, ...]](tuple) for _ in range(3))
    for sort in sorts:
        for table, name in ((titles, "titles"), (signs, "signs"), (endings, "endings")):
            for key in phrases(f"sorts.{sort.known}.{name}"):
                table[key] += (sort,)
    for kind in kinds:
        own = [sort for sort in sorts if sort.kind == kind.name]
        for key in filter(None, map(key_of, (kind.name, *kind.labels))):
            meant = tuple(sort for sort in titles[key] if sort.kind != OTHER)
            titles[key] = meant if set(own) & set(meant) else (*meant, own[0])
        if not own[0].known or not known_as(kind.name):  # then its fields say most about it
            leaves = (leaf for field in kind.fields for leaf in field.leaves)
            for key in {key_of(label) for leaf in leaves for label in leaf.labels or [leaf.name]}:
                signs[key] += (own[0],) * (own[0] not in signs[key])
    words = {key: name for name in reversed(WORDS) for key in phrases(f"sorts.words.{name}")}
    return KindVocabulary(
        PhraseIndex({**words, **titles}), PhraseIndex(dict(signs)), dict(endings), tuple(sorts)
    )
