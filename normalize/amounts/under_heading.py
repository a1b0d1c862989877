"""Scale a value as its headings say. Where they may or may not apply, give both readings."""

import re
from decimal import Decimal
from itertools import combinations, pairwise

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
from sourcemark.normalize.context.rows import PageLine, RowCell
from sourcemark.normalize.context.scale_headings import names_currency, scale_in_name
from sourcemark.normalize.context.scale_reach import Block, GovernedLine
from sourcemark.normalize.lexicon.currencies import MINOR
from sourcemark.normalize.lexicon.folds import Index, fold
from sourcemark.normalize.passage import Passage

Powers = tuple[int, ...]  # the powers of ten that a figure may be in

_TOKEN = re.compile(r"[a-z]+|[^\sa-z0-9]")
_UNIT_CELL = re.compile(r"[^1-9 ]{1,12}(?: [^1-9 ]{1,9}){0,2}")
_SIGNED = re.compile(r"[$€£¥₹][\s(-]*\d|\d\)? ?€")
_PERCENT = re.compile(r"[)\t]{1,8}%(?! ?\w)|\)? ?\)?%|x\b")
_UNIT = re.compile(r"(?:\(|\b(?:in|en) )([^()]{1,14})\)?:?\Z|\A([^ ]{1,4})\Z")
_NEXT_WORDS = re.compile(r"(?:,? (?:and|or|to) [$€£]? ?[\d.,]+)?((?:[ \n][a-z-]+){1,3})")
_UNFINISHED = re.compile(r"(?: (?:per|of|and|in|to|for|at|average)|[,;])\Z|par value")
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
_SENTENCE = re.compile(r"\.\s|\)\n")
_IN_FULL = re.compile(r"[.,]\d\d(?!\d)|[.,]000|[.,]\d{3}[.,]\d{3}")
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
    if place.standing and scale.power == reach.of_sentences and _is_plain_sum(passage, mention):
        return _read(mention, (scale.power,), scale)
    return _read(mention, (*(scale.power for scale in place.loose), 0), scale)


