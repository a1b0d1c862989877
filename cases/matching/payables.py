"""For each supplier and currency: what is owed, what was paid twice, and what has no order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from sourcemark.cases.matching import duplicates, payments
from sourcemark.cases.matching.duplicates import Copies
from sourcemark.cases.matching.payments import Bill, NumberIndex, Payment
from sourcemark.cases.matching.references import DocumentNumber, reference, references_in
from sourcemark.domain.cases import CaseFinding, unsorted
from sourcemark.domain.payables import AccountDocument, BankPayment, SupplierAccount
from sourcemark.domain.spec import KIND, OTHER, Spec
from sourcemark.domain.values import Money, display
from sourcemark.normalize import names

_BILLS = ("invoice", "credit_note")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)|[£€$] ?\d")


def applies(spec: Spec) -> bool:
    kinds = {kind.name for kind in spec.kinds}
    others = kinds & {"credit_note", "purchase_order", "bank_statement"}
    parts = duplicates.compared(spec, "invoice") if "invoice" in kinds else {}
    return bool(others) and {"seller", "total"} <= parts.keys()


class _Suppliers:
    """Names that agree are one supplier's. Near matches stay apart, and are said to be near."""

    def __init__(self, stated: Iterable[str]) -> None:
        self.payees = defaultdict[str, set[str]](set)
        self.doubts = defaultdict[str, list[str]](list)
        self._keys: dict[str, str] = {}
        alike: dict[str, str] = {}
        for name in dict.fromkeys(sorted(stated, key=lambda name: -len(names.spellings(name)))):
            spelled = names.spellings(name)
            key = next((self._keys[each] for each in spelled if each in self._keys), name)
            self._keys |= dict.fromkeys(spelled, key)
            base, form = names.name_of(name)
            for each in spelled:
                bare = each.removesuffix(form)
                for cut in (
                    each,
                    bare,
                    *(bare[:n] for n in range(payments.SHORTEST_CUT, len(bare))),
                ):
                    self.payees[cut].add(key)
            # Names that are a letter apart are the same once each has lost at most one.
            shorter = (base[:at] + base[at + 1 :] for at in range(min(len(base), 80) + 1))
            for other in {alike.setdefault(each, key) for each in (base, *shorter)} - {key}:
                if key == name and (how := names.nearly(name, other)):
                    apart = f"is a near match, and is kept apart: {how}"
                    self.doubts[key].append(f'"{other}" {apart}')
                    self.doubts[other].append(f'"{name}" {apart}')

    def of(self, copies: Copies) -> str:
        return self._keys.get(names.name_of(copies.text("seller")).key, "")


def of_case(distinct: Sequence[Copies]) -> list[SupplierAccount]:
    billed = (each for each in distinct if each.first.kind in _BILLS)
    suppliers = _Suppliers(filter(None, (each.text("seller") for each in billed)))
    kinds = defaultdict[str, list[Bill]](list)
    for each in sorted(
        distinct, key=lambda each: display(each.value("issue_date") or each.value("date"))
    ):
        total = each.value("total")
        own = Bill(each, suppliers.of(each), total if isinstance(total, Money) else None)
        kinds[each.first.kind] += [own] * (not each.repeats)
    invoices, doubts = kinds["invoice"], unsorted([each.first for each in distinct])
    doubts += (
        f"{each.copies.first.path} has amounts and is of no known kind, so is not counted"
        for each in kinds[OTHER]
        if not any(kind.current.citation or kind.decision for kind in each.copies.about(KIND))
        and any(_AMOUNT.search(page.text) for page in each.copies.first.pages())
    )
    by_number = NumberIndex((each.copies.text("number"), each) for each in invoices)
    for credit in kinds["credit_note"]:
        cited = by_number.find(_mentioned(credit), credit.supplier)
        if len(cited) == 1 and _currency(cited[0]) == _currency(credit):
            cited[0].credits.append(credit)
    banked = payments.payments_in((each.copies for each in kinds["bank_statement"]), doubts)
    loose = defaultdict[str, list[Payment]](list)
    for supplier, payment in payments.allocate(banked, invoices, suppliers.payees):
        loose[supplier].append(payment)
    accounts = defaultdict[str, dict[str, list[Bill]]](dict)
    for bill in (*invoices, *kinds["credit_note"]):
        accounts[bill.supplier].setdefault(_currency(bill), []).append(bill)
    for name, rows in accounts.items():
        # What names no currency, or has no total, bears on the supplier's other figures.
        for bill in rows.get("", []) if len(rows) > 1 else ():
            suppliers.doubts[name].append(f"{bill.copies.first.path} gave no currency")
        if "" in rows and len(rows) == 2:
            rows[max(rows)] += rows.pop("")
    orders, stated = _Orders(kinds), {each.supplier: each.copies for each in kinds["statement"]}
    return [
        _account(own, orders, loose[name], stated.get(name), doubts + suppliers.doubts[name])
        for name, rows in sorted(accounts.items())
        for _, own in sorted(rows.items())
    ]


def _currency(bill: Bill) -> str:
    return (bill.total and bill.total.currency) or ""


