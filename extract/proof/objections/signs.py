"""The signs, in the words round a value, that it does or does not answer its field."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.qualifiers import asked_for
from sourcemark.extract.proof.objections.captions import (
    QUALIFIERS,
    TOPICS,
    ValueCaption,
    Wanted,
    terms_of,
    wanted_by,
)
from sourcemark.extract.proof.objections.senses import Token, group_of, in_groups
from sourcemark.extract.proof.objections.surroundings import Surroundings
from sourcemark.extract.proof.objections.vicinity import BLOCK, LINKS, Vicinity, Zones

# A sign's first part names its sort. The rest say what was seen, and where.
Sign = tuple[object, ...]

_NEAR = ("next", "word", "clause", "heading", "block")
_LINKS = LINKS | {"from", "to", "and", "or"}
_RANGE = re.compile(
    r"(?i) ?(?:[-–—]|to|until|through|and|bis(?: zum)?|und|a[ul]?|et|y|e|en|tot|t/m) ?"
)
_DEFINED = re.compile(
    r"(?i)(?:[\"'‘(]|\b(?:as|als|como|comme|noemen|nachfolgend) )(?:\w{1,3} ?'?)?\Z"
)


def signs_of(
    field: Field, sort: str, vicinity: Vicinity, own: ValueCaption, rival: ValueCaption | None
) -> set[Sign]:
    """`rival` is the other value whose words fit the field best."""
    wanted, value = wanted_by(field), vicinity.token(own.span)
    links = (t for t in vicinity.tokens if t.sentence == value.sentence and t.senses & _LINKS)
    prose = not vicinity.around.captioned and len(list(links)) > 2
    signs = {
        ("sort", sort, prose),
        *_of_caption(wanted, own, vicinity, prose),
        *_of_words(wanted, own.zones, sort, prose),
        *_of_lists(field, vicinity.around),
        *_of_pairs(wanted, vicinity, sort),
    }
    if sort == "text":
        signs.update(_of_role(wanted, vicinity, own))
        signs.update(("value", term) for term in terms_of(vicinity.inside) if group_of(term))
        signs.add(("value", "ordinary words", vicinity.is_ordinary))
    if rival:
        beside = prose and vicinity.token(rival.span).sentence == value.sentence
        signs.update(_of_rival(wanted, own, rival, sort, beside))
    return signs


def _of_pairs(wanted: Wanted, vicinity: Vicinity, sort: str) -> Iterator[Sign]:
    """The few words that join it to another value, as in "from X to Y" or "X replaces Y"."""
    ends = wanted.terms & {"start", "end", "upper", "lower", "former"}
    for span, between, gap in vicinity.joined:
        place = "first" if span > vicinity.own else "second"
        for name in filter(None, (_class_of(wanted, token) for token in between if token.word)):
            yield "joined", name, place, "former" in wanted.qualifiers, sort == "text"
        if _RANGE.fullmatch(gap):
            yield from (("range", place, end, sort) for end in ends or [""])


def _of_role(wanted: Wanted, vicinity: Vicinity, own: ValueCaption) -> Iterator[Sign]:
    """The party that a name is said to be: in `X, of Leeds (the "Tenant")`, or by its block."""
    parties = in_groups("party")
    sought, value = wanted.terms & parties, vicinity.token(own.span)
    named = [token for token in vicinity.tokens if token.senses & parties]
    before = [t for t in named if t.start < value.start and t.sentence == value.sentence][-1:]
    after = [t for t in named if t.start > value.start][:1]
    defined = [t for t in after if _DEFINED.search(vicinity.text, max(t.start - 30, 0), t.start)]
    beside = [t for t in after if t.sentence == value.sentence and t not in defined]
    roles = {"before": before, "defined": defined, "after": beside, "block": own.zones[BLOCK]}
    for place, tokens in roles.items():
        if senses := terms_of(tokens) & parties:
            yield "role", place, bool(senses & sought), bool(sought), bool(defined)


def _of_caption(
    wanted: Wanted, own: ValueCaption, vicinity: Vicinity, prose: bool
) -> Iterator[Sign]:
    """How well the value's own words fit the field."""
    yield "label", own.labelled, own.theirs, prose
    yield "fit", min(int(own.fit), 3), min(len(own.foreign), 2), prose
    topics = wanted.terms & in_groups(*TOPICS)
    elsewhere = (topics - own.terms) & terms_of(vicinity.tokens)
    yield "elsewhere", bool(elsewhere & wanted.named), own.fit >= 1, prose
    for group in TOPICS:
        if sought := topics & in_groups(group):
            has, other = bool(sought & own.terms), bool(own.foreign & in_groups(group))
            yield "group", group, has, other, bool(sought & elsewhere)
    asked = wanted.terms & in_groups(*QUALIFIERS)
    for term in (wanted.named | asked | topics) - in_groups("vague"):
        if group_of(term):
            yield "has", term, term in own.terms
            for (side, far), tokens in own.zones.items():
                if far in _NEAR and term in wanted.named | asked:
                    for sense in terms_of(tokens) - wanted.terms:
                        if group_of(sense):
                            yield "pair", term, sense
                            if group_of(sense) == "wording":
                                yield "pair", term, sense, side


