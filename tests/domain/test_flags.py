"""A stored flag is typed by its spec, and gives the same JSON again."""

from decimal import Decimal

from sourcemark.domain.decisions import display_stored
from sourcemark.domain.flags import CheckResult, Conflict
from sourcemark.domain.keys import dumps
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Money

SPEC = Spec("own", (Field("total", "money"), Field("bank_account", "number")))
TOTAL = {"amount": "38.50", "currency": "EUR"}


def test_a_check_that_the_first_release_stored_has_no_quotes():
    used = {"id": "a-1", "field": "total", "status": "found", "value": TOTAL, "source_id": "a"}
    stored = {"id": "big", "message": "", "expression": "total > 99", "scope": "case"}
    stored |= {"document": None, "source_id": None, "outcome": "fail", "confidence": None}
    stored |= {"reason": None, "findings": [used | {"document": "a.txt", "decided": False}]}
    result = CheckResult.from_json(SPEC, {"case": "acme", **stored})
    [finding] = result.findings
    assert (finding.value, finding.quote) == (Money(Decimal("38.50"), "EUR"), None)
    assert dumps(result.to_json()) == dumps(stored)


def test_an_account_keeps_its_zeros_whatever_a_field_of_that_name_is():
    side = {"value": "00123456", "source_id": "a", "published": None, "document": "a.txt"}
    side |= {"period": None, "quote": None, "page": None, "finding_ids": ["a-1"], "decided": False}
    stored = {"topic": "bank_account", "period": None, "number": "INV-1", "status": "open"}
    stored |= {"values": [side], "preferred": None, "rule": None, "reason": ""}
    assert dumps(Conflict.from_json(SPEC, {"case": "acme", **stored}).to_json()) == dumps(stored)


def test_the_spec_and_not_the_keys_say_what_a_stored_value_is():
    table = Field("fees", "table", columns=(Field("amount", "text"), Field("currency", "text")))
    spec = Spec("own", (*SPEC.fields, table))
    assert display_stored(spec, "total", TOTAL) == "EUR 38.50"
    row = {"amount": "waived", "currency": "EUR"}
    assert display_stored(spec, "fees", [row]) == "amount: waived, currency: EUR"
    assert display_stored(spec, "total", "altered") == "altered"
