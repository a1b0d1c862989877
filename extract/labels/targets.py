"""What to look for: a spec's fields, widened by the label tables."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from itertools import chain

from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, words_of
from sourcemark.extract.labels.variants import bare_nouns, own_labels, rewordings
from sourcemark.extract.labels.vocabulary import (
    Concept,
    concepts,
    every_label,
    names_of,
    phrases,
    words_used,
)


class PhraseRole(IntEnum):
    """What a phrase says about a value beside it. The last three are labels, and are scores."""

    FILLER = 0
    OTHER = 1  # another field's label
    RIVAL = 2
    INCLUDING = 3  # "incl.", after which a tax is no rival
    MOVEMENT = 4  # "rose by", after which an amount is a difference
    HINT = 6  # often stands by the value, but can mean something else
    SHORT = 9  # a word such as "date", which any word beside it can change
    LABEL = 11


# The list in the label tables that gives each kind of label.
_TIERS = {PhraseRole.HINT: "hints", PhraseRole.SHORT: "short", PhraseRole.LABEL: "labels"}


@dataclass(frozen=True, slots=True, eq=False)
class Target:
    """A field or a column, with all that is known of how documents write it."""

    field: Field
    concept: Concept
    roles: PhraseIndex[PhraseRole]
    columns: tuple["Target", ...]
    loose: frozenset[str]  # labels that count only by a value of the right form: a code, a range

    def is_loose(self, words: str) -> bool:
        """Whether these words, which may be another field's label, hold only such a label."""
        hits = (hit for hit in self.roles.find(words) if hit.meaning >= PhraseRole.HINT)
        return bool(self.loose) and all(key_of(words[a:b]) in self.loose for a, b, _ in hits)

    @property
    def labels(self) -> list[str]:
        return [key for key, role in self.roles.meanings.items() if role >= PhraseRole.HINT]

    def uses(self, words: str) -> bool:
        """Whether the field's own name or labels have these words, as `expected_revenue` has."""
        return any(key_of(words) in label for label in own_labels(self.field))


@dataclass(frozen=True, slots=True)
class SearchPlan:
    """A spec's targets, and one lexicon that finds the labels of them all in one pass."""

    targets: tuple[Target, ...]
    labels: PhraseIndex[tuple[Target, ...]]
    captions: frozenset[str]  # keys of phrases that are some label, and so nobody's value
    words: frozenset[str]  # of the spec's own labels


@lru_cache(maxsize=16)
def plan(spec: Spec) -> SearchPlan:
    targets = _targets(spec.fields, columns=False)
    sought = [one for target in targets for one in target.columns or (target,)]
    owners: dict[str, tuple[Target, ...]] = {}
    for target in sought:
        for key in target.labels:
            owners[key] = (*owners.get(key, ()), target)
    # A phrase hides the shorter ones inside it, which may be other fields' labels.
    exact = PhraseIndex(owners)
    owners = {key: tuple(dict.fromkeys(chain(owners[key], *exact.within(key)))) for key in owners}
    rivals = {key_of(rival) for target in sought for rival in target.field.rivals}
    words = frozenset(word for one in sought for label in own_labels(one.field) for word in label)
    return SearchPlan(targets, PhraseIndex(owners), every_label() | owners.keys() | rivals, words)


def _targets(fields: Sequence[Field], *, columns: bool) -> tuple[Target, ...]:
    found = [concept_of(field, column=columns) for field in fields]
    targets = []
    for field, concept in zip(fields, found, strict=True):
        alike = (other for other in fields if other is not field and other.type == field.type)
        others = {key for other in alike for key in _own(other)}
        shared = sum(other.name == concept.name for other in found) > 1
        only = sum(other.range == field.range for other in fields) == 1
        spans = phrases("words.spans") if field.range and only else frozenset()
        targets.append(_target(field, concept, others, shared, spans))
    return tuple(targets)


def _own(field: Field) -> list[str]:
    return list(dict.fromkeys(map("".join, own_labels(field))))


@lru_cache(maxsize=512)
def concept_of(field: Field, *, column: bool) -> Concept:
    """The concept that the field's labels name most, its first label counting most."""
    own, best, most = _own(field), Concept(), 0.0
    for concept in concepts().values():
        if field.type not in concept.types or (concept.column and not column):
            continue
        hints = [f"{concept.name}.hints"] if concept.column else []
        names = phrases(*names_of(concept.name), *hints)
        weight = sum(1 if rank else 2.5 for rank, key in enumerate(own) if key in names)
        weight *= 2 if concept.column else 1
        if weight > most:
            best, most = concept, weight
    return best


