"""Every place in a document that might state a field, with its features."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice, pairwise
from typing import Any, NamedTuple, cast

from sourcemark.domain.documents import SUMMARY_PAGE
from sourcemark.domain.findings import Finding, Pointer
from sourcemark.domain.spec import KIND, Field, Spec
from sourcemark.domain.values import Date, Mention, Quantity, Value, canonical, measured
from sourcemark.extract.content import Content
from sourcemark.extract.engines import Task
from sourcemark.extract.engines.learned.features import (
    FeaturedPage,
    FeatureGroup,
    named_by,
    shape,
    size,
    words,
)
from sourcemark.extract.engines.rules import RulesEngine
from sourcemark.extract.layout import REACH, Span
from sourcemark.extract.proof.fieldtypes import choice
from sourcemark.extract.proof.fieldtypes.date_ranges import ranges_at
from sourcemark.extract.proof.prove import prove
from sourcemark.normalize.typography import evened
from sourcemark.normalize.units import convert

# A longer document, of some 300 pages, has too many candidates to hold, and is left to the rules.
MOST_CHARACTERS = 1_000_000
POINTED = "the rules point at it"
_MOST_TOKENS = 10  # in a text, unless it runs to the end of its cell
_MOST_IN_PROSE = 6
_MOST_REPEATS = 6  # of one text, past which only the rules' own place is an option
_MOST_LINES = 4  # of a name or an address
_TITLE_CELLS = 15
_OPENING = 2000  # characters, which are enough to tell a kind by
_TOKEN = re.compile(r"[^\W_]+(?:[-/.'’&_@][^\W_]+)*|\S")
_DIGITS = re.compile(r"0+")


class Option(NamedTuple):
    """Words that might state a value. `keys` are its readings: several, if it is ambiguous."""

    view: FeaturedPage
    start: int
    end: int
    keys: tuple[Hashable, ...]
    groups: tuple[FeatureGroup, ...] = ()
    judged: str | None = None  # a choice or a boolean, which is not the words themselves

    @property
    def line(self) -> tuple[int, int]:
        return self.view.page.number, self.view.row(self.start)

    def pointer(self) -> Pointer:
        """It quotes from the cell before, which most often holds the caption."""
        view, text = self.view, self.view.page.text
        value, cells = text[self.start : self.end], view.cells(self.line[1])
        start = max((cell.start for cell in cells if cell.start < self.start), default=self.start)
        if self.start - start > REACH // 2 or text.find(value, start) < self.start:
            start = self.start
        return Pointer(view.page.number, text[start : self.end], self.judged or value, start)


def key_of(field: Field, value: Value) -> Hashable:
    """Equal for a label and the words that state it."""
    if isinstance(value, str | bool):
        return "".join(evened(canonical(value)).split()).casefold()
    if isinstance(value, Date):
        return value.iso.partition("T")[0]
    if isinstance(value, Quantity) and field.unit:
        with suppress(ValueError):
            value = convert(value, field.unit)
    amount = measured(value)[0]
    return float(f"{abs(amount) if field.negative else amount:.12g}")


def askable(spec: Spec) -> list[Field]:
    """The spec's fields, after the kind if it has kinds."""
    return [*([spec.leaves[KIND]] if spec.sorts else []), *spec.fields]