def _mentioned(bill: Bill) -> list[DocumentNumber]:
    """The numbers on a document's first pages, but for bare figures, which may be anything."""
    text = "\n".join(page.text for page in bill.copies.first.pages()[:2])
    return [each for each in references_in(text) if each.series or len(each.figures) > 4]


class _Orders:
    """Finds an invoice's order and deliveries: its supplier's, or else ones that name no other."""

    def __init__(self, kinds: dict[str, list[Bill]]) -> None:
        orders, notes = kinds["purchase_order"], kinds["delivery_note"]
        self._orders = NumberIndex((each.copies.text("order_number"), each) for each in orders)
        self._notes = NumberIndex(
            (each.copies.text(name), each) for each in notes for name in ("order_number", "number")
        )
        self.unnumbered = [each for each in orders if not each.copies.text("order_number")]

    def of(self, bill: Bill) -> tuple[list[Bill], list[Bill]]:
        stated = bill.copies.text("order_number")
        numbers = [reference(stated)] if stated else _mentioned(bill)
        orders, notes = (
            index.find(numbers, bill.supplier)
            or [each for each in index.find(numbers, "") if _may_be_with(each, bill.supplier)]
            for index in (self._orders, self._notes)
        )
        return orders, notes


def _may_be_with(paper: Bill, supplier: str) -> bool:
    """An order's letterhead is the buyer's, so only a supplier that it labels can rule one out."""
    named = paper.copies.finding("seller")
    if not (supplier and named and named.current.confidence == "established"):
        return True
    return not set(names.words(supplier)).isdisjoint(names.words(display(named.current.value))[:1])


def _account(
    bills: list[Bill],
    orders: _Orders,
    loose: list[Payment],
    statement: Copies | None,
    doubts: list[str],
) -> SupplierAccount:
    currency = _currency(bills[0]) or None
    invoices = [each for each in bills if each.copies.first.kind == "invoice"]
    listed = [_document(each, orders) for each in bills]
    paid = _sum(part for each in bills for _, part in each.paid)
    doubts += (doubt for each in listed for doubt in each.doubts)
    doubts += (
        f"{each} names this supplier and fits no invoice, so is not counted" for each in loose
    )
    unordered = [each for each, own in zip(bills, listed, strict=True) if own.no_order]
    for each in orders.unnumbered[:1] if unordered else ():
        doubts.append(f"{each.copies.first.path} gave no number, so may be an invoice's order")
    figures = {
        "invoiced": _sum(each.amount for each in invoices),
        "credited": _sum(e.amount for e in bills if e.copies.first.kind != "invoice"),
        "paid": paid,
        "owed": _sum(each.amount for each in bills) - paid,
        "paid_twice": _sum(part for each in bills for _, part in each.twice),
        "no_order": _sum(each.amount for each in unordered),
    }
    balance = statement.finding("balance") if statement else None
    return SupplierAccount(
        supplier=bills[0].supplier or None,
        currency=currency,
        **{name: Money(amount, currency) for name, amount in figures.items()},
        settled=not doubts,
        doubts=[*dict.fromkeys(doubts)],
        statement=_cited(balance),
        documents=listed,
        unmatched_payments=[_payment(each, each.amount) for each in loose],
    )


def _sum(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, Decimal("0.00"))


def _document(bill: Bill, every: _Orders) -> AccountDocument:
    copies, is_invoice = bill.copies, bill.copies.first.kind == "invoice"
    orders, notes = every.of(bill) if is_invoice else ([], [])
    return AccountDocument(
        document=copies.first.path,
        kind=copies.first.kind,
        number=copies.value("number"),
        total=_cited(copies.finding("total")),
        due=Money(bill.due, bill.total.currency) if is_invoice and bill.total else None,
        copies=[each.path for each in copies.documents[1:]],
        order_number=_cited(copies.finding("order_number")),
        no_order=is_invoice and not orders,
        orders=[_cited(each.copies.finding("order_number")) for each in orders],
        deliveries=[
            _cited(each.copies.finding("number")) or _cited(each.copies.finding("order_number"))
            for each in notes
        ],
        payments=[_payment(*each) for each in bill.paid],
        paid_twice=[_payment(*each) for each in bill.twice],
        doubts=[*_doubts(bill), *bill.doubts],
    )


def _doubts(bill: Bill) -> Iterator[str]:
    copies, path = bill.copies, bill.copies.first.path
    if copies.disputed:
        what = copies.disputed.replace("_", " ")
        yield f"a second document has the number of {path} but another {what}, and is not counted"
    for part in ("total", "seller", "number", "order_number"):
        now = finding.current if (finding := copies.finding(part)) else None
        if now and now.value is None and (now.status != "not_stated" or part != "order_number"):
            left = ", so it is not counted" * (part == "total")
            yield f"{now.field} is {now.status.replace('_', ' ')} in {path}{left}"
        elif now and now.confidence == "to_verify":
            yield f"{now.field} is still to verify in {path}"


def _cited(finding: CaseFinding | None) -> CaseFinding | None:
    return finding if finding and finding.current.value is not None else None


def _payment(payment: Payment, amount: Decimal) -> BankPayment:
    stated = [*filter(_cited, payment.findings)]
    return BankPayment(Money(amount, payment.currency), payment.day or None, stated)
