"""An example, and where its labels stand among its document's options."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value
from sourcemark.extract.content import Content
from sourcemark.extract.engines.learned.candidates import Option, Search, key_of
from sourcemark.extract.engines.learned.model import contests
from sourcemark.pipeline.evaluation.truth_file import LabelledRow


@dataclass(frozen=True, eq=False)
class Example:
    """A document and what is known of it. A field with no rows is known not to be stated."""

    file: str
    content: Content
    labels: Mapping[str, Sequence[LabelledRow]]
    rejected: Mapping[str, Sequence[Value]] = field(default_factory=dict)  # what a field is not
    family: str = ""  # examples that share one are never on both sides of a test
    document_id: int = 0
    sha256: str = ""


class Lesson(NamedTuple):
    """One contest: which of its options may be right, and whether none may be."""

    options: Sequence[Option]
    right: Sequence[bool]
    nothing: bool
    weight: float = 1


def lessons(
    search: Search, example: Example, whole: Field, leaf: Field
) -> tuple[list[Lesson], list[Value]]:
    """What the example teaches of a field or a column, and its labels that no option states."""
    rows, found = example.labels.get(whole.name), contests(leaf, search.options(leaf))
    if rows is None:
        wrong = {key_of(leaf, value) for value in example.rejected.get(leaf.name, ())}
        taught = [_lesson(options, wrong) for options in found.values()]
        return [
            Lesson(each.options, [not right for right in each.right], True)
            for each in taught
            if not each.nothing
        ], []
    values = [row[leaf.name] for row in rows if leaf.name in row]
    stated = {key for one in search.options(leaf) for key in one.keys}
    lost = [value for value in values if key_of(leaf, value) not in stated]
    if whole.columns:
        placed = _lines(search, whole, rows)
        return [
            _lesson(options, {key_of(leaf, placed[at][leaf.name])} if at in placed else set())
            for at, options in found.items()
            if (leaf.name in placed[at] if at in placed else len(placed) == len(rows))
        ], lost
    keys = {key_of(leaf, value) for value in values}
    return [] if lost else [_lesson(options, keys) for options in found.values()], lost


def _lesson(options: Sequence[Option], keys: set[Hashable]) -> Lesson:
    right = [not keys.isdisjoint(one.keys) for one in options]
    return Lesson(options, right, not any(right))


def _lines(
    search: Search, table: Field, rows: Sequence[LabelledRow]
) -> dict[Hashable, LabelledRow]:
    """Each labelled row, at the first free line that states most of its cells."""
    lines: dict[Hashable, set[tuple[int, int]]] = defaultdict(set)
    for leaf in table.leaves:
        for one in search.options(leaf):
            for key in one.keys:
                lines[leaf.name, key].add(one.line)
    placed: dict[Hashable, LabelledRow] = {}
    for row in rows:
        keys = (
            (leaf.name, key_of(leaf, row[leaf.name])) for leaf in table.leaves if leaf.name in row
        )
        votes = Counter(line for key in keys for line in lines[key] if line not in placed)
        if votes:
            placed[min(votes, key=lambda line: (-votes[line], line))] = row
    return placed


def emptied(search: Search, example: Example) -> Iterator[tuple[Search, list[str]]]:
    """The document with its labelled values rubbed out, and the fields that it no longer states.

    People label what is there, so this is how a model learns to point at nothing.
    """
    texts = {page.number: list(page.text) for page in search.content.pages}
    fields = []
    for leaf in search.fields.values():
        if example.labels.get(leaf.name) and leaf.type not in ("table", "choice", "boolean"):
            keys = {key_of(leaf, row[leaf.name]) for row in example.labels[leaf.name]}
            places = [one for one in search.options(leaf) if not keys.isdisjoint(one.keys)]
            fields += [leaf.name] if places else []
            for words in {one.view.page.text[one.start : one.end] for one in places}:
                for page in search.content.pages:
                    at = -1
                    while (at := page.text.find(words, at + 1)) >= 0:
                        texts[page.number][at : at + len(words)] = (
                            each if each.isspace() else " " for each in words
                        )
    if fields:
        old = search.content
        pages = [replace(page, text="".join(texts[page.number])) for page in old.pages]
        yield Search(Content(pages, old.metadata, old.locale), search.spec, search.kind), fields