class Search:
    """One document: what the rules make of it, and the options for each field."""

    def __init__(self, content: Content, spec: Spec, kind: str | None = None) -> None:
        self.content, self.spec = content, spec
        asked = spec.of(kind) if kind else spec
        [self.ruled] = RulesEngine().answer(Task(content, asked), {}).answers
        self.findings = prove(content, asked, [self.ruled])
        self.kind = kind or spec.kind_named(self.findings[0].value)
        own = [*askable(spec)[: spec.sorts], *spec.of(self.kind).fields]
        self.fields = {field.name: field for field in own}  # those of its kind
        self._plain: dict[Hashable, list[Option]] = {}
        self._options: dict[str, list[Option]] = {}

    @property
    def is_for_rules(self) -> bool:
        """An e-invoice or a bank file is read by its tags, which no model could better."""
        length = sum(len(page.text) for page in self.content.pages)
        return SUMMARY_PAGE in self.content.metadata or length > MOST_CHARACTERS

    @cached_property
    def views(self) -> list[FeaturedPage]:
        views: list[FeaturedPage] = []
        for index in range(len(self.content.pages)):
            views.append(FeaturedPage(self.content, index, views[-1] if views else None))
        return views

    def options(self, leaf: Field) -> list[Option]:
        if leaf.name not in self._options:
            self._options[leaf.name] = list(self._for_field(leaf))
        return self._options[leaf.name]

    def _for_field(self, leaf: Field) -> Iterator[Option]:
        listed = leaf.many or "." in leaf.name
        alike = (leaf.type, leaf.unit, leaf.range, leaf.choices, leaf.negative, listed)
        if alike not in self._plain:
            self._plain[alike] = _described(leaf, list(self._found(leaf)), listed)
        plain = self._plain[alike]
        findings = [each for each in self.findings if each.field == leaf.name]
        ruled = [pair for finding in findings for pair in self._ruled(leaf, finding)]
        places = {one[:4] for one in plain}
        extra = _described(leaf, [one for one, _ in ruled if one[:4] not in places], listed)
        starts = {(one.view, one.start) for one, _ in ruled}
        ends = {(one.view, one.end) for one, _ in ruled}
        exact = {one[:4]: how for one, how in ruled}
        same: dict[Hashable, str]
        same = {(key_of(leaf, v),): "ambiguous" for each in findings for v in each.candidates}
        same = {} if listed else same | {one.keys: how for one, how in ruled}
        for one in plain + extra:
            evidence: FeatureGroup = ()
            if how := exact.get(one[:4]):
                evidence = POINTED, f"the rules' value: {how}"
            elif how := same.get(one.keys):
                evidence = (f"the rules' value: {how}",)
            elif (one.view, one.start) in starts:
                evidence = ("it starts where the rules' value does",)
            elif (one.view, one.end) in ends:
                evidence = ("it ends where the rules' value does",)
            captions = one.view.opening(one.start)[0]
            groups = (*one.groups, named_by(leaf, captions) + evidence)
            yield Option(one.view, one.start, one.end, one.keys, groups, one.judged)

    def _ruled(self, leaf: Field, finding: Finding) -> Iterator[tuple[Option, str]]:
        if finding.readings and (cited := finding.citation):
            view = next(view for view in self.views if view.page.number == cited.page)
            judged = canonical(finding.readings[0]) if leaf.type in ("choice", "boolean") else None
            span = cited.words_start, cited.words_start + len(cited.words)
            keys = tuple(key_of(leaf, value) for value in finding.readings)
            yield Option(view, *span, keys, (), judged), finding.confidence or "ambiguous"

    def _found(self, leaf: Field) -> Iterator[Option]:
        if leaf.name == KIND and self.spec.sorts:
            yield from self._titles(leaf)
            return
        for view in self.views:
            if leaf.type == "text":
                for start, end in _texts(view):
                    yield Option(view, start, end, (key_of(leaf, view.page.text[start:end]),))
            elif leaf.type in ("choice", "boolean"):
                for cell in view.every_cell():
                    for span in _sentences(view, cell):
                        for name in choice.names(leaf):
                            yield Option(view, *span, (key_of(leaf, name),), (), name)
            else:
                for mention in self.content.mentions(view.page.number):
                    yield from self._figure(leaf, view, mention)

    def _titles(self, leaf: Field) -> Iterator[Option]:
        """Each of the first cells as each kind's title, with the words that the document uses."""
        for view in [view for view in self.views if view.text.strip()][:1]:
            used = dict.fromkeys(words(view.text[:_OPENING]))
            for name in choice.names(leaf):
                anywhere = (tuple(f"{name}, on the page: {word}" for word in used),)
                for cell in islice(view.every_cell(), _TITLE_CELLS):
                    for span in islice(_sentences(view, cell), 1):
                        yield Option(view, *span, (key_of(leaf, name),), anywhere, name)

    def _figure(self, leaf: Field, view: FeaturedPage, mention: Mention) -> Iterator[Option]:
        content, span, read = self.content, (mention.start, mention.end), cast(Any, mention)
        if (mention.kind == "date") != (leaf.type == "date"):
            return
        if leaf.range and span not in view.ranges:
            view.ranges[span] = ranges_at(content, view.page, *span)
        if leaf.range and (ranges := view.ranges[span]):
            span, read = ranges[0].span, ranges[0].side(leaf.range)
        elif mention.kind != leaf.type:
            read = content.read_at(leaf.type, view.page.number, *span)
        if read and (values := read.readings):
            if isinstance(read.value, Date) and "T" in read.value.iso:  # the day is what is meant
                day = re.match(r"(.*?)[T,\s]+(?:\D{1,3} )?\d\d?[:h]\d\d", view.of(Span(*span)))
                span = (span[0], span[0] + day.end(1)) if day else span
            yield Option(view, *span, tuple(key_of(leaf, value) for value in values))


