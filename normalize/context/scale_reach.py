"""Follow each scale heading down its table or statement, and over the pages that continue it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sourcemark.normalize.context.blocks import Block, GovernedLine
from sourcemark.normalize.context.captions import StatedScale, says, scale_of, subject_of
from sourcemark.normalize.context.rows import PageLine, lines_of
from sourcemark.normalize.context.scale_headings import ScaleHeading, scale_headings, scale_in_name
from sourcemark.normalize.context.table_breaks import PageBreak, is_stray, letters_of, shapes_of
from sourcemark.normalize.lexicon.folds import Index, index_of

_LONGEST_HEADER = 14  # lines between a heading and its first row
_MANY_SUMS = 10  # in sentences, to show that these are in the scale of the tables
_SUM = re.compile(r"[$£€] ?\d{1,3}(?:,(?!000)\d{3})?(?:\.\d)?(?!\d|[.,]\d)")
_LAST_DAY = re.compile(r"(?:2[6-9]|3[01]),?")
_SPELLS_SCALE = re.compile(r"\d (?:[mb]illi|mio\b|mrd\b|thousand)|[$£€] ?\d[\d.,]*(?:m|bn)\b")


class Reach:
    """A document's scale headings. It is false if there is none."""

    def __init__(self, pages: Sequence[Index]) -> None:
        self._pages = list(pages) if any(map(scale_headings, pages)) else []

    def __bool__(self) -> bool:
        return bool(self._pages)

    @cached_property
    def _walked(self) -> tuple["_Walk", dict[str, list[GovernedLine]]]:
        walk = _Walk()
        places: dict[str, list[GovernedLine]] = {}
        for page in self._pages:
            found, same = walk.page(page), places.get(_key(page.text))
            for one, other in zip(same or (), found, strict=False):  # a page that occurs twice
                if one.block and other.block and one.block.scales != other.block.scales:
                    scales = one.block.scales + other.block.scales
                    one.block = replace(one.block, scales=scales, sure=False)
            places.setdefault(_key(page.text), found)
        for block in walk.blocks:  # a table before any heading
            block.scales = block.scales or tuple(walk.first)
        return walk, places

    @cached_property
    def of_sentences(self) -> int | None:
        """The power said once for all the notes, if their many sums never spell out another."""
        walk = self._walked[0]
        shown = len(walk.standing_in) == 1 and walk.sums >= max(_MANY_SUMS, 20 * walk.spelled)
        return walk.standing_in[0].power if shown and walk.standing_in[0].sure else None

    def place(self, page: Index, position: int) -> GovernedLine:
        """The line that holds a position in one of the pages."""
        places = self._walked[1].get(page.text)
        if places is None:  # not quite the text that was surveyed
            known = self._walked[1].get(_key(page.text))
            places = self._walked[1][page.text] = known or _Walk().page(index_of(page.text))
        return places[bisect_right(places, position, key=lambda place: place.line.start) - 1]


def _key(text: str) -> str:
    """A page without its currency signs, as the survey may leave out one that OCR read."""
    return re.sub("[£€$¥]", " ", text)


