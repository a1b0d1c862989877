"""How right the `learned` engine is on held-out documents, by the number of its examples.

    python benchmarks/learning_curve.py CORPUS [--plot docs/learning-curve.png]

The corpus and its held-out part are those of accuracy.py. Scans are left out, since each is also
there as a transcript. "No labels" is the same spec without its `labels` and `rivals`.
"""

import argparse
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

from accuracy import PARTS, SPECS, part_of
from matplotlib.figure import Figure

from sourcemark.extract.content import Content
from sourcemark.extract.engines.learned import answer
from sourcemark.extract.engines.learned.candidates import Search
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes
from sourcemark.pipeline.evaluation.scores import score
from sourcemark.pipeline.evaluation.truth_file import load_truth
from sourcemark.pipeline.learn.examples import Example, emptied
from sourcemark.pipeline.learn.train import marks_of, train

# Each number of examples, and how many seeded draws of that many are pooled. None is all of them.
SIZES = {5: 2, 10: 2, 20: 3, 40: 1, None: 1}


def examples(folder, spec):
    """The development part, and the held-out part."""
    parts = {part: [] for part in PARTS}
    for row in load_truth(folder / "truth.jsonl", spec):
        if not row.file.endswith(".jpg"):
            read = read_bytes((folder / row.file).read_bytes(), row.file)
            content = Content(read.pages, read.metadata, row.locale)
            parts[part_of(row)].append(Example(row.file, content, row.fields, {}, row.family or ""))
    return parts.values()


def curve(spec, known, unseen):
    """The score by the number of examples, where 0 is the rules; and the last model's silence."""
    tests = [(each, Search(each.content, spec)) for each in unseen]
    scores = {0: score(m for each, search in tests for m in marks_of(each, spec, search.findings))}
    for size, draws in SIZES.items():
        size, marks = min(size or len(known), len(known)), []
        for seed in range(draws):
            model = train(spec, random.Random(seed).sample(known, size), lambda *_: None).model
            for each, search in tests:
                marks += marks_of(each, spec, answer(search, model, "model").findings)
        scores[size] = score(marks)
    silence = Counter()
    for search, names in (one for each, whole in tests for one in emptied(whole, each)):
        findings = answer(search, model, "model").findings
        for engine, own in (("rules", search.findings), ("learned", findings)):
            silence.update(
                f"{engine}: {f.confidence or 'no value'}" for f in own if f.field in names
            )
    return scores, silence


def plot(curves, path):
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    right, sure = figure.subplots(1, 2, sharey=True)
    for name, scores in curves.items():
        shares = [100 * each["accuracy"]["share"] for each in scores.values()]
        right.plot(list(scores), shares, marker="o", label=name)
        covered = [100 * s["established"]["right"] / s["labelled"] for s in scores.values()]
        sure.plot(list(scores), covered, marker="o")
    for axes, title in ((right, "Right"), (sure, "Right and established")):
        axes.set(title=title, xlabel="Examples (0 is the rules engine)", ylim=(0, 102))
        axes.grid(alpha=0.3)
    right.set_ylabel("% of held-out labels")
    right.legend(loc="lower right")
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--plot", type=Path, help="draw the curves in this file")
    options, curves = parser.parse_args(), {}
    print("| Documents | Examples | Labels | Right | Wrong | Established | Of those, right |")
    for folder in ("adbuys", "receipts", "contracts"):
        named = SPECS[folder]
        spec = load_spec(options.corpus / named if named.endswith(".toml") else named)
        known, unseen = examples(options.corpus / folder, spec)
        bare = replace(spec, fields=tuple(replace(f, labels=(), rivals=()) for f in spec.fields))
        specs = {folder: spec} | ({"adbuys, no labels": bare} if folder == "adbuys" else {})
        for name, each in specs.items():
            curves[name], silence = curve(each, known, unseen)
            for size, scored in curves[name].items():
                count, sure = scored["labelled"], scored["established"]
                given = sure["right"] + sure["wrong"]
                cells = [name, size or "rules", count]
                cells += [f"{n / count:.1%}" for n in (scored["right"], scored["wrong"], given)]
                cells.append(f"{sure['right'] / given:.1%}" if given else "")
                print("| " + " | ".join(map(str, cells)) + " |")
            print(f"With the values rubbed out: {dict(sorted(silence.items()))}", flush=True)
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
