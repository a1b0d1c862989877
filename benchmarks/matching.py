"""Matching under `payables`, on one case of a night's size and on a tenth of it.

Run `python benchmarks/matching.py [--documents N]`. There is no run: the findings are made in
memory. Of ten documents, four are invoices, one a copy, two orders, two delivery notes, and one a
bank statement with three payments. Every supplier numbers its invoices from 1.
"""

import argparse
import gc
import time
from datetime import date
from decimal import Decimal

from sourcemark.cases import checks
from sourcemark.cases.matching import duplicates, payables
from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.values import Date, Money
from sourcemark.extract.spec.load import load_spec

SPEC = load_spec("payables")
DAY, CITED = Date("2026-03-12"), Citation(1, 0, 1, "a quote")
Cell = tuple[str, int | None, object]


def document(number: int, kind: str, cells: list[Cell]) -> CaseDocument:
    name = f"{number:06}"
    made = CaseDocument(number, "inbox", name, name, 0, None, None, "succeeded", None, kind=kind)
    for field, row, value in [("kind", None, kind), *cells]:
        finding = Finding(field, "found", row, "established", value, (), CITED)
        made.findings.append(CaseFinding(f"{name}-{field}-{row}", made, finding, finding))
    return made


def inbox(count: int) -> list[CaseDocument]:
    made: list[tuple[str, list[Cell]]] = []
    for batch in range(count // 10):
        seller, first = f"Supplier {batch // 5} Trading Ltd", batch % 5 * 4 + 1
        price = Decimal(100 + batch % 97)

        def stated(amount: Decimal, order: int, seller: str = seller, **more: str) -> list[Cell]:
            own = dict(seller=seller, issue_date=DAY, order_number=f"PO-{order}", **more)
            own |= dict.fromkeys(("net", "total"), Money(amount, "GBP"))
            return [(field, None, value) for field, value in own.items()]

        for n in (0, 1, 2, 3, 0):
            number = f"INV-{first + n:04}"
            made.append(("invoice", stated(price, batch * 2 + n % 2, invoice_number=number)))
        for order in (batch * 2, batch * 2 + 1):
            made.append(("purchase_order", stated(price * 2, order)))
            made.append(("delivery_note", stated(price, order, delivery_number=f"DN-{order}")))
        rows: list[Cell] = []
        for row, n in enumerate((0, 1, 1), 1):
            words = f"{seller.upper()} INV{first + n:04}"
            cells = {"date": DAY, "amount": Money(-price, "GBP"), "reference": words}
            rows += [(f"transactions.{column}", row, value) for column, value in cells.items()]
        made.append(("bank_statement", rows))
    return [document(number, *each) for number, each in enumerate(made)]


def measure(count: int) -> float:
    sources = inbox(count)
    gc.freeze()
    times = [time.process_time()]
    matches = duplicates.match(SPEC, sources)
    times.append(time.process_time())
    [result] = checks.evaluate(SPEC, SPEC.checks[0], [sources], date(2026, 4, 1), [matches])
    times.append(time.process_time())
    accounts = payables.of_case(matches.distinct)
    times.append(time.process_time())
    twice = sum(len(each.paid_twice) for account in accounts for each in account.documents)
    assert (len(matches.duplicates()), twice, result.outcome) == (count // 10, count // 10, "pass")
    steps = zip(("duplicates", "the check", "accounts"), times, times[1:], strict=False)
    print(f"{count:,} documents:", ", ".join(f"{n} {b - a:.2f} CPU s" for n, a, b in steps))
    return times[-1] - times[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    count = parser.parse_args().documents
    tenth, whole = measure(count // 10), measure(count)
    print(f"ten times the documents take {whole / tenth:.1f} times the CPU")


if __name__ == "__main__":
    main()
