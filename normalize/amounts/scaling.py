"""The steps of scaling a figure that are the same in a table and in a sentence."""

import re

from sourcemark.domain.values import Mention
from sourcemark.normalize.candidates import magnitudes, scaled, with_readings
from sourcemark.normalize.context.captions import (
    StatedScale,
    Subject,
    says,
    scale_of,
)
from sourcemark.normalize.context.scale_headings import scale_in_name
from sourcemark.normalize.lexicon.folds import Index
from sourcemark.normalize.passage import Passage

Powers = tuple[int, ...]  # the powers of ten that a figure may be in

SIGNED = re.compile(r"[$€£¥₹][\s(-]*\d|\d\)? ?€")
_NEXT_WORDS = re.compile(r"(?:,? (?:and|or|to) [$€£]? ?[\d.,]+)?((?:[ \n][a-z-]+){1,3})")


def in_powers(mention: Mention, powers: Powers, scale: StatedScale) -> Mention:
    """The mention with a reading for each power."""
    if set(powers) == {0}:
        unknown = not scale.sure and not scale.power  # "(M)" is a thousand or a million
        return in_powers(mention, (6, 3, 0), scale) if unknown else mention
    values = [scaled(v, power) if power else v for power in powers for v in mention.readings]
    if len(set(powers)) == 1:
        unsettled = mention.note if mention.value is None else None
        return with_readings(mention, values, unsettled or f"scaled by the heading {scale.words!r}")
    why = f"the heading {scale.words!r} may or may not scale this value"
    return with_readings(mention, values, why) if any(magnitudes(mention)) else mention


def as_written(passage: Passage, mention: Mention) -> str:
    """Its folded words."""
    return passage.folded[mention.start : mention.end]


def scale_named(name: str, mention: Mention, *, whole: bool) -> StatedScale | None:
    """The scale that a label or a header states for it."""
    found = scale_in_name(name, whole=whole) if name else None
    if not found or (mention.kind == "quantity" and found.has_currency):
        return None
    shares = scale_of(Index(name), 0, len(name), [found]).shares
    sure = found.sure or shares == found.power
    return StatedScale(
        found.words, found.power, sure, shares, found.has_currency, guessed=found.guessed
    )


def subject_around(passage: Passage, mention: Mention) -> Subject | None:
    """What the words around a figure in a sentence or a label make of it."""
    following = _NEXT_WORDS.match(passage.folded, mention.end)
    words = following[1].strip() if following else ""
    before = re.split(r"[;.] |\d", passage.behind(mention.start))[-1]
    if mention.kind == "number" and says("share", words) and not says("per_share", words):
        return "shares"
    named = says("per_share", words) or says("par", words.partition(" ")[0]) or "stated" in words
    before_it = says("par", before[-16:]) or says("per_share", before)
    priced = before_it and SIGNED.search(as_written(passage, mention))
    return "per_share" if named or priced else None
