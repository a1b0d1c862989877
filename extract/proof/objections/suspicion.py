"""What makes a value suspect, and whether its vicinity as a whole bears the suspicion out.

A value with no cause for suspicion is never scored, so a plain one cannot be doubted by chance.
"""

import re
from collections.abc import Iterator

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.qualifiers import BOUND_REASON
from sourcemark.extract.proof.objections.captions import (
    TOPICS,
    ValueCaption,
    Wanted,
    caption_of,
    terms_of,
    wanted_by,
)
from sourcemark.extract.proof.objections.senses import Token, group_of, in_groups
from sourcemark.extract.proof.objections.signs import signs_of
from sourcemark.extract.proof.objections.surroundings import Surroundings
from sourcemark.extract.proof.objections.texts import PLACEHOLDER
from sourcemark.extract.proof.objections.vicinity import HEADING, Vicinity

_QUALIFIED = {
    "denial": "the words round it may deny it",
    "void": "the words round it may withdraw it",
    "example": "it may be an example",
    "former": "it may be an earlier value",
    "bound": BOUND_REASON,
    "rough": BOUND_REASON,
    "supposed": "it may hold only under a condition",
    "planned": "it may be a plan or an estimate",
    "part": "it may be a rate or a part, and not the whole",
    "other": "it may be said of another party",
    "change": "it may have been changed",
}
# What can still be said against a party that a verb has cast.
_OF_A_DEAL = {_QUALIFIED[group] for group in ("denial", "void", "example", "planned")}
# A qualifier is a cause in these zones. One that the field asks for counts only in the first three.
_ZONES = ("clause", "heading", "sentence", "block", "line")
# As in "plus VAT", "before tax" and "until the review".
_SHIFTS = frozenset({"plus", "with_tax", "before", "until", "after"})
_SORTS = {"number": "money", "quantity": "money", "choice": "boolean"}
# The scorer's network reads this many words on each side.
_STEPS = 28


def upheld(
    field: Field,
    peers: tuple[Field, ...],
    around: Surroundings,
    listed: str | None,
    *,
    is_false: bool,
    cast: bool,
) -> str | None:
    """The first cause for suspicion, if the scorer agrees. `listed` is the word lists' own.

    `cast` says that a verb gives the value the field's role, so that its neighbours are no cause.
    """
    vicinity, wanted = Vicinity(around), wanted_by(field)
    own = caption_of(field, peers, vicinity, vicinity.own)
    causes = (each for each in _causes(wanted, vicinity, own) if not cast or each in _OF_A_DEAL)
    cause = listed or next(causes, None)
    if cast and not cause:
        return None
    if not cause and own.labelled and around.captioned and own.terms <= wanted.terms:
        return None
    rivals = (caption_of(field, peers, vicinity, span) for span in vicinity.rivals)
    rival = max(rivals, key=lambda one: one.fit - 0.4 * len(one.foreign), default=None)
    cause = cause or (rival and _by_rival(vicinity, own, rival))
    if not cause:
        return None

    from sourcemark.extract.proof.objections import scorer  # NumPy is slow to import

    sort = "false" if is_false else _SORTS.get(field.type, field.type)
    signs = signs_of(field, sort, vicinity, own, rival)
    # A cause is known to the scorer by its words, so rewording one means fitting again.
    known = [f"cause {bool(listed)}", f"cause {bool(listed)} " + re.sub('".*?"', "", cause)]
    asked = sorted(f"asks {name}" for name in {sort, *wanted.terms, *wanted.qualifiers})
    named = sorted(" ".join(map(str, sign)) for sign in signs)
    wrong = scorer.is_wrong(named + known, asked + known, _steps(wanted, vicinity, own))
    return cause if wrong else None


def _causes(wanted: Wanted, vicinity: Vicinity, own: ValueCaption) -> Iterator[str]:
    if vicinity.around.kind == "text" and vicinity.is_ordinary:
        yield PLACEHOLDER
    for zone in _ZONES:
        tokens = (t for (_, far), tokens in own.zones.items() if far == zone for t in tokens)
        groups = {group_of(sense) for token in tokens for sense in token.senses}
        groups -= set() if zone in _ZONES[:3] else wanted.qualifiers
        yield from (reason for group, reason in _QUALIFIED.items() if group in groups)
    near = [
        *own.zones["before", "clause"],
        *own.zones["after", "clause"],
        *own.zones["after", "sentence"],
    ]
    opposed = any(own.foreign & in_groups(g) and wanted.terms & in_groups(g) for g in TOPICS)
    if opposed or any(token.senses & _SHIFTS for token in near):
        yield "the words round it may speak of something else"


def _by_rival(vicinity: Vicinity, own: ValueCaption, rival: ValueCaption) -> str | None:
    plainer = rival.fit >= max(own.fit, 1) and len(rival.foreign) < len(own.foreign)
    if plainer or round(rival.fit - own.fit) > 0:
        return "another value has a caption that fits the field better"
    sentence = vicinity.token(own.span).sentence
    for span in vicinity.rivals:
        gap = vicinity.text[min(span[1], own.span[1]) : max(span[0], own.span[0])]
        if vicinity.token(span).sentence == sentence and "\t" not in gap:
            return "it stands beside another value, which may be the one asked for"
    return None


def _steps(wanted: Wanted, vicinity: Vicinity, own: ValueCaption) -> list[list[str]]:
    """What is known of each word in order, then of the heading's. The value's step is "value"."""
    zones: dict[int, list[str]] = {}
    for (side, far), tokens in own.zones.items():
        for token in tokens if side in ("before", "after") else ():
            zones.setdefault(token.start, []).append(f"{side} {far}")

    def known(token: Token) -> list[str]:
        groups, terms = set(map(group_of, token.senses)), terms_of([token])
        fits = {
            "wanted": terms & wanted.terms,
            "named": terms & wanted.named,
            "asked": groups & wanted.qualifiers,
        }
        names = [*(f"sense {s}" for s in token.senses), *(f"group {g}" for g in groups)]
        return [*sorted(names), *(name for name in fits if fits[name]), f"word {token.word[:5]}"]

    steps, value = [], vicinity.token(own.span)
    at = vicinity.tokens.index(value)
    near = vicinity.tokens[max(at - _STEPS, 0) : at + _STEPS + 1]
    for last, token in zip([near[0], *near], near, strict=False):
        gap = re.sub(r"\d", "0", vicinity.text[last.end : token.start])
        marks = [f"mark {mark}" for mark in '\n\t:,.(;)"0' if mark in gap]
        if token.word:
            steps.append([*known(token), *zones.get(token.start, ()), *marks])
        else:
            steps.append(["value" if token is value else "rival", *marks])
        if token is value and vicinity.around.kind in ("text", "boolean", "choice"):
            steps += ([*known(word), "inside"] for word in vicinity.inside[:6])
    return steps + [[*known(word), "heading"] for word in own.zones[HEADING][:5]]
