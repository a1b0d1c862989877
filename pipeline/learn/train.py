"""Training a model, and testing and calibrating it on examples that it did not train on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from sourcemark.domain.findings import Finding
from sourcemark.domain.spec import KIND, OTHER, Field, Spec
from sourcemark.domain.values import Value
from sourcemark.extract.engines.learned import answered, of_kind, pick_of
from sourcemark.extract.engines.learned.candidates import Search, askable, key_of
from sourcemark.extract.engines.learned.model import FOLLOWS, LearnedModel, Pick, asked_by, chosen
from sourcemark.extract.proof.fieldtypes import choice
from sourcemark.pipeline.evaluation.scores import Score, mark
from sourcemark.pipeline.learn.examples import Example, Lesson, emptied, lessons
from sourcemark.pipeline.learn.weights import PRIOR, Lessons

_FOLDS = 5
_MOST_EMPTIED = 40  # each costs as much as an example
_EMPTIED_WEIGHT = 0.2  # against an example's 1: most documents do state their fields
# Values are established from the probability above which no more than this share were wrong,
# counting one more wrong than was seen: so it takes 33 right ones to establish any.
_MOST_WRONG = 0.03
# A small sample can be free of errors by luck. So with few examples a value needs a higher
# probability, and precedents: examples that were right in the same setting.
_MANY_EXAMPLES = 60
_WITH_FEW, _WITH_MANY = (0.95, 2), (0.92, 0)

Picked = dict[str, list[dict[str, Pick]]]


class Trial(NamedTuple):
    """A value given by weights that had not seen its document."""

    leaf: str
    pick: Pick
    setting: str
    right: bool
    counts: bool  # nothing but the model's doubt keeps it from being established


@dataclass(frozen=True)
class Trained:
    model: LearnedModel
    searches: Sequence[Search]
    marks: list[list[Score]]  # each example's, out of fold
    lost: list[tuple[str, str, Value]]  # the file, field and label that no option states
    followed: list[str]  # the fields on which it did no better than the rules


def marks_of(example: Example, spec: Spec, findings: Sequence[Finding]) -> list[Score]:
    return [
        mark(example.file, field, example.labels[field.name], _own(field, findings))
        for field in askable(spec)
        if field.name in example.labels
    ]


def _own(field: Field, findings: Sequence[Finding]) -> dict[str, Finding]:
    own = [one for one in findings if one.field.partition(".")[0] == field.name]
    sorts = field.name == KIND and OTHER in choice.names(field)
    if sorts and own and own[0].status == "not_stated":
        own = [replace(own[0], status="found", value=OTHER)]
    return {str(at): one for at, one in enumerate(own or [Finding(field.name, "not_stated")])}


def train(spec: Spec, examples: Sequence[Example], progress: Callable[[int, int], None]) -> Trained:
    ruled = [Search(each.content, spec) for each in examples]
    trainer = _Trainer(examples, ruled)
    with threadpool_limits(1):  # more threads are no quicker, and add in another order
        for done, field in enumerate(askable(spec)):
            progress(done, len(askable(spec)))
            trainer.learn(field)
    every = list(zip(trainer.searches, examples, trainer.picked, strict=True))
    trials = [list(_trials(*each)) for each in every]
    model = _calibrated(trainer.model, trials)
    marks = [
        marks_of(example, spec, _findings(search, picked, _unseen(model, own)))
        for (search, example, picked), own in zip(every, trials, strict=True)
    ]
    return Trained(model, ruled, marks, trainer.lost, trainer.followed)


class _Trainer:
    """Learns a field at a time, and keeps what each example was given by the other folds."""

    def __init__(self, examples: Sequence[Example], searches: Sequence[Search]) -> None:
        self.examples, self.searches = examples, list(searches)
        self.model = LearnedModel({}, {}, {})
        self.picked: list[Picked] = [{} for _ in examples]
        self.lost: list[tuple[str, str, Value]] = []
        self.followed: list[str] = []
        self._usable = [at for at, search in enumerate(searches) if not search.is_for_rules]
        self._folds = _folds(examples, self._usable)
        some = self._usable[:: ceil(len(self._usable) / _MOST_EMPTIED) or 1]
        self._emptied = [(at, *one) for at in some for one in emptied(searches[at], examples[at])]

    def learn(self, field: Field) -> None:
        name, searches, picked = field.name, self.searches, self.picked
        names = {name, *(leaf.name for leaf in field.leaves)}
        known = {
            at: searches[at].fields[name]
            for at in self._usable
            if name in searches[at].fields
            and not names.isdisjoint({*self.examples[at].labels, *self.examples[at].rejected})
        }
        matrices = {
            leaf: Lessons(taught) for leaf, taught in self._lessons(known).items() if taught
        }
        if not matrices:
            return
        plain = {leaf.name: PRIOR | {FOLLOWS: 1} for leaf in field.leaves}
        fitted = [
            plain | {leaf: each.fit(fold) for leaf, each in matrices.items()}
            for fold in (*self._folds, ())
        ]

        def test() -> None:
            for fold, weights in zip(self._folds, fitted, strict=False):
                for at in fold & known.keys():
                    picked[at][name] = chosen(searches[at], known[at], weights)

        test()
        self.model.asked[name] = asked_by(field)
        leads = [_lead(searches[at], self.examples[at], known[at], picked[at]) for at in known]
        if sum(leads) <= sqrt(sum(map(abs, leads))):  # a lead that chance could give
            self.followed.append(name)
            if field.many or field.columns:
                for at in known:
                    del picked[at][name]
                return
            for weights in fitted:  # they now say only how sure the rules' value is
                weights[name] = weights[name] | {FOLLOWS: 1}
            test()
        self.model.weights.update(fitted[-1])
        self.searches = list(map(of_kind, searches, picked))

    def _lessons(self, known: dict[int, Field]) -> dict[str, list[tuple[int, Lesson]]]:
        taught: dict[str, list[tuple[int, Lesson]]] = defaultdict(list)
        for at, field in known.items():
            for leaf in field.leaves:
                own, lost = lessons(self.searches[at], self.examples[at], field, leaf)
                taught[leaf.name] += ((at, lesson) for lesson in own)
                self.lost += [(self.examples[at].file, leaf.name, value) for value in lost]
        for at, search, names in self._emptied:
            if at in known and (field := known[at]).name in names:
                silent = replace(self.examples[at], labels={field.name: []})
                own = lessons(search, silent, field, field)[0]
                taught[field.name] += ((at, one._replace(weight=_EMPTIED_WEIGHT)) for one in own)
        return taught


def _folds(examples: Sequence[Example], usable: Sequence[int]) -> list[set[int]]:
    """A family stays together, unless all the examples are of one."""
    several = len({examples[at].family for at in usable}) > 1
    names = {at: (several and examples[at].family) or examples[at].sha256 or at for at in usable}
    folds: list[set[int]] = [set() for _ in range(_FOLDS)]
    for name, _ in Counter(names.values()).most_common():
        min(folds, key=len).update(at for at in usable if names[at] == name)
    return [fold for fold in folds if fold]


def _findings(search: Search, picked: Picked, model: LearnedModel) -> Sequence[Finding]:
    return answered(search, picked, model, "model").findings or ()


def _is_rejected(example: Example, spec: Spec, finding: Finding) -> bool:
    wrong = example.rejected.get(finding.field, ())
    keys = [key_of(spec.leaves[finding.field], value) for value in wrong]
    return finding.value is not None and key_of(spec.leaves[finding.field], finding.value) in keys


def _lead(search: Search, example: Example, field: Field, picked: Picked) -> int:
    """1 if the picks are right and the rules are not, -1 if it is the other way round."""

    def is_right(findings: Sequence[Finding]) -> bool:
        own = _own(field, findings)
        if field.name in example.labels:
            return mark("", field, example.labels[field.name], own).outcome == "right"
        return not any(_is_rejected(example, search.spec, one) for one in own.values())

    ours = _findings(search, picked, LearnedModel({}, {}, {}))
    return is_right(ours) - is_right(search.findings)


def _trials(search: Search, example: Example, picked: Picked) -> Iterator[Trial]:
    findings = _findings(search, picked, LearnedModel({}, {}, {}, sure=0))
    for field in search.fields.values():
        own, rows = _own(field, findings), example.labels.get(field.name)
        for row in dict.fromkeys(one.row for one in own.values()):
            cells = {name: one for name, one in own.items() if one.row == row}
            right = rows is not None and mark("", field, rows, cells).outcome != "wrong"
            for one in (one for one in cells.values() if one.value is not None):
                judged = rows is not None or _is_rejected(example, search.spec, one)
                if judged and (pick := pick_of(one, picked)):
                    counts = one.confidence == "established"
                    yield Trial(one.field, pick, pick.setting(one.field), right, counts)


def _calibrated(model: LearnedModel, trials: Sequence[Sequence[Trial]]) -> LearnedModel:
    """From each example's trials."""
    total = Counter(key for own in trials for key in {(one.setting, one.right) for one in own})
    settings = {name: [total[name, True], total[name, False]] for name, _ in sorted(total)}
    model, flat = replace(model, settings=settings), [one for own in trials for one in own]
    others = [
        rest.settings[one.setting]
        for own in trials
        for rest in [_unseen(model, own)]
        for one in own
    ]
    # Two made-up trials, a sure one right and an unsure one wrong, so that both outcomes are seen.
    rows = [one.pick.signals(one.leaf, *fared) for one, fared in zip(flat, others, strict=True)]
    names = DictVectorizer(sparse=False)
    signals = names.fit_transform([{"odds": 3.0}, {"odds": -3.0}, *rows])
    fitted = LogisticRegression(max_iter=500).fit(signals, [True, False, *(t.right for t in flat)])
    weights = zip(
        (*names.feature_names_, "always"), (*fitted.coef_[0], *fitted.intercept_), strict=True
    )
    least, precedents = _WITH_MANY if len(trials) >= _MANY_EXAMPLES else _WITH_FEW
    likelihoods = fitted.predict_proba(signals)[2:, 1]
    ranked = sorted(
        (-likely, one.right)
        for one, fared, likely in zip(flat, others, likelihoods, strict=True)
        if one.counts and fared[0] >= precedents and likely >= least
    )
    sure, wrong = 2.0, 1
    for count, (likely, right) in enumerate(ranked, 2):
        wrong += not right
        sure = round(-float(likely), 4) if wrong <= _MOST_WRONG * count else sure
    return replace(
        model,
        calibration={name: round(float(weight), 3) for name, weight in weights},
        sure=sure,
        precedents=precedents,
        least_share=0.5,
    )


def _unseen(model: LearnedModel, own: Sequence[Trial]) -> LearnedModel:
    """The model without what one example's trials told it of their settings."""
    settings = dict(model.settings)
    for name, right in {(one.setting, one.right) for one in own}:
        settings[name] = [settings[name][0] - right, settings[name][1] - (not right)]
    return replace(model, settings=settings)
