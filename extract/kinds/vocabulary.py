"""Which titles and signs speak for which of a spec's kinds."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from sourcemark.domain.spec import OTHER, DocumentKind, Spec
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of
from sourcemark.extract.labels.targets import plan
from sourcemark.extract.labels.vocabulary import every_label, list_names, phrases

WORDS = ("lookalikes", "dates", "fillers", "subjects", "references")


@dataclass(frozen=True, slots=True)
class Sort:
    """A kind of the spec's, or a kind that the tables know, or both."""

    kind: str  # as the spec names it, or `other`
    known: str  # as the tables name it, or empty


@dataclass(frozen=True)
class KindVocabulary:
    titles: PhraseIndex[tuple[Sort, ...] | str]  # or the name of a list in `WORDS`
    signs: PhraseIndex[tuple[tuple[Sort, str], ...]]  # with the field, if it is one's label
    endings: dict[str, tuple[Sort, ...]]
    sorts: tuple[Sort, ...]
    telling: dict[Sort, frozenset[str]]  # the fields that other documents do not have

    def known(self, name: str) -> Sort:
        return next(each for each in self.sorts if each.known == name)


def known_kinds() -> list[str]:
    return [name.split(".")[1] for name in list_names("sorts.") if name.endswith(".titles")]


@lru_cache(256)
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
    shared = next((each.fields for each in kinds if each.name == OTHER), ())
    kinds = tuple(each for each in kinds if each.name != OTHER)
    owners = _owners(kinds)
    sorts = [Sort(owners.get(known, OTHER), known) for known in known_kinds()]
    sorts += [Sort(kind.name, "") for kind in kinds if kind.name not in owners.values()]
    titles, endings = (defaultdict[str, tuple[Sort, ...]](tuple) for _ in range(2))
    signs = defaultdict[str, tuple[tuple[Sort, str], ...]](tuple)
    for sort in sorts:
        for table, name in ((titles, "titles"), (endings, "endings")):
            for key in phrases(f"sorts.{sort.known}.{name}"):
                table[key] += (sort,)
        for key in phrases(f"sorts.{sort.known}.signs"):
            signs[key] += ((sort, ""),)
    telling = {}
    for kind in kinds:
        own = [sort for sort in sorts if sort.kind == kind.name]
        for key in filter(None, map(key_of, (kind.name, *kind.labels))):
            meant = tuple(sort for sort in titles[key] if sort.kind != OTHER)
            titles[key] = meant if set(own) & set(meant) else (*meant, own[0])
        if kind.fields == shared:  # what is asked of every document speaks for no kind
            continue
        if not known_as(kind.name) and not known_as(kind.like):  # its fields say most about it
            others = {key for each in kinds if each is not kind for key, _ in _labels(each)}
            for key, field in _labels(kind):
                signs[key] += ((own[0], field),)
            usual = {field for key, field in _labels(kind) if key in others or key in every_label()}
            telling[own[0]] = frozenset(field for _, field in _labels(kind)) - usual
    words = {key: name for name in reversed(WORDS) for key in phrases(f"sorts.words.{name}")}
    index = PhraseIndex[tuple[Sort, ...] | str]({**words, **titles})
    return KindVocabulary(index, PhraseIndex(dict(signs)), dict(endings), tuple(sorts), telling)


def _labels(kind: DocumentKind) -> list[tuple[str, str]]:
    """The key of each label that `rules` would look for, and its field."""
    targets = plan(Spec("", kind.fields)).targets
    return [(key, target.field.name) for target in targets for key in target.labels]