def _target(
    field: Field, concept: Concept, others: set[str], shared: bool, spans: frozenset[str]
) -> Target:
    """`shared` says that another field has the same concept, so that its labels settle nothing.

    `spans` are words such as "period", by which any range of dates may be this field's.
    """
    # `passport_expiry` is not just any expiry, nor is `meeting_date` an invoice's date.
    usual = words_used(concept.name) | phrases("words.filler", "words.number")
    narrower = not usual.issuperset(words_of(field.name))
    borrowed: tuple[PhraseRole, ...] = () if shared else tuple(_TIERS)
    if narrower and not shared:
        named = concept.column or not phrases(f"{concept.name}.labels").isdisjoint(_own(field))
        borrowed = (PhraseRole.SHORT, PhraseRole.LABEL) if named else (PhraseRole.SHORT,)
    if narrower or shared:
        concept = concept.without_guesses()
    if field.type == "text" and not concept.shape and _numbered(field):
        concept = replace(concept, shape="identifier")
    roles = _roles(field, concept, others, borrowed)
    nouns = bare_nouns(field) if field.range or concept.shape == "identifier" else set()
    loose = dict.fromkeys(spans, PhraseRole.HINT) | dict.fromkeys(nouns, PhraseRole.SHORT)
    ruled_out = others | set(map(key_of, field.rivals))
    loose = {
        key: role
        for key, role in loose.items()
        if key not in ruled_out and roles.get(key, PhraseRole.FILLER) < PhraseRole.HINT
    }
    columns = _targets(field.columns, columns=True)
    return Target(field, concept, PhraseIndex(roles | loose), columns, frozenset(loose))


def _roles(
    field: Field, concept: Concept, others: set[str], borrowed: Sequence[PhraseRole]
) -> dict[str, PhraseRole]:
    """What each phrase means for this field. A later layer overrides an earlier one."""
    name, own = concept.name, _own(field)
    tiers = {role: phrases(f"{name}.{tier}") for role, tier in _TIERS.items()}
    against = phrases(f"{name}.rivals", *(n for rival in concept.against for n in names_of(rival)))
    said = " ".join((field.name, *field.labels))
    general = phrases("words.general").intersection(own)
    owned = {whose + key for whose in phrases("words.subjects") for key in general}
    # A field that names a rival of its concept, as "order number" is an invoice's, wants it too.
    reworded = set(rewordings(field))
    wanted = reworded if against.intersection(own) else set()
    taken = others | (against - wanted) | tiers[PhraseRole.HINT] | tiers[PhraseRole.SHORT]
    layers = [
        (PhraseRole.FILLER, words_of(field.description)),
        (PhraseRole.FILLER, phrases("words.whole") if field.type not in ("text", "date") else ()),
        (PhraseRole.OTHER, others),
        (PhraseRole.FILLER, phrases("issue_date.short") if field.type == "date" else ()),
        (PhraseRole.FILLER, phrases("words.filler")),
        (PhraseRole.FILLER, phrases("words.numbered") if field.type != "money" else ()),
        (PhraseRole.RIVAL, phrases("words.elsewhere") - set(words_of(said))),
        (PhraseRole.RIVAL, phrases("words.not") if field.type in ("boolean", "choice") else ()),
        (PhraseRole.MOVEMENT, phrases("words.movements") if field.type != "date" else ()),
        (PhraseRole.RIVAL, against),
        (PhraseRole.FILLER, (*phrases(f"{name}.fillers"), *words_of(field.name))),
        (PhraseRole.FILLER, phrases("words.revisions") if concept.shape == "identifier" else ()),
        (PhraseRole.FILLER, phrases("words.since", "words.between") if field.range else ()),
        (PhraseRole.INCLUDING, phrases("words.including") if concept.closes else ()),
        *(
            (role, tiers[role] - others if role > PhraseRole.HINT else tiers[role])
            for role in borrowed
        ),
        (PhraseRole.LABEL, reworded - taken),
        (PhraseRole.HINT, owned - taken - tiers[PhraseRole.LABEL]),
        (PhraseRole.RIVAL, _marks_of_rivals(field, said)),
        (PhraseRole.LABEL, own),
        (PhraseRole.SHORT, general),
        *((role, keys.intersection(own)) for role, keys in tiers.items()),
        (PhraseRole.LABEL, tiers[PhraseRole.HINT].intersection(own, [key_of(field.name)])),
        (PhraseRole.RIVAL, map(key_of, field.rivals)),
    ]
    return {key: role for role, keys in layers for key in keys if key}


def _marks_of_rivals(field: Field, said: str) -> set[str]:
    """A word that several of its rivals share, as `net total` and `net amount` do."""
    counts = Counter(word for rival in field.rivals for word in set(words_of(rival)))
    plain = phrases("words.general", "words.filler", "words.numbered").union(words_of(said))
    return {word for word, count in counts.items() if count > 1} - plain


def _numbered(field: Field) -> bool:
    """Whether its name or a label has a word such as "number", so that its value is a code."""
    numbered = phrases("words.numbered")
    ends = (words_of(label) for label in (field.name, *field.labels))
    return any(words and (words[-1] in numbered or words[0] in numbered) for words in ends)
