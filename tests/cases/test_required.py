"""The documents that `kyc` requires, and whose each passport is."""

from sourcemark.domain.messages.subjects import asked_by
from sourcemark.extract.spec.load import built_in_specs, load_spec
from support.clients import reports_of

FORM = "Company register extract\nCompany name: Acme Ltd\nBeneficial owner: Zoë Müller\n"
REQUIRES = '[[requires]]\nid = "id"\nmessage = "Needed"\nkind = "passport"'
ZONE = "P<D<<MUELLER<<ZOE<<<<<<<<<<<<<<<<<<<<<<<<<<<"


def passport(year, holder="Surname: MÜLLER\nGiven names: Zoe", born="1980-02-01"):
    return f"PASSPORT\n{holder}\nDate of birth: {born}\nDate of expiry: {year}-01-31\n"


def test_each_owner_needs_a_valid_paper_of_their_own(desk):
    # The papers; the outcome of `id-in-date`; and words of the gap, if there is one.
    cases = {
        "valid": ([passport(2090)], "pass", None),
        "zone": ([passport(2090, ZONE)], "pass", None),
        "renewed": ([passport(2020), passport(2090, "Name: Zoë Müller")], "pass", None),
        "form": (
            ["Name: Zoë Müller\nPassport number: 5334013\nID expiry date: 2090-01-31"],
            "pass",
            "no pass",
        ),
        "absent": ([], "unknown", "no passport or identity card for Zoë Müller"),
        "expired": ([passport(2020)], "fail", '"Date of expiry: 2020-01-31"'),
        "another": ([passport(2020), passport(2090, "Name: Bo Birch")], "fail", "2020-01-31"),
        "namesake": ([passport(2020), passport(2090, born="2005-06-07")], "fail", "born"),
        "near": ([passport(2090, "Name: Zoë Anna Müller")], "pass", "near match"),
        "nameless": ([passport(2020, ""), passport(2090, "")], "fail", "names nobody"),
    }
    for case, (papers, *_) in cases.items():
        for number, text in enumerate([FORM, *papers]):
            desk.write(f"inbox/{case}/{number}.txt", text)
    desk.run(spec="kyc")
    for case, report in reports_of(desk, cases).items():
        _, outcome, words = cases[case]
        assert report["checks"][-1]["outcome"] == outcome, case
        gaps = [each["reason"] for each in report["gaps"] if each["status"] == "missing_document"]
        assert [words in each for each in gaps] == [True] * bool(words), (case, gaps)


def test_a_missing_document_fails_a_strict_report(desk):
    desk.write("spec.toml", "kinds.passport = {}\nkinds.invoice = {}\n" + REQUIRES)
    desk.write("inbox/acme/a.txt", passport(2090))
    desk.write("inbox/birch/a.txt", "INVOICE")
    desk.run()
    reports = [desk.cli("report", *case, "--strict") for case in (["acme"], ["birch"], [])]
    assert [each.exit_code for each in reports] == [0, 1, 1]
    assert "| birch | Needed: there is no passport |" in reports[-1].stdout


def test_kinds_told_by_titles_change_nothing_that_a_model_is_asked(desk):
    path = built_in_specs()["kyc"]
    desk.write("kyc-policy.md", path.with_name("kyc-policy.md").read_bytes())
    before = desk.write("plain.toml", path.read_text("utf-8").partition("[kinds.")[0])
    assert asked_by(load_spec("kyc").asked) == asked_by(load_spec(before))
