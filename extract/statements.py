"""A printed or exported bank statement: its entries, its balances, and the side of each figure."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from sourcemark.domain.documents import CELL
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Mention
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.vocabulary import lexicon, phrases
from sourcemark.extract.layout import REACH, Layout, Span
from sourcemark.extract.statement_headings import (
    LONGEST_HEADING,
    SIDES,
    by_heading,
    is_header,
    roles_of,
    with_line_above,
)
from sourcemark.extract.statement_signs import Signed, column_sides, orientation
from sourcemark.extract.summaries import foreign_amounts
from sourcemark.normalize.candidates import magnitudes

BALANCES = ("opening_balance", "closing_balance")
_BALANCE_WORDS = [f"{name}.{tier}" for name in BALANCES for tier in ("labels", "hints")]
_NO_SIDE = "nothing shows whether it was paid in or out"
_UNDER_TITLE = "it is under a title for what is not booked"
_UNDATED = "it has no date of its own"
_WORD = re.compile(r"[A-Za-z]{4}")
_CENTS = re.compile(r"[.,]\d\d\b")
_MARK = re.compile(r"\d(?: ?(?:[€£$]|EUR|GBP|USD|CHF))?\s*([A-Za-z]{1,7})\.?(?:\s[\t ]|\t|\s*$)")


class StatementFigure(NamedTuple):
    layout: Layout
    mention: Mention

    @property
    def place(self) -> tuple[int, int]:
        return self.layout.page.number, self.mention.start

    @property
    def written(self) -> Decimal:
        return next(iter(magnitudes(self.mention)), Decimal())


@dataclass(slots=True)
class Transaction:
    """One transaction. `cells` go by their headings, and may be on the lines above its amount."""

    amount: StatementFigure
    role: str  # of the amount's column
    balance: StatementFigure | None
    cells: dict[str, tuple[Layout, Span]]
    wrapped: set[str] = field(default_factory=set)  # the headings whose text has more lines
    typed: bool = False  # it has words in a column such as "Type", which may imply its side
    weakness: str | None = None  # why only a balance can show that it is a transaction

    @property
    def repays_card(self) -> bool:
        """`Payment - thank you`. An account's row that pays a card names that card first."""
        thanks, cells = lexicon("statement.repayments"), self.cells.values()
        return any(h.start == c.start for page, c in cells for h in thanks.find(page.text, *c))

    @property
    def implied(self) -> int:
        """The side that its words suggest, or 0."""
        sides = lexicon("statement.paid_in", "statement.paid_out")
        said = {h.meaning for page, c in self.cells.values() for h in sides.find(page.text, *c)}
        return self.repays_card or ("statement.paid_in" in said) - ("statement.paid_out" in said)


def is_signed(column: Field) -> bool:
    """Whether a field's labels name both sides of an account, so that it wants a signed amount."""
    keys = set(map(key_of, column.labels))
    return column.type == "money" and all(keys & phrases(f"headings.{side}") for side in SIDES)


def marked(layout: Layout, mention: Mention) -> int:
    """1 or -1 for a mark such as CR or DR after a figure, or 0."""
    end = min(layout.line_at(mention.start).end, mention.end + 24)
    digits = (at for at in range(mention.start, mention.end) if layout.text[at].isdigit())
    mark = _MARK.match(layout.text, max(digits, default=0), end)
    side = _side(mark[1]) if mark else 0
    # The next cell's "A" or "C" may be any code, so it takes no minus away.
    apart = mark and layout.is_sheet and CELL in layout.text[mark.start() : mark.start(1)]
    return 0 if apart and side > 0 > StatementFigure(layout, mention).written else side


def _side(words: str) -> int:
    key = {"-": "dr", "+": "cr"}.get(words) or key_of(words)
    return (key in phrases("statement.credit")) - (key in phrases("statement.debit"))


