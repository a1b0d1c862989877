"""A trained model, which is plain data, and how it chooses among a document's options."""

import dataclasses
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from math import exp, log, log1p
from typing import NamedTuple

import orjson

from sourcemark.domain.findings import Confidence, Pointer
from sourcemark.domain.keys import digest
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.engines.learned.candidates import POINTED, Option, Search, askable
from sourcemark.extract.proof import selection

# Raise it whenever a change to the candidates or the features makes stored weights mean otherwise.
VERSION = "1"
NOTHING = "nothing is stated"  # the one feature of pointing nowhere
FOLLOWS = "it follows the rules"  # among the weights of a field that they may only be doubted on
_SETTING = ("caption:", "last mark:", "mark after:")
_TRIED = 3  # of the best options, until the proof reads one

Weights = Mapping[str, float]


class Pick(NamedTuple):
    """The best of some options, or None for none of them, and the share of belief that it has."""

    option: Option | None
    share: float
    tied: Sequence[Pointer] = ()  # the rules' pointers, if it is their choice between several

    def setting(self, leaf: str) -> str:
        """Equal for a field's values that have the same caption and end alike."""
        features = (name for group in (self.option.groups if self.option else ()) for name in group)
        return digest(leaf, [name for name in features if name.startswith(_SETTING)])[:12]

    def signals(self, leaf: str, right: int, wrong: int) -> dict[str, float]:
        """What its probability is fitted to, given how other examples fared in its setting."""
        share = min(max(self.share, 0.001), 0.999)
        evidence = self.option.groups[-1] if self.option else ()
        signals = {"odds": log(share / (1 - share)), "right": log1p(right), "wrong": log1p(wrong)}
        return signals | {f"field: {leaf}": 1} | {f: 1 for f in evidence if "rules' value:" in f}


@dataclass(frozen=True)
class LearnedModel:
    """`asked` is what each learned field was; `weights` are by field or column, then feature."""

    asked: dict[str, str]
    weights: dict[str, dict[str, float]]
    calibration: dict[str, float]  # weights of a pick's signals, and of its field's name
    sure: float = 2  # the probability from which a value is established
    # In each setting, how many examples it got right and wrong; and how many right it must have.
    settings: Mapping[str, Sequence[int]] = dataclasses.field(default_factory=dict)
    precedents: int = 0
    least_share: float = 0  # of belief, without which the rules' word alone establishes nothing
    version: str = VERSION

    @classmethod
    def from_json(cls, text: str) -> "LearnedModel":
        return cls(**orjson.loads(text))

    def fields(self, spec: Spec) -> list[Field]:
        """Those that it answers: a field that has changed since is one that it has not learned."""
        return [field for field in askable(spec) if self.asked.get(field.name) == asked_by(field)]

    def probability(self, leaf: str, pick: Pick) -> float:
        if pick.option is None:  # the examples do not say how often nothing is stated
            return round(pick.share, 4)
        signals = pick.signals(leaf, *self.settings.get(pick.setting(leaf), (0, 0))) | {"always": 1}
        odds = sum(self.calibration.get(name, 0) * value for name, value in signals.items())
        return round(1 / (1 + exp(-odds)), 4)

    def pointers(self, leaf: str, pick: Pick) -> list[Pointer]:
        if pick.option is None:
            return []
        if pick.tied:  # the proof makes these ambiguous, as it does for the rules
            return list(pick.tied)
        likely = self.probability(leaf, pick)
        right, _ = self.settings.get(pick.setting(leaf), (0, 0))
        if likely >= self.sure and right >= self.precedents and pick.share >= self.least_share:
            return [pick.option.pointer()]
        ceiling: Confidence = "inferred" if likely >= 0.5 else "to_verify"
        note = f"the model gives it {min(likely, 0.99):.0%}, but its examples do not establish it"
        return [replace(pick.option.pointer(), ceiling=ceiling, note=note)]


def asked_by(field: Field) -> str:
    plain = replace(field, scope="document", prefer=None, period=None)
    return digest(Spec("", (plain,)).to_json())[:16]


def contests(leaf: Field, options: Sequence[Option]) -> dict[Hashable, list[Option]]:
    """Options of which at most one is right: a column's by line, and a list's by start."""
    if not leaf.many and "." not in leaf.name:
        return {None: list(options)}
    found: dict[Hashable, list[Option]] = defaultdict(list)
    for one in options:
        found[(one.line, one.start) if leaf.many else one.line].append(one)
    return found


def picks(search: Search, leaf: Field, weights: Weights) -> list[Pick]:
    """One for each contest."""
    sums: dict[tuple[str, ...], float] = {}
    found = []
    for options in contests(leaf, search.options(leaf)).values():
        scores = []
        for one in options:
            score = 0.0
            for group in one.groups:
                if (known := sums.get(group)) is None:
                    known = sums[group] = sum([weights.get(feature, 0) for feature in group])
                score += known
            scores.append(score)
        found.append(_pick(search, leaf, options, scores, weights))
    return found


def _pick(
    search: Search, leaf: Field, options: list[Option], scores: list[float], weights: Weights
) -> Pick:
    nothing = weights.get(NOTHING, 0)
    top = max([nothing, *scores])
    beliefs: dict[Hashable, float] = defaultdict(float)
    for one, score in zip(options, scores, strict=True):
        beliefs[one.keys] += exp(score - top)
    none = exp(nothing - top)
    total = none + sum(beliefs.values())
    if FOLLOWS in weights:
        allowed = [at for at, one in enumerate(options) if POINTED in one.groups[-1]]
    else:
        allowed = [at for at, one in enumerate(options) if beliefs[one.keys] >= none]
    for place in nlargest(_TRIED, allowed, lambda at: (beliefs[options[at].keys], scores[at])):
        best = options[place]
        ruled = search.ruled.pointers.get(leaf.name, ())
        if len(best.keys) > 1 and ruled[1:] and POINTED in best.groups[-1] and not leaf.many:
            return Pick(best, beliefs[best.keys] / total, ruled)
        at = best.pointer()
        words = at.quote if best.judged else best.view.page.text[best.start : best.end]
        start = at.start if best.judged else best.start
        if selection.read(search.content, leaf, at.page, words, start, best.judged or "").readings:
            return Pick(best, beliefs[best.keys] / total)
    return Pick(None, none / total)


def chosen(search: Search, field: Field, weights: Mapping[str, Weights]) -> list[dict[str, Pick]]:
    """A field's one pick, a list's picks or a table's rows, each by the name of its findings."""
    every = {leaf.name: picks(search, leaf, weights[leaf.name]) for leaf in field.leaves}
    if not field.many and not field.columns:
        return [{field.name: every[field.name][0]}]
    pointed = [(one.option, name, one) for name in every for one in every[name] if one.option]
    rows: dict[tuple[int, int, int], dict[str, Pick]] = defaultdict(dict)
    taken: dict[tuple[int, int], list[Option]] = defaultdict(list)
    for option, name, pick in sorted(pointed, key=lambda each: -each[2].share):
        if all(option.end <= one.start or one.end <= option.start for one in taken[option.line]):
            taken[option.line].append(option)
            rows[*option.line, option.start * field.many][name] = pick
    return [rows[at] for at in sorted(rows) if 2 * len(rows[at]) >= len(field.leaves)]


def weighed(weights: Weights, groups: Iterable[Iterable[str]]) -> list[tuple[str, float]]:
    """The features that count for or against an option, the weightiest first."""
    known = {name: weights[name] for group in groups for name in group if name in weights}
    return sorted(known.items(), key=lambda pair: (-abs(pair[1]), pair[0]))
