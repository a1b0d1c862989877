"""A field with `ask = false` is answered by the rules, and costs no request."""

from sourcemark.data import built_in_specs
from support.standards import ubl


def test_adding_an_invoices_lines_sends_nothing(desk, server):
    whole = built_in_specs()["invoice"].read_text()
    desk.write("inbox/acme/a.xml", ubl())
    desk.write("spec.toml", whole.partition("[fields.lines]")[0])
    before = desk.run(engine="batch")
    desk.write("spec.toml", whole)
    after = desk.run(engine="batch")
    assert (after.requests["sent"], after.status) == (0, before.status)
    amounts = [each for each in desk.findings() if each["field"] == "lines.amount"]
    assert [each["value"]["amount"] for each in amounts] == ["500", "500"]
    assert "rules" in desk.cli("explain", amounts[0]["id"]).stdout
    assert desk.cli("verify", "--workers", 1).exit_code == 0
