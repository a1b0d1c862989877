"""Checks over one table for each kind."""

import json

import pytest

from sourcemark.domain.errors import ConfigError
from sourcemark.extract.spec.load import load_spec
from support.clients import reports_of

KINDS = """
[kinds.invoice]
spec = "invoice"
fields.order_number = { type = "text", labels = ["order number"] }

[kinds.purchase_order.fields]
order_number = { type = "text", labels = ["order number"] }
seller = { type = "text", labels = ["supplier"] }
total = { type = "money", labels = ["total"] }
"""
JOINED = "FROM invoice i JOIN purchase_order o ON o.order_number = i.order_number"
# The outcomes in the cases "within", "over", "doubted" and "euros".
CHECKS = {
    f"SELECT o.order_number {JOINED} GROUP BY 1, o.total HAVING sum(i.total) > o.total": "pfuu",
    "sum(invoice.total) = sum(purchase_order.total)": "pfuu",
    "(SELECT sum(total) FROM invoice) - 0.1 <= (SELECT total - 0.1 FROM purchase_order)": "pfuu",
    "SELECT count(*) = 2 FROM invoice": "pppp",
    "invoice.seller = purchase_order.seller": "pppp",
    "SELECT document FROM invoice i WHERE NOT EXISTS "
    "(SELECT 1 FROM purchase_order o WHERE o.order_number = i.order_number)": "pppp",
    "SELECT i.document FROM invoice i LEFT JOIN purchase_order o USING (order_number) "
    "WHERE o.document IS NULL": "pppp",
    "WITH old AS (SELECT document FROM invoice WHERE issue_date + INTERVAL '1 month' < today) "
    "SELECT * FROM old": "ffff",
    "SELECT document FROM invoice WHERE due_date - issue_date > 30": "uuuu",
    "SELECT document FROM invoice WHERE seller <> 'ALDERMOOR LINEN LIMITED'": "pppp",
}


def spec(*expressions, kinds=KINDS):
    checks = (
        f'[[checks]]\nid = "c{number}"\nmessage = "m"\nexpression = {json.dumps(each)}\n'
        for number, each in enumerate(expressions)
    )
    return kinds + "".join(checks)


def test_queries_count_copies_once_and_never_pass_on_a_doubt(desk):
    desk.write("spec.toml", spec(*CHECKS))
    seconds = dict(within="GBP 0.20", over="GBP 0.25", doubted="to follow", euros="EUR 0.20")
    for case, second in seconds.items():
        order = "Supplier: Aldermoor Linen Limited\nOrder number: PO-7\nTotal: GBP 0.30"
        desk.write(f"inbox/{case}/order.txt", f"PURCHASE ORDER\n{order}")
        for name, number, total in (("a", 1, "GBP 0.10"), ("b", 2, second), ("c", 1, "£0.10")):
            facts = f"Invoice number: INV-{number}\nOrder number: PO 007\nDate: 2 March 2020"
            text = f"INVOICE\nSupplier: Aldermoor Linen Ltd\n{facts}\nTotal: {total}"
            desk.write(f"inbox/{case}/{name}.txt", text)
    summary = desk.run()
    results = [report["checks"] for report in reports_of(desk, seconds).values()]
    outcomes = ["".join(each["outcome"][0] for each in own) for own in zip(*results, strict=True)]
    assert dict(zip(CHECKS, outcomes, strict=True)) == CHECKS
    assert summary["checks"]["fail"] == "".join(outcomes).count("f")
    assert "order_number = PO" in "".join(each["reason"] or "" for each in results[1])
    for failed in results[1][:3]:
        assert {"Total: GBP 0.25", "Total: GBP 0.30"} <= {f["quote"] for f in failed["findings"]}


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("SELECT totl FROM invoice", 'did you mean "total"'),
        ("SELECT total FROM invoices", 'did you mean "invoice"'),
        ("SELECT 1 FROM invoice; ATTACH 'made.db' AS other", "one SELECT"),
        ("SELECT 1 FROM invoice NATURAL JOIN purchase_order", "name the key"),
        ("SELECT name FROM sqlite_master", "only the spec's tables"),
        ("SELECT load_extension('x') FROM invoice", "cannot be evaluated"),
        ("SELECT * FROM invoice, read_csv('policy.md')", "cannot use"),
    ],
)
def test_a_query_reads_the_tables_and_nothing_else(desk, expression, message):
    with pytest.raises(ConfigError, match=f"(?i){message}"):
        load_spec(desk.write("spec.toml", spec(expression)))
    assert not (desk.folder / "made.db").exists()


@pytest.mark.parametrize("engine", ["rules", "direct"])
def test_a_spec_of_checks_alone_asks_nothing(desk, server, engine):
    desk.write("spec.toml", spec("SELECT count(*) >= 2 FROM documents", kinds=""))
    desk.bills(2), desk.bills(1, "birch")
    summary = desk.run(engine=engine)
    assert (summary["status"], summary["requests"]["sent"]) == ("complete", 0)
    assert summary["checks"] == {"pass": 1, "fail": 1, "unknown": 0}
