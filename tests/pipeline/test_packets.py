"""A file of several documents, through a run and all that follows one."""

import io
import zipfile

from support.pages import Analyst, served
from support.paper import lines, pdf

FIRST = lines(
    "Yarrow Cleaning Ltd", "INVOICE", "Invoice no: YC-1041", "Date: 03/25/2026", "Total: USD 318.00"
)
SECOND = lines(
    "Papeterie Sorel", "FACTURE", "Facture n° SP-7730", "Date : 04/03/2026", "Page 1 sur 2"
)
REST = lines("Nous vous remercions de votre commande", "Total TTC : 507,60 €", "Page 2 sur 2")
THIRD = lines("Alder Linen Ltd", "INVOICE", "Invoice no: AL-555", "Total: £20.00")
PACKET = pdf(FIRST, lines(), SECOND, REST, THIRD)
PARTS = [f"acme/scan.pdf/{name}" for name in ("pages 1-2", "pages 3-4", "page 5")]


def found(desk, field):
    return {each["document"]: each for each in desk.findings() if each["field"] == field}


def test_each_part_is_a_document_that_keeps_the_files_page_numbers(desk):
    desk.write("inbox/acme/scan.pdf", PACKET)
    summary = desk.run(spec="invoice")
    totals, numbers = found(desk, "total"), found(desk, "invoice_number")

    assert (summary.status, summary["documents"]["total"], list(totals)) == ("complete", 3, PARTS)
    assert [(numbers[p]["value"], *totals[p]["value"].values()) for p in PARTS] == [
        ("YC-1041", "318.00", "USD"),
        ("SP-7730", "507.60", "EUR"),
        ("AL-555", "20.00", "GBP"),
    ]
    assert len({each["source_id"] for each in totals.values()}) == 3
    assert found(desk, "issue_date")[PARTS[1]]["value"] == "2026-03-04"
    total, read = totals[PARTS[1]], desk.json("read", "inbox/acme/scan.pdf")
    assert total["page"] == 4
    assert read["pages"][3]["text"][total["start"] : total["end"]] == total["quote"]
    assert [each["pages"] for each in read["parts"]] == [[1, 2], [3, 4], [5, 5]]
    assert 'page 3: the number changes from "YC-1041"' in desk.cli("explain", total["id"]).stdout
    assert desk.cli("audit", "--out", "bundle").exit_code == 0
    assert desk.cli("verify").exit_code == desk.cli("verify", "bundle").exit_code == 0

    desk.write(
        "inbox/truth.jsonl", '{"file": "acme/scan.pdf", "fields": {"invoice_number": "YC-1041"}}'
    )
    assert desk.json("eval", "inbox/truth.jsonl", "--spec", "invoice")["overall"]["right"] == 1


def test_a_person_moves_a_cut_and_only_the_changed_parts_are_asked_again(desk, server):
    desk.write("inbox/acme/scan.pdf", PACKET)
    assert desk.json("estimate", "inbox", "--spec", "spec.toml")["requests"] == 3
    before = desk.run(engine="direct")
    source_id = found(desk, "total")[PARTS[1]]["source_id"]
    with served(desk.workspace) as review:
        analyst = Analyst(review)
        [link] = [a for a in analyst.open(f"/documents/{source_id}").links("/doc") if "/cuts" in a]
        page = analyst.open(link)
        assert analyst.decide(page, "select", starts=[9]).status == 422
        assert "cuts before page 2, 5" in analyst.decide(page, "select", starts=[2, 5]).text
        assert analyst.decide(page, "select", starts=[]).status == 409
        assert "cuts before page 2, 5" in analyst.open("/decisions").text

    after = desk.run(engine="direct")
    moved = found(desk, "total")
    assert [name.rpartition("/")[2] for name in moved] == ["page 1", "pages 2-4", "page 5"]
    assert (after.status, after["requests"]["sent"]) == ("complete", 2)
    assert desk.run(engine="direct")["requests"]["sent"] == 0
    assert "by Analyst A" in desk.cli("explain", moved["acme/scan.pdf/page 1"]["id"]).stdout
    assert "page 5" not in desk.cli("diff", before["run"], after["run"]).stdout
    assert desk.cli("verify").exit_code == 0


def test_erasing_a_case_takes_its_packets_and_leaves_those_of_others(desk, database, monkeypatch):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("scan.pdf", pdf(THIRD, SECOND))
    desk.write("inbox/acme/scan.pdf", PACKET)
    desk.write("inbox/birch/post.zip", archive.getvalue())
    desk.write("inbox/birch/scan.pdf", pdf(SECOND, REST, THIRD))
    desk.run()
    (desk.inbox / "acme/scan.pdf").unlink()
    assert desk.cli("forget", "acme", "--yes").exit_code == 0

    kept = b"".join(each.read_bytes() for each in desk.workspace.rglob("*") if each.is_file())
    assert b"YC-1041" not in kept
    monkeypatch.delattr("sourcemark.pipeline.stages.read.files.read_file")
    monkeypatch.delattr("sourcemark.pipeline.stages.read.parts.cut_pages")
    assert desk.run()["documents"]["succeeded"] == 4
    assert desk.cli("verify").exit_code == 0


def test_a_file_that_could_not_be_cut_is_missing_until_it_can_be(desk, monkeypatch):
    desk.write("inbox/acme/scan.pdf", PACKET)
    with monkeypatch.context() as patch:
        patch.setattr("sourcemark.pipeline.stages.read.parts.cut_pages", {}.get)
        [missing] = desk.run()["missing"]
    assert (missing["source"], missing["retryable"]) == ("acme/scan.pdf", True)
    assert desk.run()["documents"]["succeeded"] == 3
    assert desk.cli("verify").exit_code == 0


def test_a_packet_that_is_lost_is_one_missing_file_and_one_that_is_moved_is_none(desk):
    desk.write("inbox/acme/scan.pdf", PACKET)
    desk.write("inbox/birch/scan.pdf", pdf(THIRD, SECOND))
    desk.run()
    (desk.inbox / "acme/scan.pdf").rename(desk.inbox / "acme/march.pdf")
    assert desk.run().status == "complete"
    (desk.inbox / "acme/march.pdf").unlink()
    lost = desk.run()
    assert (lost.status, len(lost["missing"])) == ("partial", 1)
