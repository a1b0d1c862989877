"""Scale a value as its headings say. Where they may or may not apply, give both readings."""

import re
from bisect import bisect_left
from decimal import Decimal

from sourcemark.domain.values import Mention, Quantity
from sourcemark.normalize.candidates import doubted, magnitudes, scaled, with_readings
from sourcemark.normalize.context.captions import (
    StatedScale,
    Subject,
    says,
    scale_of,
    stems,
    subject_of,
)
from sourcemark.normalize.context.cells import ValueLabels, surroundings
from sourcemark.normalize.context.rows import PageLine, over
from sourcemark.normalize.context.scale_headings import names_currency, scale_in_name
from sourcemark.normalize.context.scale_reach import Block, GovernedLine
from sourcemark.normalize.lexicon.folds import fold
from sourcemark.normalize.passage import Passage

Powers = tuple[int, ...]  # the powers of ten that a figure may be in

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_UNIT_CELL = re.compile(r"[^1-9 ]{1,12}(?: [^1-9 ]{1,9}){0,2}")
_SIGNED = re.compile(r"[$€£¥₹][\s(-]*\d|\d\)? ?€")
_PERCENT = re.compile(r"\)?[ \t]?\)?%|x\b")
_UNIT = re.compile(r"(?:\(|\b(?:in|en) )([^()]{1,14})\)?:?\Z|\A([^ ]{1,4})\Z")
_NEXT_WORDS = re.compile(r"(?:,? (?:and|or|to) [$€£]? ?[\d.,]+)?((?:[ \n][a-z-]+){1,3})")
_UNFINISHED = re.compile(r"(?: (?:per|of|and|in|to|for|at|average)|[,;])\Z|par value")
# Above these once scaled, a figure is written in full.
_MOST_SHARES = 10**12
_MOST_MONEY = 10**13


def under_heading(passage: Passage, mention: Mention) -> Mention:
    """The mention as its label, its column or the heading over its table scales it."""
    percent = isinstance(mention.value, Quantity) and mention.value.unit == "percent"
    percent = percent or bool(_PERCENT.match(passage.folded, mention.end))
    if percent or _has_own_scale(passage, mention):
        return mention
    around, reach = surroundings(passage.index, mention.start), passage.conventions.reach
    place = reach.place(passage.index, mention.start) if reach else None
    if own := _own_scale(mention, around, place):
        return _read(mention, (own.power,) if own.sure else (own.power, 0), own)
    if place and place.block:
        return _TableFigure(passage, mention, place, place.block, around).read()
    if column := _scale_in(around.heading, mention, whole=True):
        return _read(mention, (column.power,) if column.sure else (column.power, 0), column)
    if not place or not place.loose or mention.kind == "quantity":
        return mention
    # Outside a table, a heading may still reach money, and shares if it names them.
    subject, scale = _subject_after(passage, mention), place.loose[0]
    if subject == "shares" and scale.shares:
        return _read(mention, (scale.shares, 0), scale)
    plain = place.line.kind == "prose" or re.fullmatch(r"\d\d?|\d{4}", _written(passage, mention))
    if subject or (mention.kind == "number" and plain):
        return mention
    return _read(mention, (*(scale.power for scale in place.loose), 0), scale)


def _read(mention: Mention, powers: Powers, scale: StatedScale) -> Mention:
    if set(powers) == {0}:
        unknown = not scale.sure and not scale.power  # "(M)" is a thousand or a million
        return _read(mention, (6, 3, 0), scale) if unknown else mention
    values = [scaled(v, power) if power else v for power in powers for v in mention.readings]
    if len(set(powers)) == 1:
        return with_readings(mention, values, f"scaled by the heading {scale.words!r}")
    why = f"the heading {scale.words!r} may or may not scale this value"
    return with_readings(mention, values, why) if any(magnitudes(mention)) else mention


def _written(passage: Passage, mention: Mention) -> str:
    return passage.folded[mention.start : mention.end]