def _is_plain_sum(passage: Passage, mention: Mention) -> bool:
    """Whether nothing suggests that money in a sentence is a price, or is written in full."""
    written = _written(passage, mention)
    before = _SENTENCE.split(passage.folded[max(0, mention.start - 300) : mention.start])[-1]
    after = _SENTENCE.split(passage.folded[mention.end : mention.end + 120])[0]
    priced = says("priced", f"{before} {after}".replace("\n", " "))
    return bool(_SIGNED.search(written)) and not (priced or _IN_FULL.search(written))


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
    shares = scale_of(Index(name), 0, len(name), [found]).shares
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
    # "billion" may end the "$8.3" of the line above.
    goes_on = place and place.wrapped[-1:].isdigit() and around.label[:1].islower()
    return None if goes_on else _scale_in(around.label, mention, whole=False)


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
        self.number = line.figure_at(mention.start, mention.end)
        self.signed |= self.number is not None and bool(line.cells[self.number].sign)
        goes_on = passage.text[line.start : line.start + 40].lstrip()[:1].islower()
        joined = goes_on or not line.label or _UNFINISHED.search(place.wrapped)
        self.label = f"{place.wrapped} {line.label}".strip() if joined else line.label
        self.aligned = (line, 0) if self.number is None else block.in_full(line, self.number)
        headers = ([], []) if self.number is None else block.headers(line, self.number)
        self.columns, self.astray = headers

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
        rival = block.general and any(s.power != scales[0].power for s in astray)
        sure = bool(column) or (block.sure and not rival)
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
        if powers == (MINOR,):
            return _read(mention, powers, StatedScale("in cents", MINOR))
        return _read(mention, powers if sure and meant else (*powers, 0), scales[0])

    def _may_be_count(self) -> bool:
        """Whether a plain number is asked for, and nothing shows its row to be money or shares."""
        if self.passage.wanted != "number" or self._subject() in ("shares", "amount"):
            return False
        priced = self.signed or any(map(_is_priced, self.place.line.cells))
        total = not self.label and any(map(_is_priced, self.block.rows[0].cells))
        return not (priced or total or says("money", self.label))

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
            # "Change in tax rate" may be an amount.
            under_money = _SIGNED.search(self._above(self.block.rows[0]))
            named = says("money", self.label) and not says("duration", self.label)
            large = self.size >= 1000 or (under_money and named and not self.decimals)
            return both if self.signed or large else (0,)
        if subject == "note":
            return both if self.signed or self.size > 2100 else (0,)
        if _is_in_plain_currency(self.label):  # "Dividend (€)"
            cents = self.decimals > 1 and self.size < 1000 and not self.block.has_cents
            return (0,) if cents else both
        if any(map(_is_in_plain_currency, self.columns)):
            headers = [cell.words for line in self.block.above for cell in line.cells]
            if any(scale_in_name(words, whole=True) for words in headers):
                return (0,)  # "£" beside "£m"
            every = all(map(_is_in_plain_currency, self._header_of_units()))
            if not any(words == "%" for words in headers) and scale.of_money and not every:
                return both
        shares = self._shares(scale) if self._may_be_shares() else ()
        return (*(both if self._may_be_excepted(scale) else both[:1]), *shares)

    def _subject(self) -> Subject | None:
        """What it measures, by its column, its label, its sub-heading or the rows above."""
        stacked = " ".join(reversed(self.columns))
        column = subject_of(stacked) or next(filter(None, map(subject_of, self.columns[:1])), None)
        row = subject_of(self.label)
        if stacked and not column and subject_of(self._with_lost_line(stacked)) == "per_share":
            return "per_share"
        if column and column != "amount" and not (column == "shares" and self.signed):
            counted = column in ("shares", "count")
            priced = row == "per_share" and (self.decimals > 1 or self.signed)
            return row if counted and (priced or row == "shares") else column
        if column and not self.decimals and row in ("per_share", "ratio"):
            return column  # the income from which "Basic EPS" is worked out
        if row:
            return None if row == "shares" and self.signed else row
        section = subject_of(self.place.section)
        if section == "per_share" and (self.decimals > 1 or says("variant", self.label)):
            return section
        line = self.place.line  # with single spaces, what is over the first row may be its header
        headed = line is self.block.rows[0] and line.width == 1 and self.place.section[-1:] != ":"
        first_under = self.place.first is line and not headed
        meant = says("variant", self.label) or first_under or self.place.own
        if section in ("shares", "count", "ratio") and meant and not self.signed:
            return section
        if section == "ratio" and (self.decimals > 1 or says("maybe_ratio", self.label)):
            return section
        # A first row of "100.0%", or of amounts and percentages, marks its columns.
        first, last = self.block.rows[0], self.block.rows[-1]
        marks = any("%" not in cell.words or cell.words.startswith("100") for cell in first.cells)
        if self.block.general and self.decimals and "%" in self._above(last):  # as do two such rows
            marks = marks or not any(_is_priced(c) for r in self.block.rows[:40] for c in r.cells)
        return "ratio" if marks and "%" in self._above(first) and not self.signed else None

    def _with_lost_line(self, stacked: str) -> str:
        """Its column's words after the line above the header, which may be their start."""
        lines = self.block.above
        lost = [a.label for a, b in pairwise(lines) if (a.kind, b.kind) == ("caption", "header")]
        return " ".join([*(words for words in lost[:1] if not subject_of(words)), stacked])

    def _above(self, row: PageLine | None) -> str:
        """Its column's figure in another row, as the first row alone may have "%" or "$"."""
        line, number = self.aligned
        cell = row.cells[number] if row and len(row.cells) == len(line.cells) else None
        return cell.sign + cell.words if cell else ""

    def _per_share(self, both: Powers) -> Powers:
        names = (self.label, self.place.section, *self.columns)
        if self.mention.kind == "money" and not self.signed:
            if any(says("minor", name) for name in names):
                return (MINOR,)
            if any(says("minor", name) for name in self.astray):
                return (MINOR, 0)
        cents = any(_CENTS.search(cell.words) for cell in self.place.line.cells)
        by_label = subject_of(self.label) == "per_share" and not self.decimals
        odd = by_label and (cents or says("maybe_scaled", self.label))
        return both if odd or (self.size >= 1000 and self.decimals < 2) else (0,)

    def _shares(self, scale: StatedScale) -> Powers:
        if scale.shares is not None:
            return (scale.shares,)
        if self.size >= 10**6 and (scale.of_money or self.size * 10**scale.power >= _MOST_SHARES):
            return (0,)
        many = self.size >= 10**6 or (self.size >= 10**5 and scale.power > 3)
        return (scale.power, 0) if scale.of_money or many else (scale.power,)

    def _header_of_units(self) -> list[str]:
        """The cells, but that of the notes, of the header row that gives currencies."""
        rows = ([cell.words for cell in line.cells] for line in self.block.above)
        cells = next((row for row in rows if any(map(_is_in_plain_currency, row))), [])
        return [words for words in cells if subject_of(words) != "note"]

    def _is_no_difference(self) -> bool:
        """Whether it is under "Change", and no two figures of its row are that far apart."""
        if self.signed or self.number is None or not any(says("change", n) for n in self.columns):
            return False
        cells = self.place.line.cells
        sizes = [int(re.sub(r"\D", "", cell.words)[:18] or 0) for cell in cells]
        own = sizes.pop(self.number)
        pairs = combinations(sizes[:20], 2)
        return all(abs(apart - own) > 1 for a, b in pairs for apart in (abs(a - b), a + b))

    def _may_be_shares(self) -> bool:
        names = (self.place.section, *self.astray)
        nearby = any(subject_of(name) == "shares" for name in names)
        own = (self.label, *self.columns[:1])
        nearby = nearby or any("shares" in name.split() for name in self.astray)
        return not self.signed and (nearby or any(says("maybe_shares", name) for name in own))

    def _may_be_excepted(self, scale: StatedScale) -> bool:
        """Whether anything suggests a price, a count or a ratio that no label names."""
        block, label, small = self.block, self.label, self.size < 1000
        named = stems(" ".join([label, self.place.section, *self.columns]))
        if any(exception <= named for exception in scale.excepted):
            return True
        if small and ((self.decimals >= 2 and not block.has_cents) or self._is_no_difference()):
            return True
        if block.general and self.size * 10**scale.power >= _MOST_MONEY:
            return True
        nearby = set(map(subject_of, self.astray))
        if "per_share" in nearby and self.decimals >= 2:
            return True
        if small and says("per_something", label) and not subject_of(label):
            return True
        top = self._above(block.rows[0])
        beside_count = not all(map(_is_priced, block.rows[0].cells))
        priced = beside_count and (self.signed or not top or _SIGNED.search(top))
        if small and priced and not self.decimals and says("maybe_price", " ".join(self.astray)):
            return True
        if self.signed:
            return False
        titles = [line.label for line in block.above if block.general and line.kind != "prose"]
        nearby |= set(map(subject_of, (self.place.section, *titles))) - {"note"}
        if "count" in nearby or says("maybe_count", label):
            return True
        if self.number == 0 and "note" in nearby and self.size < 100:
            return True
        rate = says("maybe_ratio", label) and self.size <= 100
        of_ratios = subject_of(self.place.section) == "ratio"
        if rate or of_ratios or "%" in self._above(self.place.first):
            return small
        if self.decimals and not top:  # it may be under a "%" of the first row
            nearby |= {"ratio" for cell in block.rows[0].cells if "%" in cell.words}
        if not (small and "ratio" in nearby):
            return False
        marked = any("%" in cell.words for cell in self.aligned[0].cells)
        return not (marked or any(_SIGNED.search(self._above(row)) for row in block.rows[:3]))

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


def _is_priced(cell: RowCell) -> bool:
    return bool(cell.sign or _SIGNED.search(cell.words))


def _is_in_plain_currency(name: str) -> bool:
    """Whether a caption ends with a currency that has no scale, as "(€)" or "in EUR"."""
    found = _UNIT.search(name)
    unit = found[1] or found[2] if found else ""
    return names_currency(unit) and not any(scale_in_name(s, whole=True) for s in (unit, name))
