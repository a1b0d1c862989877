"""What each supplier is owed, from a mixed inbox."""

from decimal import Decimal

from support.clients import reports_of

ACCOUNT = "Bank statement\nAccount number: 40118822"
DEPOSIT = "Less deposit: GBP 40.00\nBalance due: GBP 60.00"
FIGURES = ("owed", "paid_twice", "no_order")


def figures(account):
    return [*(Decimal(account[name]["amount"]) for name in FIGURES), account["settled"]]


def invoice(number, total="100.00", seller="Aldermoor Linen Ltd"):
    facts = f"Supplier: {seller}\nInvoice number: {number}\nDate: 10 March 2026"
    return f"INVOICE\n{facts}\nTotal: GBP {total}\n"


def order(supplier):
    return f"PURCHASE ORDER\nPO number: PO-1\nSupplier: {supplier}\nTotal: EUR 500.00"


def bank(*rows, title="Bank statement"):
    lines = (f"2026-04-{day:02},{words},{amount}" for day, words, amount in rows)
    return "\n".join([title, "Date,Description,Amount (GBP)", *lines, "2026-04-30,Fee,-1.00"])


def test_the_sample_inbox(desk):
    assert desk.cli("demo", "payables").exit_code == 0
    report = desk.json("report", "hotel")
    [account] = report["payables"]
    assert figures(account) == [3060, 1020, 720, True]
    assert [each["document"] for each in report["duplicates"]] == ["hotel/reminder.eml/copy.pdf"]
    [check] = report["checks"]
    assert check["outcome"] == "fail"
    assert {"Total £1,020.00", "Total £960.00"} <= {
        " ".join(f["quote"].split()) for f in check["findings"]
    }
    assert "| Paid twice: INV-1041 | GBP 1,020.00 |" in desk.cli("report", "hotel").stdout


def test_payments_are_set_against_invoices(desk):
    one, paid = invoice("INV-1001"), (2, "ALDERMOOR LINEN INV-1001", "-100.00")
    two = [one, invoice("INV-1002", "50.00")]
    cases = {
        "overlap": (
            [one, bank(paid), bank(paid, title="Bank statement\nApril")],
            [0, 0, 100, True],
        ),
        "halves": ([one, bank(*[(2, "Aldermoor Lin 1001", "-50.00")] * 2)], [0, 0, 100, True]),
        "accounts": ([one, bank(paid), bank(paid, title=ACCOUNT)], [0, 0, 100, True]),
        "reworded": ([one, bank(paid), bank((2, f"BACS {paid[1]}", paid[2]))], [0, 0, 100, False]),
        "twice": ([one, bank(paid, paid)], [0, 100, 100, True]),
        "refunded": ([one, bank(paid, paid, (9, paid[1], "100.00"))], [0, 0, 100, True]),
        "batch": (
            [*two, bank((2, "ALDERMOOR LINEN INV1001/INV1002", "-150.00"))],
            [0, 0, 150, True],
        ),
        "by-amount": ([*two, bank((2, "ALDERMOOR LINEN LTD", "-50.00"))], [100, 0, 150, False]),
        "older": ([one, bank((2, "ALDERMOOR LINEN INV-1000", "-100.00"))], [100, 0, 100, False]),
        "conflict": ([one, invoice("INV-1001", "900.00")], [100, 0, 100, False]),
        "stray": ([one, bank((2, "FPO A LINEN", "-100.00"))], [100, 0, 100, False]),
        "deposit": ([one + DEPOSIT], [60, 0, 100, True]),
        "banked": ([one + DEPOSIT, bank((2, paid[1], "-40.00"))], [60, 0, 100, True]),
        "arrears": ([one + "Previous balance: GBP 40.00"], [100, 0, 100, True]),
        "to-pay": ([one + "Amount to be paid: GBP 100.00"], [100, 0, 100, True]),
        "asked": ([one + "Acompte : GBP 40.00"], [100, 0, 100, False]),
        "no-total": ([one, invoice("INV-1002").partition("Total")[0]], [100, 0, 100, False]),
        "ordered": ([one + "Your order: PO-1", order("Aldermoor")], [100, 0, 0, True]),
        "elsewhere": ([one + "Your order: PO-1", order("Birch Ltd")], [100, 0, 100, True]),
        "unsorted": ([one, "Thanks!\nPlease send £45.00 when you can"], [100, 0, 100, False]),
    }
    for case, (texts, _) in cases.items():
        for number, text in enumerate(texts):
            desk.write(f"inbox/{case}/{number}.{'csv' if 'Fee,' in text else 'txt'}", text)
    desk.run(spec="payables")
    reports = reports_of(desk, cases)
    found = {case: figures(report["payables"][0]) for case, report in reports.items()}
    assert found == {case: expected for case, (_, expected) in cases.items()}
    assert reports["ordered"]["checks"][0]["outcome"] == "fail"  # in another currency
