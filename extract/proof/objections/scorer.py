"""Scoring a suspect value with weights that were fitted to labelled cases.

Two models vote: a sum of the signs' weights, and a small recurrent network (a two-way LSTM) that
reads the words in order. benchmarks/pointers_fit.py fits both.
"""

from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# In log-odds. Cross-validation put the shares of wrong pointers stopped and honest ones kept
# nearest to each other here.
_THRESHOLD = -0.7


@cache
def _fitted() -> tuple[dict[str, float], dict[str, int], dict[str, Array]]:
    """Each sign's weight, each name's row of `vectors`, and the arrays."""
    with (files("sourcemark.data") / "languages/scorer.npz").open("rb") as file:
        stored = dict(np.load(file))
    signs, names = (stored.pop(key).tobytes().decode().split("\0") for key in ("signs", "names"))
    # At double precision, no machine's rounding moves a score across the threshold.
    arrays = {key: array.astype(np.float64) for key, array in stored.items()}
    weights = dict(zip(signs, arrays["weights"].tolist(), strict=True))
    return weights, {name: row for row, name in enumerate(names)}, arrays


def is_wrong(signs: list[str], asked: list[str], steps: list[list[str]]) -> bool:
    weights, _, arrays = _fitted()
    summed = float(arrays["intercept"]) + sum(weights.get(sign, 0) for sign in signs)
    return (summed + network_score(asked, steps)) / 2 > _THRESHOLD


def network_score(asked: list[str], steps: list[list[str]]) -> float:
    _, rows, arrays = _fitted()
    field, *words = (
        arrays["vectors"][[rows[name] for name in names if name in rows]].sum(axis=0)
        for names in (asked, *steps)
    )
    inputs = np.array(words) + field / 2
    states = np.hstack([_states(inputs, "onward"), _states(inputs[::-1], "backward")[::-1]])
    value = next(at for at, names in enumerate(steps) if names[0] == "value")
    seen = np.hstack([states.max(axis=0), states[value], field, 1])
    return float(arrays["output"] @ np.append(np.maximum(arrays["hidden"] @ seen, 0), 1))


def _states(inputs: Array, way: str) -> Array:
    arrays = _fitted()[2]
    states = [memory := np.zeros(inputs.shape[1])]
    for given in inputs @ arrays[f"{way}_input"].T + arrays[f"{way}_bias"]:
        gates = (given + arrays[f"{way}_state"] @ states[-1]).reshape(4, -1)
        admit, keep, _, show = (1 + np.tanh(gates / 2)) / 2
        memory = keep * memory + admit * np.tanh(gates[2])
        states.append(show * np.tanh(memory))
    return np.array(states[1:])
