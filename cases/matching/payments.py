"""The payments in a case's bank statements, each once, and the invoices that each is for."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from sourcemark.cases.matching.duplicates import Copies
from sourcemark.cases.matching.references import DocumentNumber, reference, references_in
from sourcemark.domain.cases import CaseFinding, by_row
from sourcemark.domain.values import Date, Money, canonical, display
from sourcemark.normalize import names

_LONGEST_NAME = 8  # in words
# A bank cuts a payee's name short, though to no fewer letters than this.
SHORTEST_CUT = 10
_MOST_ALIKE = 20


@dataclass(eq=False)
class Payment:
    amount: Decimal  # negative for a refund
    currency: str | None
    day: str
    words: str  # the payee and the reference
    findings: list[CaseFinding]
    account: str  # the last figures of the one that it left, if its statement says
    doubt: str | None = None

    def may_repeat(self, other: "Payment") -> bool:
        """Whether it may be the same transaction, as another statement words it."""
        apart = self.findings[0].document is not other.findings[0].document
        alike = self.day and (self.day, self.amount) == (other.day, other.amount)
        return bool(apart and alike) and _may_be_one(self.account, other.account)

    def __str__(self) -> str:
        what = "payment" if self.amount > 0 else "receipt"
        when = f" on {self.day}" if self.day else ""
        return f"the {what} of {display(Money(abs(self.amount), self.currency))}{when}"


@dataclass(eq=False)
class Bill:
    """An invoice or a credit note, with what was set against it."""

    copies: Copies
    supplier: str
    total: Money | None
    paid: list[tuple[Payment, Decimal]] = field(default_factory=list)
    twice: list[tuple[Payment, Decimal]] = field(default_factory=list)
    credits: list["Bill"] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    @property
    def amount(self) -> Decimal:
        return self.total.amount if self.total else Decimal(0)

    @property
    def due(self) -> Decimal:
        credited = sum(each.amount for each in self.credits)
        return self.amount + credited - sum(part for _, part in self.paid)

    def pay(self, payment: Payment, amount: Decimal) -> None:
        if any(payment.may_repeat(earlier) for earlier, _ in self.paid[-_MOST_ALIKE:]):
            self.doubts.append(f"{payment} is in two statements in other words, and counts once")
            return
        again = amount > self.due and any(part == amount for _, part in self.paid)
        if amount < 0 and self.twice and self.twice[-1][1] == -amount:  # it was given back
            self.twice.pop()
        elif amount:
            settled = amount > 0 and self.paid and self.due <= 0
            (self.twice if again or settled else self.paid).append((payment, amount))
        self.doubts += filter(None, [payment.doubt])


class NumberIndex:
    """Documents by their numbers, however those are spelled."""

    def __init__(self, numbered: Iterable[tuple[str, Bill]]) -> None:
        self._by_key = defaultdict[Hashable, list[tuple[DocumentNumber, Bill]]](list)
        for number, bill in numbered:
            for key in reference(number).keys if number else ():
                for supplier in (bill.supplier, None):
                    self._by_key[supplier, key].append((reference(number), bill))

    def find(self, numbers: Iterable[DocumentNumber], supplier: str | None) -> list[Bill]:
        """That supplier's, or anyone's if None."""
        found = (
            bill
            for number in numbers
            for key in number.keys
            for own, bill in self._by_key.get((supplier, key), [])[:_MOST_ALIKE]
            if own.same(number)
        )
        return sorted(set(found), key=lambda bill: bill.copies.first.document_id)


def payments_in(statements: Iterable[Copies], doubts: list[str]) -> list[Payment]:
    """In the order of their days. Statements that overlap give a transaction once."""
    found, seen = [], defaultdict[Hashable, Counter[str]](Counter)  # how often, by account
    for statement in statements:
        rows = by_row(statement.about("transactions"))
        own, path = Counter[Hashable](), statement.first.path
        closing = statement.finding("closing_balance")
        if closing and closing.current.confidence == "to_verify":
            unsure = f"the closing balance of {path} is still to verify"
            doubts.append(f"{unsure}, so rows may be missing")
        account = reference(statement.text("account")).look[-8:]
        amounts = [row["amount"].current.value for row in rows.values() if "amount" in row]
        signed = any(isinstance(each, Money) and each.amount < 0 for each in amounts)
        for number, row in rows.items():
            said = {n: canonical(f.current.value) for n, f in row.items() if f.current.value}
            cell = row["amount"].current if "amount" in row else None
            if not (cell and isinstance(money := cell.value, Money)):
                which = f"row {number}" if number else "the rows"
                doubts.append(f"{which} of {path} gave no amount")
                continue
            words = " ".join(said.get(name, "") for name in ("party", "reference")).strip()
            amount, day = -money.amount if signed else money.amount, said.get("date", "")
            payment = Payment(amount, money.currency, day, words, [*row.values()], account)
            if cell.confidence == "to_verify" or not signed:
                why = "is still to verify" if signed else "may be money paid in"
                payment.doubt = f"{payment} {why}"
            written = row["date"].current.readings if "date" in row else path
            own[key := (written or path, amount, "".join(names.words(words)))] += 1
            if all(own[key] > n for other, n in seen[key].items() if _may_be_one(account, other)):
                found.append(payment)
        for known, times in own.items():
            seen[known][account] = max(seen[known][account], times)
    return sorted(found, key=lambda each: each.day)


def _may_be_one(account: str, other: str) -> bool:
    return account.endswith(other) or other.endswith(account)


def _payee(words: str, suppliers: dict[str, set[str]]) -> str | None:
    """The one supplier whose name is the longest that these words hold."""
    parts = names.words(words.replace("/", " ").replace("*", " "))
    runs = (
        "".join(parts[at : at + n]) for at in range(len(parts)) for n in range(1, _LONGEST_NAME)
    )
    named = suppliers.get(max(filter(suppliers.__contains__, runs), key=len, default=""), set())
    return next(iter(named)) if len(named) == 1 else None


def allocate(
    payments: Sequence[Payment], invoices: Sequence[Bill], suppliers: dict[str, set[str]]
) -> Iterator[tuple[str, Payment]]:
    """Set each payment against its invoices. Gives those of a supplier that fit no invoice."""
    index = NumberIndex((each.copies.text("number"), each) for each in invoices)
    shapes = {(e.supplier, _shape(reference(e.copies.text("number")))) for e in invoices}
    by_amount = defaultdict[tuple[str | None, Decimal], list[Bill]](list)
    for each in reversed(invoices):
        for amount in {each.amount, each.due}:
            by_amount[each.supplier, amount].append(each)
    unnumbered, strays = [], dict[Decimal, Payment]()
    for payment in payments:
        supplier, numbers = _payee(payment.words, suppliers), [*references_in(payment.words)]
        # A bare figure, such as a day or a till's number, is an invoice's only if it is long.
        numbers = [each for each in numbers if each.series or len(each.figures) > 2]
        bills = [e for e in index.find(numbers, supplier) if _in_currency(payment, e)]
        if bills and (supplier or _fits(payment, bills)):
            left = payment.amount
            for bill in bills[:-1]:
                most = bill.due if bill.due > 0 else sum(p for _, p in bill.paid) or bill.amount
                part = min(left, most)
                bill.pay(payment, part)
                left -= part
            bills[-1].pay(payment, left)
        elif supplier and not any((supplier, _shape(each)) in shapes for each in numbers):
            unnumbered.append((supplier, payment))
        elif supplier:
            yield supplier, payment
        elif payment.amount > 0:
            for bill in bills:
                bill.doubts.append(f"{payment} gives its number, but not its supplier or amount")
            strays[payment.amount] = payment
    for supplier, payment in unnumbered:
        alike = by_amount[supplier, payment.amount]
        while alike and alike[-1].due <= 0:
            alike.pop()
        if alike and _in_currency(payment, alike[-1]) and _is_after(payment, alike[-1]):
            payment.doubt = f"{payment} gives no invoice's number, and was matched by its amount"
            alike[-1].pay(payment, payment.amount)
        else:
            yield supplier, payment
    for bill in invoices:
        _prepay(bill)
        stray = strays.get(bill.due)
        if stray and _in_currency(stray, bill) and _is_after(stray, bill):
            bill.doubts.append(f"{stray} names no supplier, but is what is due on an invoice")


def _fits(payment: Payment, bills: list[Bill]) -> bool:
    """Whether they are one supplier's, and it is their sum, what is due, or an earlier payment."""
    earlier = (part for bill in bills for _, part in bill.paid)
    sums = sum(each.amount for each in bills), sum(each.due for each in bills), *earlier
    return len({each.supplier for each in bills}) == 1 and abs(payment.amount) in sums


