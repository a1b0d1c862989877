"""Fitting one field's weights: a logistic regression in which a contest's options compete.

A label gives a value and no place, so the fit raises the summed belief in all the options that
state it, and finds for itself which of them the captions speak for.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from sourcemark.extract.engines.learned.candidates import POINTED
from sourcemark.extract.engines.learned.features import FeatureGroup
from sourcemark.extract.engines.learned.model import FOLLOWS, NOTHING
from sourcemark.pipeline.learn.examples import Lesson

# Where the weights start, and what they are drawn back to.
PRIOR = {
    NOTHING: 3.5,
    POINTED: 4.0,
    "the rules' value: established": 1.0,
    "the rules' value: inferred": 0.5,
}
_PENALTY = 0.3  # on the square of a weight's distance from where it started
_STEPS = 40
_LEAST_WEIGHT = 0.005  # smaller ones are not stored


def _matrix(rows: Sequence[Sequence[Any]], numbers: dict[Any, int]) -> Any:
    columns = np.fromiter((numbers[each] for row in rows for each in row), np.int32)
    ends = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, ends), shape=(len(rows), len(numbers)))


class Lessons:
    """A field's lessons as matrices, each with the number of its example."""

    def __init__(self, taught: Sequence[tuple[int, Lesson]]) -> None:
        groups: dict[FeatureGroup, int] = defaultdict(count().__next__)
        features: dict[str, int] = defaultdict(count().__next__)
        none = ((NOTHING,),)
        rows = [row for _, one in taught for row in (none, *(each.groups for each in one.options))]
        self._options = _matrix(rows, groups)
        self._groups = _matrix(list(groups), features)
        self._names = list(features)
        self._right = np.array([r for _, one in taught for r in (one.nothing, *one.right)])
        self._sizes = np.array([len(one.options) + 1 for _, one in taught])
        self._weights = np.array([one.weight for _, one in taught])
        self._examples = np.array([number for number, _ in taught])
        owners = np.repeat(self._examples, self._sizes)
        own = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))))
        self._seen = (own @ self._options @ self._groups) > 0  # examples by features

    def fit(self, left_out: Collection[int] = ()) -> dict[str, float]:
        taught = ~np.isin(self._examples, list(left_out))
        if not taught.any():
            return PRIOR | {FOLLOWS: 1}
        rows, sizes = np.repeat(taught, self._sizes), self._sizes[taught]
        options, right, weights = self._options[rows], self._right[rows], self._weights[taught]
        # A word of just one example can teach nothing about another, and may be a person's name.
        kept = self._seen[np.unique(self._examples[taught])].sum(axis=0) > 1
        kept = np.flatnonzero(kept | np.isin(self._names, list(PRIOR)))
        groups, names = self._groups[:, kept], [self._names[at] for at in kept]
        prior = np.array([PRIOR.get(name, 0) for name in names])
        starts = np.cumsum(sizes) - sizes

        def loss(fitted: Any) -> tuple[float, Any]:
            scores = options @ (groups @ fitted)
            beliefs = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-99
            every, good = np.add.reduceat(beliefs, starts), np.add.reduceat(beliefs * right, starts)
            pull = np.repeat(weights / every, sizes) - right * np.repeat(weights / good, sizes)
            drift = fitted - prior
            cost = weights @ np.log(every / good) + _PENALTY * (drift @ drift) / 2
            return cost, (beliefs * pull) @ options @ groups + _PENALTY * drift

        fitted = minimize(loss, prior, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS}).x
        pairs = zip(names, fitted.tolist(), strict=True)
        return {name: round(weight, 3) for name, weight in pairs if abs(weight) > _LEAST_WEIGHT}
