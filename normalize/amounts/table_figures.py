"""Weigh whether a table's scale is meant for one figure, which may be a price, count or ratio."""

import re
from decimal import Decimal
from itertools import combinations, pairwise

from sourcemark.domain.values import Mention
from sourcemark.normalize.amounts.scaling import (
    SIGNED,
    Powers,
    as_written,
    in_powers,
    scale_named,
    subject_around,
)
from sourcemark.normalize.candidates import doubted, magnitudes
from sourcemark.normalize.context.blocks import Block, GovernedLine
from sourcemark.normalize.context.captions import (
    StatedScale,
    Subject,
    says,
    stems,
    subject_of,
    wording,
)
from sourcemark.normalize.context.cells import ValueLabels
from sourcemark.normalize.context.rows import PageLine, RowCell
from sourcemark.normalize.context.scale_headings import scale_in_name
from sourcemark.normalize.lexicon.currencies import MINOR
from sourcemark.normalize.lexicon.heading_words import names_currency
from sourcemark.normalize.passage import Passage

_UNIT = re.compile(r"(?:\(|\b(?:in|en) )([^()]{1,14})\)?:?\Z|\A([^ ]{1,4})\Z")
_UNFINISHED = re.compile(r"(?: (?:per|of|and|in|to|for|at|average)|[,;])\Z|par value")
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
# Above these once scaled, a figure is written in full.
_MOST_SHARES = 10**12
_MOST_MONEY = 10**13


class TableFigure:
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
        self.signed = bool(SIGNED.search(passage.folded, before, mention.end))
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
        column = next(filter(None, (scale_named(n, mention, whole=True) for n in names)), None)
        if column and len({s.power for s in block.scales} | {column.power}) == 1 and block.sure:
            column = block.scales[0]._replace(shares=column.shares or block.scales[0].shares)
        if column and not column.guessed and subject_of(names[-1]) in ("shares", "count"):
            return in_powers(mention, (column.power,), column)
        noted = [s for mark, s in block.footnotes.items() if mark in " ".join([self.label, *names])]
        if own := next(iter(noted), None) or self.place.own:
            return in_powers(mention, self._powers(own._replace(shares=own.power), own=True), own)
        scales = (column,) if column else block.scales
        astray = [s for name in self.astray if (s := scale_named(name, mention, whole=False))]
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
            return in_powers(mention, powers, StatedScale("in cents", MINOR))
        return in_powers(mention, powers if sure and meant else (*powers, 0), scales[0])

    def _may_be_count(self) -> bool:
        """Whether a plain number is asked for, and nothing shows its row to be money or shares."""
        if self.passage.wanted != "number" or self._subject() in ("shares", "amount"):
            return False
        # "Properties", beside columns of money
        titled = any(re.fullmatch(r"\D{4,}", w) and "shares" not in w for w in self.columns[:1])
        priced = self.signed or (any(map(_is_priced, self.place.line.cells)) and not titled)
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
            money = self.decimals or self.signed or says("account", self.label.rpartition(" ")[2])
            return (scale.power,) if own else both if money else (0,)
        if subject == "ratio":
            large = self.signed or self.size >= 1000
            return both if large or self._only_named_for_a_ratio() else (0,)
        if subject == "note":
            return both if self.signed or self.size > 2100 else (0,)
        if scale.guessed:
            return both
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

    def _only_named_for_a_ratio(self) -> bool:
        """Whether it may be money, as "Change in discount rate" is, for all that its label says."""
        top = self._above(self.block.rows[0])
        names = " ".join([self.label, self.place.section, *self.columns, top])
        if subject_of(self.label) != "ratio" or says("ratio_unit", names):
            return False
        return not self.decimals or says("movement", self.label)

    def _subject(self) -> Subject | None:
        """What it measures, by its column, its label, its sub-heading or the rows above."""
        stacked = " ".join(reversed(self.columns))
        column = subject_of(stacked) or next(filter(None, map(subject_of, self.columns[:1])), None)
        row = subject_of(self.label)
        if column == "note" and stacked == "year" and self.number and not 1900 < self.size < 2100:
            column = None  # the sum of the quarters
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
        if self.decimals < 2 or self.block.has_cents:
            odd = odd or _names_more_than_a_price(self.label)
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
        priced = beside_count and (self.signed or not top or SIGNED.search(top))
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
        return not (marked or any(SIGNED.search(self._above(row)) for row in block.rows[:3]))

    def _in_label(self, scale: StatedScale) -> Powers:
        """A figure among a label's words: a par value, a number of shares or an allowance."""
        subject = subject_around(self.passage, self.mention)
        written = as_written(self.passage, self.mention)
        counted = says("share", self.label) and re.search(r"\d[.,]\d", written) and not self.signed
        if subject == "shares" or (counted and not subject):
            if scale.shares is not None or self.size >= 10**6:
                return (0,) if self.size >= 10**6 and not scale.shares else (scale.shares or 0,)
            return (scale.power,) if self.decimals and not scale.of_money else (scale.power, 0)
        if subject or (self.mention.kind != "money" and not re.search(r"\d[.,]\d", written)):
            return (0,)
        part = self.signed and says("net_of", self.label) and self.decimals < 2
        return (scale.power,) if part else (scale.power, 0)


def _names_more_than_a_price(label: str) -> bool:
    """Whether a label may be money that a price bears on, as "Share price hedge" is."""
    plain = re.sub(r"\([^()]*\)", " ", label)
    found = list(wording("per_share").finditer(plain))
    if not found:
        return False
    if all(says("price", one[0]) for one in found):
        rest = wording("per_share").sub(" ", plain)
        return bool(
            re.search(r"[a-z]{4}", wording("of_a_price").sub("", wording("month").sub("", rest)))
        )
    return says("account", plain[found[-1].end() :])


def _is_priced(cell: RowCell) -> bool:
    return bool(cell.sign or SIGNED.search(cell.words))


def _is_in_plain_currency(name: str) -> bool:
    """Whether a caption ends with a currency that has no scale, as "(€)" or "in EUR"."""
    found = _UNIT.search(name)
    unit = found[1] or found[2] if found else ""
    return names_currency(unit) and not any(scale_in_name(s, whole=True) for s in (unit, name))
