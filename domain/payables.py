"""A supplier's account. A class's fields are its keys in a report's JSON, in order."""

from dataclasses import dataclass

from sourcemark.domain.cases import CaseFinding
from sourcemark.domain.values import Money, to_json


@dataclass(frozen=True)
class BankPayment:
    """A transaction, or the part of it that went to one invoice."""

    amount: Money
    date: str | None
    findings: list[CaseFinding]


@dataclass(frozen=True, kw_only=True)
class AccountDocument:
    """An invoice or a credit note. Here and below, a finding that has no value is None."""

    document: str
    kind: str
    number: str | None
    total: CaseFinding | None
    due: Money | None
    copies: list[str]
    order_number: CaseFinding | None
    no_order: bool
    orders: list[CaseFinding | None]
    deliveries: list[CaseFinding | None]
    payments: list[BankPayment]
    paid_twice: list[BankPayment]
    doubts: list[str]


@dataclass(frozen=True, kw_only=True)
class SupplierAccount:
    """What is owed to one supplier in one currency."""

    supplier: str | None
    currency: str | None
    invoiced: Money
    credited: Money
    paid: Money
    owed: Money
    paid_twice: Money
    no_order: Money
    settled: bool
    doubts: list[str]
    statement: CaseFinding | None  # the balance that the supplier asks for
    documents: list[AccountDocument]
    unmatched_payments: list[BankPayment]


def accounts_json(part: object) -> object:
    """The JSON of some accounts, or of any part of one."""
    match part:
        case SupplierAccount() | AccountDocument() | BankPayment():
            return {name: accounts_json(each) for name, each in vars(part).items()}
        case CaseFinding():
            stated = part.current.to_json("value", "quote", "page")
            return {
                "id": part.id,
                "document": part.document.path,
                **stated,
                "by_hand": part.by_hand,
            }
        case list():
            return [*map(accounts_json, part)]
    return to_json(part)