def _prepay(bill: Bill) -> None:
    """Count what the invoice says was already paid, unless a bank statement has shown it."""
    said = bill.copies.finding("amount_paid")
    if not (said and isinstance(money := said.current.value, Money) and money.amount):
        return
    amount, banked = abs(money.amount), [part for _, part in bill.paid]
    if bill.due > 0 and amount not in (*banked, sum(banked)):
        payment = Payment(amount, money.currency, "", "", [said], "")
        # A deposit may be one that is asked for, so the invoice must also state what is left.
        text = " ".join(page.text for page in said.document.pages())
        left = re.sub(r"\D", r"[., ']?", f"{bill.amount - amount:,.2f}".removesuffix(".00"))
        stated = amount == bill.amount or re.search(rf"(?<![\d.,]){left}(?!\d)", text)
        if stated and amount <= bill.due and said.current.confidence == "established":
            bill.paid.append((payment, amount))
        else:
            bill.doubts.append(f"{said.document.path} may say that {payment} was made")


def _shape(number: DocumentNumber) -> str:
    return number.series + re.sub(r"\d", "9", number.figures)


def _in_currency(payment: Payment, bill: Bill) -> bool:
    return len({payment.currency, bill.total and bill.total.currency} - {None}) < 2


def _is_after(payment: Payment, bill: Bill) -> bool:
    issued = bill.copies.value("date")
    return not (isinstance(issued, Date) and payment.day) or issued.iso <= payment.day