class BankStatement:
    """What a document's own pages hold under headings for a date and an amount."""

    def __init__(self, content: Content) -> None:
        self.layouts = {page.number: Layout(content, page) for page in content.pages}
        self.entries: list[Transaction] = []
        # Each with the name of the list that holds its words, and where they start.
        self.balances: list[tuple[str, int, StatementFigure]] = []
        self.sides: dict[tuple[int, int], int] = {}  # by the figure's place
        self.doubts = foreign_amounts(content)  # by the figure's place
        # A sheet's cells that should hold an amount and do not, by the entry that comes next.
        self.spoilt: dict[int, list[tuple[Layout, Span]]] = defaultdict(list)
        self.unheaded: list[tuple[Layout, int]] = []  # the lines before any header
        self.last_balance: StatementFigure | None = None
        self._header: tuple[Layout, dict[Span, str | None]] | None = None
        self._above: dict[str, tuple[Layout, Span]] = {}
        self._date: dict[str, tuple[Layout, Span]] = {}
        self._section, self._closed = 0, False
        self._sections: dict[tuple[int, int], int] = {}  # the sides that titles give
        self._skipping = self._aside = False  # in a table, or a part of one, that is not booked
        for layout in self.layouts.values() if content.summary is None else ():
            for row in range(layout.line_count):
                if 0 < len(layout.cells(row)) < REACH and not self._opens(layout, row):
                    self._take(layout, row)
        self._settle_sides()
        self._drop_subtotals()

    @cached_property
    def shows_debt(self) -> bool:
        """Whether it is a card's, on which charges and what is owed are written with no minus."""
        amounts = [entry.amount for entry in self.entries if entry.role == "amount"]
        return 2 * sum(one.written < 0 for one in amounts) <= len(amounts) > 0 and self._is_card

    @cached_property
    def _is_card(self) -> bool:
        repaid = (entry.repays_card and entry.amount.written for entry in self.entries)
        return self._head_says("statement.cards") or any(repaid)

    def _head_says(self, words: str) -> bool:
        layout, first = self.entries[0].amount
        return layout.says(0, layout.line_at(first.start).start, words)

    @property
    def adds_up(self) -> bool:
        """Whether its entries lead from the first balance that it states to another."""
        first, *rest = [self.signed(one) for _, _, one in self.balances] or [Decimal()]
        moved = sum(self.signed(entry.amount) for entry in self.entries)
        closing_first = bool(rest) and self.balances[0][0].startswith("closing")
        return (first - moved if closing_first else first + moved) in rest

    def _drop_subtotals(self) -> None:
        """Undated rows head sections with their sums, if the balances agree only without them."""
        entries = self.entries
        if self.balances and not self.spoilt and not self.adds_up:
            self.entries = [entry for entry in entries if entry.weakness != _UNDATED]
            if not (self.entries and self.adds_up):
                self.entries = entries

    def _opens(self, layout: Layout, row: int) -> bool:
        """Take the line for the table's header, if it is one."""
        if re.search(r"\d[.,]\d\d\b", layout.of(layout.line(row))):  # "Ref.10" is a heading
            return False
        roles = roles_of(layout, layout.cells(row))
        if not (is_header(roles) or self._header) and any(roles.values()):
            roles = with_line_above(layout, row, roles)
        if not is_header(roles):
            return False
        named = set(roles.values())
        # Some banks list "Deposits" and then "Withdrawals", each under a title and with no signs.
        above = (up for up in (row - 1, row - 2) if up >= 0 and layout.cells(up))
        title, sides = layout.line(next(above, row)), lexicon("headings.out", "headings.in")
        said = {hit.meaning for hit in sides.find(layout.text, *title)}
        titled = title.end - title.start < LONGEST_HEADING and "balance" not in named
        self._section = ("headings.in" in said) - ("headings.out" in said) if titled else 0
        self._skipping = layout.key(title) in phrases("statement.other_tables")
        self._aside = titled and layout.says(*title, "statement.unbooked")
        self._header, self._above, self._closed = (layout, roles), {}, False
        return True

    def _heed_title(self, layout: Layout, row: int) -> None:
        """Pending and booked rows may share a header, each under a title."""
        title, *others = layout.cells(row)
        if not others and title.end - title.start < LONGEST_HEADING:
            if layout.says(*title, "statement.unbooked"):
                self._aside = True
            elif layout.says(*title, "statement.booked"):
                self._skipping = self._aside = False

    def _take(self, layout: Layout, row: int) -> None:
        self._heed_title(layout, row)
        home, roles = self._header if self._header and not self._skipping else (layout, {})
        cells = by_heading(home, list(roles), layout, row) if roles else {}
        figures = {
            roles[heading]: one
            for heading, cell in reversed(cells.items())
            if roles[heading] not in (None, "date") and (one := figure_in(layout, cell))
        }
        if self._is_balance(layout, row, figures):
            return
        if not self._header:
            self.unheaded.append((layout, row))
        named = {home.of(heading): (layout, cell) for heading, cell in cells.items()}
        dates = {
            home.of(heading): (layout, cell)
            for heading, cell in cells.items()
            if roles[heading] == "date" and re.search(r"\d", layout.of(cell))
        }
        sided = [role for role in ("out", "in", "amount") if role in figures]
        role = next((each for each in sided if figures[each].written), sided[0] if sided else "")
        if not role:
            for heading, cell in cells.items() if dates and layout.is_sheet else ():
                stray = not roles[heading] and _is_sum(layout, cell)  # under an unknown heading
                if stray or (roles[heading] in ("out", "in", "amount") and layout.key(cell)):
                    self.spoilt[len(self.entries)].append((layout, cell))
                    break
            if dates or self._above:
                self._above = named if dates else named | self._above
            elif self.entries and _follows(self.entries[-1].amount, layout, row):
                self.entries[-1].wrapped |= named.keys()
            return
        amount, above, self._above = figures[role], {} if dates else self._above, {}
        both = all(side in figures and figures[side].written for side in SIDES)
        total = (both or not dates) and layout.says(*layout.line(row), "statement.totals")
        if total or not phrases("statement.no_entry").isdisjoint(map(layout.key, cells.values())):
            return
        others = [cell for heading, cell in cells.items() if roles[heading] in (None, "side")]
        weakness = _UNDER_TITLE if self._aside else _weakness(layout, amount, others)
        if not dates:
            priced = _CENTS.search(layout.text, amount.mention.start, amount.mention.end)
            if not priced or (self._closed and not above):
                return
            dated = (home.of(heading) for heading in roles if roles[heading] == "date")
            dates = {key: above[key] for key in dated if key in above}
        self._date = dates or self._date
        wrapped, balance = named.keys() & above.keys(), figures.get("balance")
        marks = [_side(layout.of(cell)) for key, cell in cells.items() if roles[key] == "side"]
        entry = Transaction(amount, role, balance, named | above | self._date, wrapped, bool(marks))
        entry.weakness = weakness if dates else _UNDATED
        self.entries.append(entry)
        if side := marked(*amount) or next(filter(None, marks), 0):
            self.sides[amount.place] = side
        elif self._section and role == "amount" and amount.written > 0:
            self._sections[amount.place] = self._section
        if both:
            self.entries.append(replace(entry, amount=figures["in"], role="in"))
            places = (figures[side].place for side in SIDES)
            self.doubts |= dict.fromkeys(places, "its row has both a debit and a credit")
        if entry.balance:
            self.doubts[entry.balance.place] = "it stands in the column of balances"

    def _is_balance(
        self, layout: Layout, row: int, figures: dict[str | None, StatementFigure]
    ) -> bool:
        """Note the balances that the line states, if it has any."""
        line = layout.line(row)
        hits = list(lexicon(*_BALANCE_WORDS, "statement.balances").find(layout.text, *line))
        # "Card payment, new balance due" is an entry, since the words do not open their cell.
        hits = [
            h for h in hits if not _WORD.search(layout.text, layout.cell(h.start).start, h.start)
        ]
        if figures.keys() - {"balance"}:  # nor is "New Balance Store" a balance
            hits = [h for h in hits if h.meaning.endswith("hints") or not _goes_on(layout, h.end)]
        for hit, end in zip(hits, [*(hit.start for hit in hits[1:]), line.end], strict=False):
            stated = [
                StatementFigure(layout, one)
                for one in layout.mentions(hit.end, end)
                if one.kind != "date" and _CENTS.search(layout.text, one.start, one.end)
            ]
            if one := figures.get("balance") or next(iter(stated), None):
                self.balances.append((hit.meaning, min(hit.start, one.mention.start), one))
                self._closed |= hit.meaning == "closing_balance.labels"
                overdrawn = layout.says(hit.start, end, "statement.overdrawn")
                if overdrawn or one == figures.get("out"):
                    self.sides[one.place] = -1
        return bool(hits)

    def _settle_sides(self) -> None:
        """Give a side to the amounts that have no mark of their own."""
        signless = all(entry.amount.written >= 0 for entry in self.entries)
        # One title over signed rows is a name, such as "Credit Union". A card's "Payments" come in.
        if self._sections and (signless or len({*self._sections.values()}) > 1):
            self.sides |= {} if self._is_card else self._sections
        marks = {self.sides.get(entry.amount.place) for entry in self.entries}
        unmarked = [entry for entry in self.entries if entry.amount.place not in self.sides]
        unsigned = all(entry.amount.written >= 0 for entry in unmarked)
        lone = [entry for entry in self.entries if entry.role == "amount"]
        # A mark beside a figure is its sign. One in a column of its own may agree with it or not.
        typed = {e.amount.place: self.sides.get(e.amount.place) for e in lone if e.typed}
        bare = [e for e in lone if e.typed or e.amount.place not in self.sides]
        rows = [Signed(e.amount.written, typed.get(e.amount.place) or e.implied) for e in bare]
        unknown = set()
        for entry in (each for each in unmarked if each.role == "amount"):
            if signless and (entry.typed or marks >= {1, -1}):
                unknown.add(entry.amount.place)  # a "Fee" among "Deposit" and "Withdrawal"
            elif unsigned and marks - {None} == {1} and (signless or not entry.typed):
                self.sides[entry.amount.place] = -1  # only the credits are marked
        for role, side in SIDES.items():
            self._settle_column([e.amount for e in lone if typed.get(e.amount.place) == side], side)
            self._settle_column([each.amount for each in unmarked if each.role == role], side)
        minus = any(row.written < 0 for row in rows)
        if minus and orientation(rows, card=self._is_card, account=False) < 0:
            self._turn(lone)
        settled = set(self.sides)
        self._follow_balance(unsigned and marks == {None}, unknown)
        self.doubts |= dict.fromkeys(unknown - self.sides.keys(), _NO_SIDE)
        if bare and not minus:  # the running balance or the marks have given the signs
            rows = [Signed(self.signed(entry.amount), entry.implied) for entry in lone]
        if bare and not self._is_oriented(lone, rows):
            self.doubts |= dict.fromkeys({entry.amount.place for entry in lone} - settled, _NO_SIDE)

    def _settle_column(self, amounts: list[StatementFigure], side: int) -> None:
        written = [one.written for one in amounts]
        card = min(written, default=0) < 0 < side and self._is_card
        for one, own in zip(amounts, column_sides(written, side, card=card), strict=True):
            if not own and one.written:
                self.doubts[one.place] = "its sign may or may not make it a reversal"
            if side < 0 or one.written < 0:
                self.sides[one.place] = own or side

    def _turn(self, lone: list[Transaction]) -> None:
        """Give a card's charges and debts the minus that they have for its holder."""
        figures = [one for entry in lone for one in (entry.amount, entry.balance) if one]
        for one in (*figures, *(stated for _, _, stated in self.balances)):
            self.sides.setdefault(one.place, marked(*one) or (-1 if one.written > 0 else 1))

    def _is_oriented(self, lone: list[Transaction], rows: list[Signed]) -> bool:
        """Plain figures may be a card's charges, unless something shows that they were paid in."""
        amounts = [entry.amount for entry in lone]
        paid_out = any(self.signed(one) < 0 for one in amounts)
        named = self._head_says("statement.accounts") and (paid_out or self.adds_up)
        account = named or bool(self.last_balance)
        oriented = orientation(rows, card=self._is_card, account=account) > 0
        for one in amounts if oriented and self._is_card else ():
            self.sides.setdefault(one.place, -1 if one.written < 0 else 1)
        return oriented

    def _follow_balance(self, unsigned: bool, unknown: set[tuple[int, int]]) -> None:
        """Hold each amount against the running balance, whether the newest is first or last."""
        order = max(self.entries, self.entries[::-1], key=self._steps_that_fit)
        if not self._steps_that_fit(order) and len(order) > 1:
            return
        opening = (one for words, _, one in self.balances if not words.startswith("closing"))
        before = next(opening, None) if order is self.entries else None
        balance, fell = before and self.signed(before), False
        unsettled = []
        for entry in order:
            place, now = entry.amount.place, entry.balance and self.signed(entry.balance)
            step = None if now is None or balance is None else now - balance
            if place in unknown or (unsigned and entry.role == "amount"):
                if step is not None and abs(step) == entry.amount.written:
                    self.sides[place], fell = (-1 if step < 0 else 1), fell or step < 0
                else:
                    unsettled.append(place)
            elif step is not None and step != self.signed(entry.amount):
                why = "the running balance does not follow, so a row may be missing"
                self.doubts.setdefault(place, why)
            carried = None if balance is None else balance + self.signed(entry.amount)
            balance = carried if now is None else now
        if fell:
            self.doubts |= dict.fromkeys(unsettled, _NO_SIDE)
        self.last_balance = order[-1].balance if order else None

    def _steps_that_fit(self, entries: list[Transaction]) -> int:
        return sum(
            abs(self.signed(b.balance) - self.signed(a.balance)) == abs(b.amount.written)
            for a, b in pairwise(entries)
            if a.balance and b.balance
        )

    def signed(self, one: StatementFigure) -> Decimal:
        side = self.sides.get(one.place) or marked(*one)
        return side * abs(one.written) if side else one.written


