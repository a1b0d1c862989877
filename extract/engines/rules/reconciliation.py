"""Which rows of a bank statement its balances vouch for, and why the others are in doubt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from statistics import mode

from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import phrases, says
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
    first: list[Transaction] | None = None  # no balance need come before an export's first rows
    run, moved, last = [], Decimal(), None
    for line in lines:
        if isinstance(line, Transaction):
            run.append(line)
            moved += statement.signed(line.amount)
        if balance := line.balance if isinstance(line, Transaction) else line:
            now = statement.signed(balance)
            if now - moved == last or now - moved in known:
                confirmed.update(entry.amount.place for entry in run)
            if first is None and run:
                first = run if isinstance(line, Transaction) else []
            run, moved, last = [], Decimal(), now
    return confirmed and confirmed.union(e.amount.place for e in first or () if _may_open(e))


def _may_open(entry: Transaction) -> bool:
    """Whether a first row needs no balance before it. One that equals its own may be just that."""
    restates = entry.balance and entry.balance.written == entry.amount.written
    return entry.typed or not restates


def _without_balances(statement: BankStatement, known: set[Decimal]) -> dict[FigurePlace, str]:
    """With nothing to add up to, a row must look like the others, and like no sum of them."""
    entries = statement.entries
    doubts = {
        entry.amount.place: f"{entry.weakness}, and no balance confirms it"
        for entry in entries
        if entry.weakness
    }
    doubts |= _unbooked(entries)
    amounts = [statement.signed(entry.amount) for entry in entries]
    for index in _sums(amounts, known):
        doubts[entries[index].amount.place] = "it is the sum of the rows above it"
    # A total may come first. Or the ends are balances, which may stand in either column.
    first, *between, last = amounts if len(amounts) > 2 else (Decimal(), Decimal())
    moved = sum(between)
    if first and first == moved + last:
        doubts[entries[0].amount.place] = "it is the sum of the rows below it"
    elif moved and not known and abs(last) in (abs(first + moved), abs(first - moved)):
        ends = entries[0], entries[-1]
        for entry in () if any(each.implied for each in ends) else ends:  # a salary is no balance
            doubts.setdefault(entry.amount.place, "the first and last rows may be balances")
    return doubts


def _sums(amounts: list[Decimal], known: set[Decimal]) -> Iterator[int]:
    """The rows that add up those above them: all or one side's, from the top or the last sum."""
    sums: dict[tuple[bool, bool | None], list[Decimal]] = defaultdict(list)  # each a running one
    for index, amount in enumerate(amounts):
        keys = [(recent, side) for recent in (False, True) for side in (None, amount < 0)]
        totals = [sums[key][-1] for key in keys if len(sums[key]) > 1]
        if amount and totals and (amount in totals or amount - totals[0] in known):
            yield index
            for side in (None, True, False):
                sums[True, side].clear()
        else:
            for key in keys:
                sums[key].append(amount + sum(sums[key][-1:]))


def _unbooked(entries: list[Transaction]) -> dict[FigurePlace, str]:
    """The rows that a column sets apart. Banks have more words for these than for booked ones."""
    doubts: dict[FigurePlace, str] = {}
    booked = phrases("statement.booked")
    for heading in dict.fromkeys(key for entry in entries for key in entry.cells):
        cells = {entry.amount.place: entry.cells.get(heading) for entry in entries}
        words = {place: cell[0].key(cell[1]) if cell else "" for place, cell in cells.items()}
        counts = Counter(words.values())
        if key_of(heading) in phrases("headings.booked_on"):
            odd = {word for word in counts if not any(map(str.isdigit, word))}
            why = "it has no day of booking"
        elif says(heading, "headings.failure"):
            odd, why = counts.keys() - {""}, "it has a reason for being refused"
        elif key_of(heading) in phrases("headings.status"):
            usual = counts.keys() & (booked | phrases("words.yes")) or {mode(words.values())}
            odd, why = counts.keys() - usual, "its status is not that of a booked row"
        elif 3 * sum(counts[word] for word in counts.keys() & booked) >= len(entries):
            odd, why = counts.keys() - booked, "its status is not that of a booked row"
        else:
            continue
        doubts |= {place: why for place, word in words.items() if word in odd}
    return doubts