class _Walk:
    """Reads pages in order. Each gap between two rows decides whether the table goes on."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.first: list[StatedScale] = []
        self.last: GovernedLine | None = None  # the latest row
        self.gap: list[GovernedLine] = []  # the lines since then
        self.turned: int | None = None  # how many of those are on earlier pages
        self.stated: list[tuple[int, StatedScale]] = []  # the headings among them
        self.latest: tuple[StatedScale, ...] = ()
        self.standing: StatedScale | None = None  # said once for all the notes
        self.in_prose: tuple[StatedScale, ...] = ()
        self.standing_in: list[StatedScale] = []  # those that have stood over sentences too
        self.sums = self.spelled = 0  # the amounts in those sentences, and those with a scale
        self.margins: set[str] = set()  # the lines seen at a page's top or foot

    @property
    def _break(self) -> PageBreak:
        return PageBreak(self.turned, self.margins)

    def page(self, page: Index) -> list[GovernedLine]:
        places = [GovernedLine(line) for line in lines_of(page)]
        headings, done = scale_headings(page), 0
        starts = [heading.start for heading in headings]
        guessed = [heading.start for heading in headings if heading.guessed]
        spelled = _SPELLS_SCALE.search(page.folded) is not None
        self.turned, beside = len(self.gap), False
        for number, place in enumerate(places):
            if self._only_looks_like_years(place.line):
                place.line = place.line._replace(kind="row")
            elif place.line.kind == "row" and self._is_header(place.line, guessed):
                place.line = place.line._replace(kind="header")
            line = place.line
            if line.kind == "row":
                block = self._row(place)
                if not block.scales and (named := scale_in_name(line.label, whole=False)):
                    block.scales = (StatedScale(named.words, named.power),) * (named.power > 0)
                beside = True
                continue
            if line.kind == "blank" and not (self.gap and self.gap[-1].line.kind != "blank"):
                continue
            end = _clause_end(page.folded, line)
            own = headings[bisect_left(starts, max(done, line.start)) : bisect_left(starts, end)]
            if own and own[0].start < line.end and _heads_all(line, own):
                done, beside = end, True
                before = [above.line for above in places[max(0, number - 3) : number]]
                self._heading(page, line, before, scale_of(page, line.start, end, own))
                self._add_rivals(own)
            elif says("part", line.label) and letters_of(line) not in self.margins:
                self.standing, self.in_prose = None, ()
            elif line.kind == "prose" and self.stated and not (self.in_prose or self.standing):
                at = self.stated[-1][0]  # a title over prose, as well as over tables
                titled = len(self.gap) - at < 3 and self.gap[at].line.kind == "caption"
                self.in_prose = self.latest if titled else ()
            near = beside and (line.mark or line.kind == "header" or not (spelled or self.standing))
            place.loose = self.in_prose or (self.latest if near else ())
            self.gap.append(place)
            if self.standing and self.in_prose == (self.standing,):
                place.standing = True
                self._count_sums(self.standing, page.folded[line.start : line.end + 12])
        self._under_table()
        edges = [place.line for place in places if place.line.kind != "blank"]
        self.margins.update(letters_of(ln) for ln in edges[:3] + edges[-2:] if ln.kind != "row")
        return places

    def _count_sums(self, scale: StatedScale, words: str) -> None:
        self.standing_in += [scale] * all(s.power != scale.power for s in self.standing_in)
        self.sums += len(_SUM.findall(words))
        self.spelled += len(_SPELLS_SCALE.findall(words))

    def _only_looks_like_years(self, line: PageLine) -> bool:
        """Whether "Other 2010 2011" is a row of amounts, under a header that has other years."""
        words = {cell.words for cell in line.cells}
        if line.kind != "header" or not line.label or not all(map(str.isdigit, words)):
            return False
        block = self.last.block if self.last and self.turned is None else None
        above = [entry.line for entry in self.gap[-1:]] or (block.above if block else [])
        cells = " ".join(cell.words for each in above for cell in each.cells)
        years = set(re.findall(r"(?:19|20)\d\d", cells))
        return bool(years) and not years & words

    def _is_header(self, row: PageLine, guessed: list[int]) -> bool:
        """Whether its figures are periods beside a scale, or days under the names of months."""
        if any(row.start <= start < row.end for start in guessed):
            return True
        days = all(map(_LAST_DAY.fullmatch, [row.label or "31", *(c.words for c in row.cells)]))
        above = self.gap[-1].line if self.gap else row
        return days and above.kind == "header" and all(says("month", c.words) for c in above.cells)

    def _heading(
        self, page: Index, line: PageLine, before: list[PageLine], scale: StatedScale
    ) -> None:
        lead = [above.label for above in before if above.kind == "caption"]
        lead = [words for words in lead if not says("margin", words)]
        context = " ".join([*lead, line.label]) if line.kind != "header" else ""
        self.stated.append((len(self.gap), scale))
        if subject_of(line.label.partition("(")[0]) in ("shares", "count") and "(" in line.label:
            return
        self.latest, self.first = (scale,), self.first or [scale]
        introduces = says("introduction", line.label)
        one_table = any(says("title", words) for words in lead)
        sentence = line.kind == "prose" and all(above.kind != "row" for above in before)
        for_all = says("standing", context) or (sentence and says("throughout", context))
        if for_all and (not one_table or sentence or "notes to" in context) and not introduces:
            self.standing = scale
            self.in_prose = () if says("tabular", context) else (scale,)
        elif not self.standing:
            self.in_prose = ()

    def _add_rivals(self, headings: list[ScaleHeading]) -> None:
        """Keep both scales of "Millions of yen  Thousands of dollars", each for some columns."""
        at, main = self.stated[-1]
        for other in headings:
            if other.has_currency and other.power not in (main.power, main.shares):
                rival = main._replace(words=other.words, power=other.power)
                self.stated.append((at, rival))
                self.latest += (rival,)

    def _under_table(self) -> None:
        """Give a table the scale in a legend or a footnote under it."""
        block = self.last.block if self.last else None
        if not block or self.turned is not None:
            return
        for at, scale in self.stated[:3]:
            line = self.gap[at].line
            if at > 6:
                return
            legend = says("legend", line.label.removeprefix(line.mark).strip())
            if line.mark:
                block.footnotes[line.mark] = scale
            if block.sure and not block.general:
                if line.mark:  # it heads nothing that follows
                    self.stated = [entry for entry in self.stated if entry[0] != at]
                continue
            marked = line.mark and any(line.mark in above.label for above in block.above)
            block.sure = bool(marked or (legend and at < 3 and not line.label.endswith(":")))
            block.scales = (scale,) if block.sure else (*block.scales, scale)

    def _row(self, place: GovernedLine) -> Block:
        last, gap = self.last, self.gap
        if any(gap[at].line.mark for at, _ in self.stated):
            self.stated, stated = [s for s in self.stated if gap[s[0]].line.mark], self.stated
            self._under_table()
            self.stated = [entry for entry in stated if not gap[entry[0]].line.mark]
        lines = [entry.line for entry in gap]
        for at, scale in self.stated[-1:]:
            if scale not in self.latest:  # as in "Shares outstanding (in thousands):"
                place.own = scale._replace(shares=scale.power, sure=True)
                place.section = lines[at].label
                self.stated.pop()
        block = last.block if last else None
        if self.stated or not block or not self._break.continues(block, lines, place.line):
            block = self._block(lines)
        elif any(line.kind == "header" for line in lines):
            above = (block.above + lines)[-2 * _LONGEST_HEADER :]
            block = replace(block, above=above, rows=block.rows[:1])
            self.blocks.append(block)
        elif last and all(says("variant", c.label) and len(c.label) < 20 for c in self._captions()):
            place.section, place.first = place.section or last.section, last.first
            place.own = place.own or last.own
        captions = self._captions()
        if last and last.block is block and not captions and _is_sub_heading(last.line):
            place.section, place.first = last.line.label, None
        if captions and not place.first:
            place.section = place.section or " ".join(line.label for line in captions[-2:])[-300:]
        place.wrapped = " ".join(line.label for line in captions[-3:])[-400:]
        place.block, place.first = block, place.first or place.line
        for entry in gap[len(gap) - len(captions) :]:
            entry.block = block if block.rows or len(captions) < len(gap) else None
        block.rows.append(place.line)
        block.shapes |= shapes_of(place.line)
        self.last, self.gap, self.stated, self.turned = place, [], [], None
        return block

    def _captions(self) -> list[PageLine]:
        """The captions right over the next row, below any header or heading."""
        found: list[PageLine] = []
        floor = max(self.turned or 0, self.stated[-1][0] + 1 if self.stated else 0)
        for entry in reversed(self.gap[floor:]):
            if entry.line.kind in ("header", "prose"):
                break
            if entry.line.kind == "caption" and not self._break.is_margin(entry.line):
                found.append(entry.line)
        return found[::-1]

    def _block(self, lines: list[PageLine]) -> Block:
        """A new table, under a heading of its own or else under those said before."""
        prose = max((n for n, line in enumerate(lines) if line.kind == "prose"), default=0)
        block = Block(above=lines[prose:][-_LONGEST_HEADER:])
        standing = (self.standing,) if self.standing else ()
        at, scale = self.stated[-1] if self.stated else (-1, None)
        close = scale and len(lines) - at <= _LONGEST_HEADER
        if scale and close and sum(line.kind == "prose" for line in lines[at + 1 :]) == 0:
            # Of two headings together, one may be for shares alone, or for other columns.
            near = [other for n, other in self.stated if at - n < 3 and n >= prose] or [scale]
            shares = next((other.shares for other in near if other.shares is not None), None)
            near = [other for other in near if other.sure] or near
            if lines[at].label.partition(")")[2].count(" ") > 2 and not scale.of_money:
                near = [*standing, *near]  # among a header's words, it may be for one column
            clause = " ".join(other.clause for other in near)  # with each one's currency
            merged = {s.power: s._replace(shares=shares, clause=clause) for s in near}
            block.scales = tuple(merged.values())
            block.sure = len(block.scales) == 1
        else:
            block.scales = tuple({s.power: s for s in self.latest + standing}.values())
            if standing and not scale and prose:
                block.scales = standing
            block.sure = block.general = block.scales == standing != ()
        self.blocks.append(block)
        return block


def _is_sub_heading(row: PageLine) -> bool:
    """Whether a row is "Earnings per share", with no figure but the number of its note."""
    noted = len(row.cells) == 1 and re.fullmatch(r"\d\d?", row.cells[0].words)
    return bool(noted) and subject_of(row.label) == "per_share"


def _clause_end(folded: str, line: PageLine) -> int:
    """Where a heading's clause ends: with its line, or the next if it goes on there."""
    text, following = folded[line.start : line.end], folded[line.end + 1 : line.end + 200]
    goes_on = text.count("(") > text.count(")") or following.lstrip("( ").startswith("except ")
    return line.end + (1 + len(following.partition("\n")[0]) if goes_on else 0)


def _heads_all(line: PageLine, headings: list[ScaleHeading]) -> bool:
    """Whether a line's headings are for the table, and not each for its own column or row."""
    if any(heading.guessed for heading in headings):
        return True
    own = [(h, cell) for h in headings for cell in line.cells if cell.start <= h.start < cell.end]
    if len(own) < len(headings):
        return not (line.kind == "header" and is_stray(line) and not line.label.startswith("("))
    if len(line.cells) == 1 and (not line.label or own[0][1].words.startswith("(")):
        return True
    others = [cell.words for cell in line.cells if cell is not own[0][1]]
    if len(own) == 1 and any(subject_of(words) not in (None, "note", "ratio") for words in others):
        return False  # "(In thousands)" under "Shares", beside "per Share"
    named = any(
        len(re.sub(r"[^a-z]", "", cell.words)) > len(heading.words) + 2
        and "except " not in cell.words
        for heading, cell in own
        if not re.search(r"\d\d", cell.words.replace("000", ""))
    )
    return not named and len({heading.power for heading in headings}) == 1