def _of_words(wanted: Wanted, zones: Zones, sort: str, prose: bool) -> Iterator[Sign]:
    """Each sense near the value, by where it stands."""
    for (side, far), tokens in zones.items():
        near = far in _NEAR or far == "sentence"
        for sense in frozenset().union(*(token.senses for token in tokens)):
            group = group_of(sense)
            if group in QUALIFIERS:
                asked = group in wanted.qualifiers
                yield "qualifier", group, asked, side, far
                yield "qualifier", group, asked, side, far, prose
                if near:
                    yield "qualifier", group, asked, side, far, sort
                    yield "qualifier", group, asked
            if sense in wanted.terms:
                if near:
                    yield "wanted", group, side, far
            elif group in TOPICS:
                if far in _NEAR:
                    yield "topic", group, side, far, sort
                    yield "topic", sense, side
            elif far in ("next", "word") or (sense not in _LINKS and (near or group in QUALIFIERS)):
                yield "sense", sense, side, far
                yield "sense", sense, side, near
                if near:
                    yield "sense", sense, side, sort
        if far in ("clause", "sentence", "line", "heading"):
            yield from _of_order(wanted, sorted(tokens), side, far)


def _of_order(wanted: Wanted, tokens: list[Token], side: str, far: str) -> Iterator[Sign]:
    """What a qualifier bears on: the word next to it, and the topics in its zone."""
    row = [name for token in tokens if (name := _class_of(wanted, token))]
    if far == "clause":
        row.insert(len(row) if side == "before" else 0, "VALUE")
    qualifiers = in_groups(*QUALIFIERS)
    for pair in pairwise(row):
        if pair[0] != pair[1] and ("VALUE" in pair or qualifiers.intersection(pair)):
            yield "order", *pair, side, far
    for group in set(map(group_of, qualifiers.intersection(row))):
        yield "scope", group, group in wanted.qualifiers, side, far, "WANTED" in row, "TOPIC" in row


def _class_of(wanted: Wanted, token: Token) -> str:
    if terms_of([token]) & wanted.terms - in_groups("vague"):
        return "WANTED"
    verbs = token.senses & in_groups("wording").union(("paid", "due", "received"))
    grammar = token.senses & in_groups("grammar") - {"from"}
    if senses := token.senses & in_groups(*QUALIFIERS) or verbs or grammar:
        return "" if min(senses) in ("article", "of", "in", "we", "you", "it") else min(senses)
    return "PARTY" if token.senses & in_groups("party") else "TOPIC" if token.senses else "UNKNOWN"


def _of_lists(field: Field, around: Surroundings) -> Iterator[Sign]:
    """The phrases of the qualifiers' lists, though no check took them to bear on the value."""
    zones = {"lead": around.lead, "trail": around.trail, "sentence": around.sentence}
    for zone, words in zones.items():
        for name in {name for word in words for name in word.meaning}:
            if not re.search(r"\.|^(?:noun_.*|links|verbs|start|end|new|and|aside)$", name):
                yield "listed", name, name.partition("_")[0] in asked_for(field), zone


def _of_rival(
    wanted: Wanted, own: ValueCaption, rival: ValueCaption, sort: str, beside: bool
) -> Iterator[Sign]:
    lead = max(-2, min(2, round(rival.fit - own.fit)))
    plainer = max(-1, min(1, len(own.foreign) - len(rival.foreign)))
    yield from (("rival", "fit", lead, detail) for detail in (sort, beside, own.labelled))
    yield "rival", "plainer", plainer, lead, own.labelled
    if rival.labelled != own.labelled:
        yield "rival", "label", rival.labelled
    for name, terms in (
        ("terms", wanted.terms - in_groups("vague")),
        ("qualifier", wanted.terms & in_groups(*QUALIFIERS)),
        ("party", wanted.terms & in_groups("party")),
    ):
        theirs, ours = terms & rival.terms - own.terms, terms & own.terms - rival.terms
        if theirs or ours:
            yield "rival", name, bool(theirs), bool(ours)
    former, later = "former" in wanted.qualifiers, rival.span > own.span
    if beside:
        yield "rival", "later", later, former
    for (side, far), tokens in rival.zones.items():
        if far in _NEAR:
            senses = frozenset().union(*(token.senses for token in tokens)) - in_groups(*TOPICS)
            senses -= frozenset().union(*(token.senses for token in own.zones[side, far]))
            for sense in senses - _LINKS | (senses if beside and far == "next" else set()):
                yield "rival", sense, sense in wanted.terms, side, far, former
                yield "rival", group_of(sense), side, later, beside, former