def _has_own_scale(passage: Passage, mention: Mention) -> bool:
    written, lexicon = _written(passage, mention), passage.lexicon
    for token in _TOKEN.finditer(written):
        marker = lexicon.currencies.after(written, token.start())
        if (marker and marker[0].power) or lexicon.scales.after(token[0], 0):
            return True
        if mention.kind != "quantity" and lexicon.short_scales.after(token[0], 0):
            return True
    return False


def _scale_in(name: str, mention: Mention, *, whole: bool) -> StatedScale | None:
    found = scale_in_name(name, whole=whole) if name else None
    if not found or (mention.kind == "quantity" and found.has_currency):
        return None
    shares = scale_of(fold(name), 0, len(name), [found]).shares
    sure = found.sure or shares == found.power
    return StatedScale(found.words, found.power, sure, shares, found.has_currency)


def _own_scale(
    mention: Mention, around: ValueLabels, place: GovernedLine | None
) -> StatedScale | None:
    """The scale stated for this value's row alone: beside it, or in its label."""
    # A column of units stands after the figure, or after the row's label.
    cells = (around.beside(1), around.beside(1 - around.column) if around.column > 1 else "")
    for cell in filter(_UNIT_CELL.fullmatch, cells):
        if found := _scale_in(cell, mention, whole=True):
            return found
    in_row = place and place.line.kind == "row"
    if place and not in_row and place.line.kind != "caption" and not around.table:
        return None
    # In a sentence, the words before an amount are no label if they hold another.
    if not (around.table or in_row) and re.search(r"[1-9]", around.label[-30:]):
        return None
    if in_row and subject_of(fold(around.heading)) in ("ratio", "note"):
        return None
    return _scale_in(around.label, mention, whole=False)


def _subject_after(passage: Passage, mention: Mention) -> Subject | None:
    """What the words around a figure in a sentence or a label make of it."""
    following = _NEXT_WORDS.match(passage.folded, mention.end)
    words = following[1].strip() if following else ""
    before = re.split(r"[;.] |\d", passage.behind(mention.start))[-1]
    if mention.kind == "number" and says("share", words) and not says("per_share", words):
        return "shares"
    named = says("per_share", words) or says("par", words.partition(" ")[0]) or "stated" in words
    before_it = says("par", before[-16:]) or says("per_share", before)
    priced = before_it and _SIGNED.search(_written(passage, mention))
    return "per_share" if named or priced else None


