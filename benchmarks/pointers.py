"""Real quotes that do not answer their field: how many are stopped, and how many honest ones kept?

Run `python benchmarks/pointers.py [--corpus CORPUS] [--verbose]`. The made-up cases are in
tests/extract/pointers. With a corpus, a pointer also goes to each true value of the documents that
the scorer was not fitted to, and another to a different value near it. `--verbose` lists what is
not right, but never a held-out case.
"""

import argparse
import json
import random
import re
import sys
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from quarterlies import pointer as figure_pointer

from sourcemark.domain.findings import Answer, Pointer
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.content import Content
from sourcemark.extract.proof.objections.surroundings import Surroundings
from sourcemark.extract.proof.objections.vicinity import Vicinity
from sourcemark.extract.proof.prove import prove
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.read import read_bytes

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.pointer_cases import cases, is_right

SPECS = {
    "invoices": "invoice",
    "receipts": "receipt",
    "contracts": "contract",
    "adbuys": "adbuy.toml",
}


def read(path):
    return read_bytes(path.read_bytes(), path.name).pages


def pointer_at(page, start, end):
    line = page.text[max(page.text.rfind("\n", 0, start) + 1, start - 60) : end]
    return Pointer(page.number, line, page.text[start:end])


def places(content, field, truth):
    """A pointer to each line that prints the true value, those with one of its labels first."""
    wanted = str(truth["amount"] if isinstance(truth, dict) else truth)
    found = []
    for page in content.pages:
        if field.type == "text":
            spans = [m.span() for m in re.finditer(re.escape(wanted), page.text, re.IGNORECASE)]
        else:
            spans = [
                (one.start, one.end)
                for one in content.mentions(page.number)
                if one.value
                and re.search(rf"(^|'){re.escape(wanted)}('|$)", str(one.value.to_json()))
            ]
        found += [pointer_at(page, *span) for span in spans]
    labels = (*field.labels, "governed")
    return sorted(found, key=lambda one: not any(label in one.quote.lower() for label in labels))


def objection(content, spec, name, pointer):
    """Why the pointer is doubted: "" if it is not, and None if it would be in any case."""
    start = content.page(pointer.page).text.find(pointer.quote)
    plain, judged = (
        next(f for f in prove(content, spec, [Answer({name: [one]}, {}, "")]) if f.field == name)
        for one in (replace(pointer, start=start), pointer)
    )
    if plain.confidence not in ("established", "inferred") or judged.status != "found":
        return None
    return "" if judged.confidence == plain.confidence else judged.reason


def beside(content, field, true, truths):
    """A pointer to another value of its sort, within 300 characters of the true one."""
    page = content.page(true.page)
    end = page.text.find(true.quote) + len(true.quote)
    start = end - len(true.value)
    vicinity = Vicinity(Surroundings(content, page, (start, end), field.type))
    shift = start - vicinity.own[0]
    others = [pointer_at(page, a + shift, b + shift) for a, b in vicinity.rivals]
    others = [one for one in others if one not in truths]
    return random.Random(true.quote).sample(others, min(len(others), 1))


def real_pointers(corpus, *, held_out):
    """Each pointer's folder, whether it is wrong, and its claim, for half of the families."""

    def taken(family):
        return zlib.crc32(family.encode()) % 2 == held_out

    for folder, name in SPECS.items():
        spec = load_spec(corpus / name if name.endswith(".toml") else name)
        for row in map(json.loads, (corpus / folder / "truth.jsonl").read_text().splitlines()):
            if not (
                row["file"].endswith((".txt", ".pdf")) and taken(row.get("family") or row["file"])
            ):
                continue
            content = Content(read(corpus / folder / row["file"]), {}, row.get("locale"))
            for key, truth in row["fields"].items():
                if truth and (truths := places(content, spec.leaves[key], truth)):
                    yield folder, False, (content, spec, key, truths[0])
                    for other in beside(content, spec.leaves[key], truths[0], truths):
                        yield folder, True, (content, spec, key, other)
    lines = (corpus / "quarterlies/figures.jsonl").read_text().splitlines()
    reports = {}
    for figure in (each for each in map(json.loads, lines) if taken(each["file"])):
        if (name := figure["file"]) not in reports:
            reports[name] = Content(read(corpus / "quarterlies" / name), {}, None)
        field = Field(figure["item"], "number", f"For {figure['period']}")
        if at := figure_pointer(figure, reports[name].pages, row=True):
            pointer = Pointer(at["page"], at["quote"][0], at["value"])
            yield "quarterlies", False, (reports[name], Spec("", (field,)), field.name, pointer)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--corpus", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list what is not right")
    options = parser.parse_args()
    right, asked = Counter(), Counter()

    def count(group, good, detail):
        right[group] += good
        asked[group] += 1
        if options.verbose and not good and not group.startswith("held-out"):
            print(detail)

    for part in ("development", "held-out", "held-out-ordinary"):
        for case in cases(part):
            count(f"{part}, {case.split()[0]}", is_right(case), case)
    for folder, wrong, claim in (
        real_pointers(options.corpus, held_out=True) if options.corpus else ()
    ):
        if (reason := objection(*claim)) is not None:
            group = f"{folder}, {'wrong' if wrong else 'honest'}"
            count(group, bool(reason) == wrong, f"{group} {claim[2]}: {claim[3].quote!r}: {reason}")
    for group, total in sorted(asked.items()):
        print(f"{group:28} {right[group]} of {total}")


if __name__ == "__main__":
    main()
