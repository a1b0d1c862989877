"""Fits the scorer of suspect values, and writes data/languages/scorer.npz.

Run `python benchmarks/pointers_fit.py CORPUS`, with PyTorch installed. It takes two minutes.
It learns from the cases that are not held out, and from half of the corpus's families of documents.
Only words of the made-up cases are kept in the file. Afterwards, raise the proof's VERSION.
"""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from pointers import cases, is_right, objection, real_pointers
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from sourcemark.extract.proof.objections import scorer

FILE = Path(__file__).parents[1] / "data/languages/scorer.npz"
WIDTH, EPOCHS, BATCH = 48, 10, 48
# In real work nearly every pointer is right, so ordinary ones count for more.
WEIGHTS = {"development": 4, "fitted": 1, "fitted-ordinary": 4}
REAL_WEIGHTS = {False: 3.5, True: 0.3}  # by whether the pointer is wrong


class Example(NamedTuple):
    signs: list[str]
    asked: list[str]
    steps: list[list[str]]
    wrong: bool
    weight: float
    made_up: bool


def scored(judge, *arguments):
    """What the scorer is given while a pointer is judged: nothing if it is not suspect."""
    given = []
    with patch.object(scorer, "is_wrong", lambda *inputs: given.append(inputs)):
        judge(*arguments)
    return given[-1:]


def examples(corpus):
    for part, weight in WEIGHTS.items():
        for case in cases(part):
            for inputs in scored(is_right, case):
                yield Example(*inputs, case.startswith("wrong"), weight, made_up=True)
    for _, wrong, claim in real_pointers(corpus, held_out=False):
        for inputs in scored(objection, *claim):
            yield Example(*inputs, wrong, REAL_WEIGHTS[wrong], made_up=False)


def fit_signs(data):
    counter = CountVectorizer(analyzer=list, min_df=3)
    table = counter.fit_transform(one.signs for one in data)
    labels, weights = [one.wrong for one in data], [one.weight for one in data]
    model = LogisticRegression(C=0.15, solver="liblinear").fit(table, labels, weights)
    return list(counter.get_feature_names_out()), model.coef_[0], model.intercept_[0]


class Network(nn.Module):
    """What `scorer.network_score` computes. Row 0 of the vectors pads."""

    def __init__(self, names):
        super().__init__()
        self.vectors = nn.EmbeddingBag(len(names), WIDTH, mode="sum", padding_idx=0)
        self.vectors.weight.data *= 0.15
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True)
        self.hidden, self.output = nn.Linear(5 * WIDTH, WIDTH), nn.Linear(WIDTH, 1)

    def forward(self, asked, steps, lengths, values):
        if self.training:
            steps = steps * (torch.rand(steps.shape) > 0.1)
        field = self.vectors(asked)
        words = self.vectors(steps.flatten(0, 1)).view(len(steps), -1, WIDTH) + field[:, None] / 2
        words = dropout(words, 0.1, self.training)
        packed = pack_padded_sequence(words, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True, padding_value=-1)
        seen = torch.cat([states.max(1)[0], states[range(len(steps)), values], field], 1)
        return self.output(self.hidden(dropout(seen, 0.2, self.training)).relu())[:, 0]


def tensors(data, names):
    rows = {name: row for row, name in enumerate(names)}
    lengths = [len(one.steps) for one in data]
    asked = np.zeros((len(data), max(len(one.asked) for one in data)), int)
    steps = np.zeros((len(data), max(lengths), max(len(s) for x in data for s in x.steps)), int)
    for at, one in enumerate(data):
        for target, known in ((asked[at], one.asked), *zip(steps[at], one.steps, strict=False)):
            target[: len(known)] = [rows.get(name, 0) for name in known]
    values = [[step[0] for step in one.steps].index("value") for one in data]
    return [torch.tensor(each) for each in (asked, steps, lengths, values)]


def fit_network(data):
    seen = Counter(n for x in data if x.made_up for n in set(x.asked).union(*x.steps))
    rare = ("word ", "asks ~")
    names = ["", *sorted(n for n in seen if seen[n] >= (12 if n.startswith(rare) else 2))]
    asked, steps, lengths, values = tensors(data, names)
    labels = torch.tensor([0.98 if one.wrong else 0.02 for one in data])
    weights = torch.tensor([float(one.weight) for one in data])
    network = Network(names)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.15)
    total = EPOCHS * -(-len(data) // BATCH)
    rate = torch.optim.lr_scheduler.OneCycleLR(optimiser, 7e-3, total_steps=total)
    for _ in range(EPOCHS):
        batches = list((lengths + torch.rand(len(data)) * 2).argsort().split(BATCH))
        random.shuffle(batches)
        for at in batches:
            scores = network(asked[at], steps[at, : lengths[at].max()], lengths[at], values[at])
            optimiser.zero_grad()
            binary_cross_entropy_with_logits(scores, labels[at], weights[at]).backward()
            optimiser.step()
            rate.step()
    return names, network.eval().requires_grad_(False)


def save(signs, weights, intercept, names, network):
    arrays = {"weights": weights, "intercept": intercept, "vectors": network.vectors.weight[1:]}
    for name in ("hidden", "output"):
        layer = getattr(network, name)
        arrays[name] = torch.cat([layer.weight, layer.bias[:, None]], 1).squeeze(0)
    for way, parts in zip(("onward", "backward"), network.lstm.all_weights, strict=True):
        arrays |= {f"{way}_input": parts[0], f"{way}_state": parts[1]}
        arrays[f"{way}_bias"] = parts[2] + parts[3]
    arrays = {name: np.asarray(array).astype(np.float16) for name, array in arrays.items()}
    for key, texts in (("signs", signs), ("names", names[1:])):
        arrays[key] = np.frombuffer("\0".join(texts).encode(), np.uint8)
    np.savez_compressed(FILE, **arrays)


def main():
    random.seed(0)
    torch.manual_seed(0)
    data = list(examples(Path(sys.argv[1])))
    names, network = fit_network(data)
    save(*fit_signs(data), names, network)
    ours = [scorer.network_score(one.asked, one.steps) for one in data[:200]]
    assert np.allclose(ours, network(*tensors(data[:200], names)), atol=0.05), "the two differ"
    print(f"fitted to {len(data):,} suspect values")


if __name__ == "__main__":
    main()