class _TableFigure:
    """A figure in a table, and the evidence on whether the table's scale is meant for it."""

    def __init__(
        self,
        passage: Passage,
        mention: Mention,
        place: GovernedLine,
        block: Block,
        around: ValueLabels,
    ) -> None:
        self.passage, self.mention, self.place, self.block = passage, mention, place, block
        self.around, line = around, place.line
        self.size: Decimal = max(map(abs, magnitudes(mention)))
        self.decimals = -min(0, int(self.size.as_tuple().exponent))
        before = max(line.start, mention.start - 2)
        self.signed = bool(_SIGNED.search(passage.folded, before, mention.end))
        number = bisect_left(line.cells, mention.end, key=lambda cell: cell.start) - 1
        self.number = number if number >= 0 and mention.start < line.cells[number].end else None
        goes_on = passage.text[line.start : line.start + 40].lstrip()[:1].islower()
        joined = goes_on or not line.label or _UNFINISHED.search(place.wrapped)
        self.label = f"{place.wrapped} {line.label}".strip() if joined else line.label
        self.columns: list[str] = []  # what stands over it, the nearest first
        self.astray: list[str] = []  # the cells of header rows that do not line up with it
        self.aligned = (line, 0) if self.number is None else block.in_full(line, self.number)
        for header in reversed(block.above if self.number is not None else ()):
            try:
                cell = over(header, *self.aligned) if header.kind == "header" else None
                self.columns += [cell.words] if cell else []
            except LookupError:
                self.astray += [header.label, *(cell.words for cell in header.cells)]

    def read(self) -> Mention:
        """The mention in each scale that it may be in."""
        mention, block = self.mention, self.block
        names = [*self.columns, " ".join(reversed(self.columns))]
        if self.around.table and not self.columns:
            names.append(self.around.heading)
        column = next(filter(None, (_scale_in(n, mention, whole=True) for n in names)), None)
        if column and len({s.power for s in block.scales} | {column.power}) == 1 and block.sure:
            column = block.scales[0]._replace(shares=column.shares or block.scales[0].shares)
        if column and subject_of(names[-1]) in ("shares", "count"):
            return _read(mention, (column.power,), column)
        noted = [s for mark, s in block.footnotes.items() if mark in " ".join([self.label, *names])]
        if own := next(iter(noted), None) or self.place.own:
            return _read(mention, self._powers(own._replace(shares=own.power), own=True), own)
        scales = (column,) if column else block.scales
        astray = [s for name in self.astray if (s := _scale_in(name, mention, whole=False))]
        sure = bool(column) or block.sure
        scales = scales if sure else (*scales, *astray)
        if not scales:
            return mention
        if mention.kind == "quantity" and not column:
            plain = scales[0].of_money or not sure
            return mention if plain else doubted(mention, f"{scales[0].words!r} may scale it")
        powers = tuple(power for scale in scales for power in self._powers(scale))
        # "(shares in thousands)" is sure of shares, if of nothing else.
        meant = scales[0].sure or (scales[0].shares and self._subject() == "shares")
        if not column and any(powers) and self._may_be_count():
            meant = False
        return _read(mention, powers if sure and meant else (*powers, 0), scales[0])

    def _may_be_count(self) -> bool:
        """Whether a plain number is asked for, and nothing shows its row to be money or shares."""
        if self.passage.wanted != "number" or self._subject() in ("shares", "amount"):
            return False
        priced = self.signed or any(_SIGNED.search(cell.words) for cell in self.place.line.cells)
        return not (priced or says("money", self.label))

    def _powers(self, scale: StatedScale, *, own: bool = False) -> Powers:
        if self.number is None:
            return self._in_label(scale)
        both, subject = (scale.power, 0), self._subject()
        if subject == "shares":
            return self._shares(scale)
        if subject == "per_share":
            return self._per_share(both)
        if subject == "count":
            return (scale.power,) if own else both if self.decimals or self.signed else (0,)
        if subject == "ratio":
            return both if self.signed or self.size >= 1000 else (0,)
        if subject == "note":
            return both if self.signed or self.size > 2100 else (0,)
        if _is_in_plain_currency(self.label):  # "Dividend (€)"
            return both
        if any(map(_is_in_plain_currency, self.columns)):
            headers = [cell.words for line in self.block.above for cell in line.cells]
            if any(scale_in_name(words, whole=True) for words in headers):
                return (0,)  # "£" beside "£m"
            if not any(words == "%" for words in headers) and scale.of_money:
                return both
        shares = self._shares(scale) if self._may_be_shares() else ()
        return (*(both if self._may_be_excepted(scale) else both[:1]), *shares)

    def _subject(self) -> Subject | None:
        """What it measures, by its column, its label, its sub-heading or the rows above."""
        stacked = " ".join(reversed(self.columns))
        column = subject_of(stacked) or next(filter(None, map(subject_of, self.columns[:1])), None)
        row = subject_of(self.label)
        if column and column != "amount" and not (column == "shares" and self.signed):
            counted = column in ("shares", "count")
            return row if counted and row in ("per_share", "shares") else column
        if row:
            return None if row == "shares" and self.signed else row
        section = subject_of(self.place.section)
        if section == "per_share" and (self.decimals > 1 or says("variant", self.label)):
            return section
        meant = says("variant", self.label) or self.place.first is self.place.line or self.place.own
        if section in ("shares", "count", "ratio") and meant and not self.signed:
            return section
        if section == "ratio" and (self.decimals > 1 or says("maybe_ratio", self.label)):
            return section
        # A first row of "100.0%", or of amounts and percentages, marks its columns.
        first = self.block.rows[0]
        marks = any("%" not in cell.words or cell.words.startswith("100") for cell in first.cells)
        return "ratio" if marks and "%" in self._above(first) and not self.signed else None

    def _above(self, row: PageLine | None) -> str:
        """Its column's figure in another row, as the first row alone may have "%" or "$"."""
        line, number = self.aligned
        return row.cells[number].words if row and len(row.cells) == len(line.cells) else ""

    def _per_share(self, both: Powers) -> Powers:
        names = (self.label, self.place.section)
        minor = (_scale_in(name, self.mention, whole=True) for name in names)
        cents = next((scale for scale in minor if scale and scale.power < 0), None)
        if cents and self.mention.kind == "money":
            return (cents.power,)
        return both if self.size >= 1000 and self.decimals < 2 else (0,)

    def _shares(self, scale: StatedScale) -> Powers:
        if scale.shares is not None:
            return (scale.shares,)
        if self.size >= 10**6 and (scale.of_money or self.size * 10**scale.power >= _MOST_SHARES):
            return (0,)
        many = self.size >= 10**6 or (self.size >= 10**5 and scale.power > 3)
        return (scale.power, 0) if scale.of_money or many else (scale.power,)

    def _may_be_shares(self) -> bool:
        names = (self.place.section, *self.astray)
        nearby = any(subject_of(name) == "shares" for name in names)
        return not self.signed and (nearby or says("maybe_shares", self.label))

    def _may_be_excepted(self, scale: StatedScale) -> bool:
        """Whether anything suggests a price, a count or a ratio that no label names."""
        block, label, small = self.block, self.label, self.size < 1000
        named = stems(" ".join([label, self.place.section, *self.columns]))
        if any(exception <= named for exception in scale.excepted):
            return True
        if self.decimals >= 2 and small and not block.has_cents:
            return True
        if block.general and self.size * 10**scale.power >= _MOST_MONEY:
            return True
        nearby = set(map(subject_of, self.astray))
        if "per_share" in nearby and self.decimals >= 2:
            return True
        if self.signed:
            return False
        titles = [line.label for line in block.above if block.general and line.kind != "prose"]
        nearby |= set(map(subject_of, (self.place.section, *titles)))
        if "count" in nearby or says("maybe_count", label):
            return True
        if self.number == 0 and "note" in nearby and self.size < 100:
            return True
        rate = says("maybe_ratio", label) and self.size <= 100
        of_ratios = subject_of(self.place.section) == "ratio"
        if rate or of_ratios or "%" in self._above(self.place.first):
            return small
        if not (small and "ratio" in nearby):
            return False
        marked = any("%" in cell.words for cell in self.aligned[0].cells)
        priced = any(_SIGNED.search(self._above(row)) for row in block.rows[:3])
        return not (marked or priced)

    def _in_label(self, scale: StatedScale) -> Powers:
        """A figure among a label's words: a par value, a number of shares or an allowance."""
        subject = _subject_after(self.passage, self.mention)
        written = _written(self.passage, self.mention)
        counted = says("share", self.label) and re.search(r"\d[.,]\d", written) and not self.signed
        if subject == "shares" or (counted and not subject):
            if scale.shares is not None or self.size >= 10**6:
                return (0,) if self.size >= 10**6 and not scale.shares else (scale.shares or 0,)
            return (scale.power,) if self.decimals and not scale.of_money else (scale.power, 0)
        if subject or (self.mention.kind != "money" and not re.search(r"\d[.,]\d", written)):
            return (0,)
        part = self.signed and says("net_of", self.label) and self.decimals < 2
        return (scale.power,) if part else (scale.power, 0)


def _is_in_plain_currency(name: str) -> bool:
    """Whether a caption ends with a currency that has no scale, as "(€)" or "in EUR"."""
    found = _UNIT.search(name)
    unit = found[1] or found[2] if found else ""
    return names_currency(unit) and scale_in_name(unit, whole=True) is None
