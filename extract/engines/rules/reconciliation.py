"""Which rows of a bank statement its balances vouch for, and why the others are in doubt."""

from collections.abc import Iterable
from decimal import Decimal
from statistics import mode

from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.statements import BankStatement, StatementFigure, Transaction

FigurePlace = tuple[int, int]


def unsupported(statement: BankStatement) -> dict[FigurePlace, str]:
    """A reason for each amount that may be no transaction, by its place."""
    if statement.adds_up:
        return {}
    stated = [one for _, _, one in statement.balances]
    lines: list[Transaction | StatementFigure] = [*statement.entries, *stated]
    lines.sort(key=lambda one: (one.amount if isinstance(one, Transaction) else one).place)
    known = set(map(statement.signed, stated))
    running = sum(bool(entry.balance) for entry in statement.entries)
    if running < 2 and len(stated) < 2:
        return _without_balances(statement, known)
    # Only running balances can show that the newest is first: else every sign may be wrong.
    orders = (lines, lines[::-1]) if running else (lines,)
    confirmed = max((_confirmed(statement, order, known) for order in orders), key=len)
    places = {entry.amount.place for entry in statement.entries}
    return dict.fromkeys(places - confirmed, "the statement's balances do not account for it")


def _confirmed(
    statement: BankStatement, lines: Iterable[Transaction | StatementFigure], known: set[Decimal]
) -> set[FigurePlace]:
    """The amounts that lead from one balance to the next, in this order."""
    confirmed: set[FigurePlace] = set()
    first: list[FigurePlace] | None = None  # no balance need come before an export's first rows
    run, moved, last = [], Decimal(), None
    for line in lines:
        if isinstance(line, Transaction):
            run.append(line.amount.place)
            moved += statement.signed(line.amount)
        if balance := line.balance if isinstance(line, Transaction) else line:
            now = statement.signed(balance)
            if now - moved == last or now - moved in known:
                confirmed.update(run)
            if first is None and run:
                first = run if isinstance(line, Transaction) else []
            run, moved, last = [], Decimal(), now
    return confirmed and confirmed.union(first or ())


def _without_balances(statement: BankStatement, known: set[Decimal]) -> dict[FigurePlace, str]:
    """With nothing to add up to, a row needs its own date, and an amount that has no rival."""
    doubts = dict.fromkeys(_of_odd_status(statement), "its status is not that of most rows")
    moved: dict[bool, list[Decimal]] = {True: [], False: []}  # running sums, paid out and paid in
    for entry in statement.entries:
        amount = statement.signed(entry.amount)
        side = moved[amount < 0]
        net = sum(each[-1] for each in moved.values() if each)
        several = sum(map(len, moved.values())) > 1
        sums_all = several and (amount == net or amount - net in known)
        if amount and (sums_all or (len(side) > 1 and amount == side[-1])):
            doubts[entry.amount.place] = "it is the sum of the rows above it"
        elif entry.weakness:
            doubts[entry.amount.place] = f"{entry.weakness}, and no balance confirms it"
        side.append(amount + sum(side[-1:]))
    return doubts


def _of_odd_status(statement: BankStatement) -> list[FigurePlace]:
    """Banks have many words for what is not yet booked, but most rows are booked."""
    statuses = {
        entry.amount.place: layout.key(cell)
        for entry in statement.entries
        for heading, (layout, cell) in entry.cells.items()
        if key_of(heading) in phrases("headings.status")
    }
    usual = mode(statuses.values()) if statuses else None
    return [place for place, status in statuses.items() if status != usual]
