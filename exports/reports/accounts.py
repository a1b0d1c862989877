"""A supplier's account in a report, as lines for a person to read."""

from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.decisions import BY_HAND
from sourcemark.domain.payables import BankPayment, SupplierAccount
from sourcemark.domain.values import display
from sourcemark.exports.text import title

PAYABLES = ("owed", "paid_twice", "no_order", "invoiced", "credited", "paid")

# What it is, its amount, and the findings that state it.
AccountLine = tuple[str, str, list[CaseFinding]]


def account_lines(account: SupplierAccount) -> list[AccountLine]:
    lines: list[AccountLine] = []
    for each in account.documents:
        name = each.number or each.document
        due = f"{display(each.due)} due" if each.due else ""
        stated = each.order_number
        unknown = f"order {display(stated.current.value)} is not here" if stated else ""
        order = (unknown or "no order") if each.no_order else ""
        undelivered = "no delivery note" if each.orders and not each.deliveries else ""
        what = ", ".join(filter(None, (f"{title(each.kind)} {name}", due, order, undelivered)))
        lines.append(_stated(what, each.total))
        lines += ((f"Order for {name}", "", [own]) for own in each.orders if own)
        lines += ((f"Delivery for {name}", "", [own]) for own in each.deliveries if own)
        lines += (_paid(f"Payment of {name}", own) for own in each.payments)
        lines += (_paid(f"Paid twice: {name}", own) for own in each.paid_twice)
    lines += (_paid("Payment that fits no invoice", own) for own in account.unmatched_payments)
    if account.statement:
        lines.append(_stated("The supplier's statement asks for", account.statement))
    return lines


def quoted(cited: list[CaseFinding]) -> str:
    cells = ((each.by_hand, each.current.citation) for each in cited)
    said = (f"({BY_HAND})" if by_hand else place and place.quote for by_hand, place in cells)
    return " … ".join(dict.fromkeys(" ".join(words.split()) for words in said if words))


def _stated(what: str, cited: CaseFinding | None) -> AccountLine:
    return what, display(cited.current.value) if cited else "", [cited] if cited else []


def _paid(what: str, payment: BankPayment) -> AccountLine:
    return what, display(payment.amount), payment.findings