def statement_of(content: Content) -> BankStatement:
    """The engine and the proof share one, which lasts as long as the content."""
    return content.derived(BankStatement)


def _weakness(layout: Layout, amount: StatementFigure, others: list[Span]) -> str | None:
    """What a row's cells under unknown headings hold against its amount."""
    for cell in others:
        rival = _CENTS.search(layout.text, *cell) and figure_in(layout, cell)
        if rival and abs(rival.written) not in (0, abs(amount.written)):
            return "its row has another amount"
        hits = lexicon("headings.balance", "statement.no_entry").find(layout.text, *cell)
        edged = any(hit.start == cell.start or hit.end == cell.end for hit in hits)
        total = layout.key(cell) in phrases("statement.totals")
        if edged or total or layout.says(*cell, "statement.unbooked", "statement.no_movement"):
            return "its words speak of a balance, a total or what is not booked"
    return None


def _goes_on(layout: Layout, at: int) -> bool:
    """Whether the cell has more words between here and its next date or figure."""
    end = layout.cell(at - 1).end
    end = next((one.start for one in layout.mentions(at, end)), end)
    return bool(_WORD.search(layout.text, at, end))


def _follows(amount: StatementFigure, layout: Layout, row: int) -> bool:
    return amount.layout is layout and layout.row(amount.mention.start) == row - 1


def _is_sum(layout: Layout, cell: Span) -> bool:
    one = _CENTS.search(layout.text, *cell) and figure_in(layout, cell)
    return bool(one and one.written)


def figure_in(layout: Layout, cell: Span) -> StatementFigure | None:
    """The one amount that fills a cell, but for its currency and its side."""
    mentions = layout.mentions(*cell)
    if len(mentions) != 1 or mentions[0].kind == "date":
        return None
    rest = layout.text[cell.start : mentions[0].start] + layout.text[mentions[0].end : cell.end]
    return None if _WORD.search(rest) and not _side(rest) else StatementFigure(layout, mentions[0])


@lru_cache(maxsize=512)
def is_balance(field: Field) -> bool:
    return concept_of(field, column=False).name in BALANCES
