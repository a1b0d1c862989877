"""What a field asks for and what a value's own words say, as terms that can be compared."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import unaccented
from sourcemark.extract.labels.qualifiers import wording
from sourcemark.extract.proof.objections.other_labels import labels_in
from sourcemark.extract.proof.objections.senses import Token, group_of, in_groups, tokens_of
from sourcemark.extract.proof.objections.vicinity import HEADING, Vicinity, Zones
from sourcemark.extract.quotes import Offsets

# The groups of senses that qualify a value, and the other senses by which a field asks for each.
QUALIFIERS = {
    "denial": "cancel waive refuse depart former last_year lapse remaining upper lower withholding "
    "grace termination",
    "void": "former last_year replace remaining termination refund withholding",
    "former": "depart cancel before lapse",
    "bound": "",
    "rough": "plan",
    "supposed": "late penalty termination excess",
    "planned": "quote",
    "example": "",
    "part": "rate hour daily instalment",
    "other": "group",
    "current": "",
    "change": "correct discount",
}
# The groups of senses that say what a value is.
TOPICS = ("period", "basis", "event", "paper", "party", "sum", "thing")
_ANOTHER_LABEL = re.compile(r"[^\n,.]{0,30}[:\t]")


class Wanted(NamedTuple):
    named: frozenset[str]  # the terms of the field's name
    terms: frozenset[str]  # and of its description too
    qualifiers: frozenset[str]  # the groups that it asks for


class ValueCaption(NamedTuple):
    span: Offsets
    zones: Zones
    terms: frozenset[str]
    labelled: bool  # by one of the field's labels
    theirs: bool  # by another field's
    fit: float
    foreign: frozenset[str]  # topics that the field does not have


def terms_of(tokens: Iterable[Token]) -> frozenset[str]:
    """Their senses, or the stems of the words that have none."""
    terms = (t.senses or ({f"~{unaccented(t.word[:5])}"} if t.word[3:] else ()) for t in tokens)
    return frozenset().union(*terms) - in_groups("grammar")


@lru_cache(maxsize=512)
def wanted_by(field: Field) -> Wanted:
    named, described = (terms_of(tokens_of(part)) for part in wording(field)[:2])
    terms = named | described
    asked = (g for g, more in QUALIFIERS.items() if terms & in_groups(g).union(more.split()))
    return Wanted(named, terms, frozenset(asked))


def caption_of(
    field: Field, peers: tuple[Field, ...], vicinity: Vicinity, span: Offsets
) -> ValueCaption:
    around, wanted = vicinity.surroundings(span), wanted_by(field)
    zones = vicinity.zones(span, around)
    after = [] if _ANOTHER_LABEL.match(vicinity.text, span[1]) else zones["after", "clause"]
    terms = terms_of((*zones["before", "clause"], *zones[HEADING], *after))
    heading = " ".join(token.word for token in sorted(zones[HEADING]))
    owners = labels_in(field, peers, f"{around.before[around.opening :]}; {unaccented(heading)}")
    fit = ("" in owners) + sum(
        (0.3 if group_of(term) == "vague" else 1) * (1.5 if term in wanted.named else 1)
        for term in sorted(terms & wanted.terms)
    )
    foreign = (terms - wanted.terms) & in_groups(*TOPICS)
    return ValueCaption(span, zones, terms, "" in owners, any(owners), fit, foreign)