def _sentences(view: FeaturedPage, cell: Span) -> Iterator[Span]:
    for found in re.finditer(r"\w.*?(?:(?<=\w{3})[.;](?= )|\Z)", view.of(cell)):
        yield Span(cell.start + found.start(), cell.start + found.end())


def _texts(view: FeaturedPage) -> Iterator[tuple[int, int]]:
    """Runs of tokens in a cell, but in running text only those that look like names or codes."""
    for cell in view.every_cell():
        tokens = list(_TOKEN.finditer(view.text, *cell))
        lower = sum(token[0].islower() for token in tokens)
        prose = len(tokens) > 2 * _MOST_TOKENS or lower > max(3, len(tokens) // 3)
        for first, token in enumerate(tokens):
            opens = tokens[first - 1][0] == ":" if first else not prose
            if not token[0][0].isalnum() or (token[0].islower() and prose and not opens):
                continue
            ends = {cell.end} if opens and cell.end - token.start() < REACH else set()
            for last in tokens[first : first + (_MOST_IN_PROSE if prose else _MOST_TOKENS)]:
                small = prose and last[0].islower()
                if last[0] in ":;" or (small and len(last[0]) > 3) or (prose and last[0] in '()"'):
                    break
                if not small and (last[0][-1].isalnum() or last[0] in ")."):
                    ends.add(last.end())
            row = view.row(cell.start)
            if opens and not prose and cell == view.cells(row)[-1]:
                for below in range(row + 1, min(row + _MOST_LINES, view.line_count)):
                    if len(cells := view.cells(below)) != 1 or cells[0].end - cell.end > REACH:
                        break
                    ends.add(cells[0].end)
            yield from ((token.start(), end) for end in sorted(ends))


def _described(leaf: Field, found: list[Option], listed: bool) -> list[Option]:
    """With the features that every field of this type shares."""
    counts = Counter(one.keys for one in found)
    order = sorted(cast(Any, counts)) if leaf.type not in ("text", "choice", "boolean") else []
    ranks = {keys: rank for rank, keys in enumerate(order)}
    known: dict[Hashable, FeatureGroup] = {}
    described, repeats = [], Counter[str]()
    for one in found:
        view, start, end, keys, given, judged = one
        text = view.text[start:end]
        # The same words after the same words, as in every page's head, add nothing.
        again = (text, judged, view.text[max(0, start - 12) : start], keys)
        if not listed and (again in known or repeats[text] >= _MOST_REPEATS):
            continue
        repeats[text] += leaf.type == "text"
        captions, around, opening = view.opening(start)
        if judged:
            spelt = choice.meaning(leaf, text.rpartition(":")[2].strip(" ."))
            said = dict.fromkeys((*words(text), *map(" ".join, pairwise(words(text)))))
            own = [f"{judged}, with: {word}" for word in said]
            own += [f"{judged}, after: {word}" for word in captions.before]
            own += [f"word: {word}" for word in words(text)]
            own += [] if spelt is None else [f"spelt out: {(key_of(leaf, spelt),) == keys}"]
            known[text, keys] = tuple(own)
        elif (text, keys) not in known:
            form = shape(text[:40])
            own = [f"shape: {form[:16]}", f"rough shape: {_DIGITS.sub('0', form)[:6]}"]
            own += [f"occurs: {size(counts[keys])}", f"length: {size(len(text))}"]
            if order:
                own.append(f"from the least: {size(ranks[keys] + 1)}")
                own.append(f"from the greatest: {size(len(order) - ranks[keys])}")
            else:
                inside = words(text)
                own += [f"words: {size(len(inside))}", f"lines: {text.count(chr(10)) + 1}"]
                own += [f"first word: {inside[0]}", f"last word: {inside[-1]}"] if inside else []
                own += [f"word: {word}" for word in dict.fromkeys(inside)]
            known[text, keys] = tuple(own)
        known[again] = ()
        groups = *given, around, opening, view.closing(end), known[text, keys]
        described.append(Option(view, start, end, keys, groups, judged))
    return described
