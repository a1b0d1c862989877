"""A scan's picture goes to the model with its text, and stays as evidence until it is erased."""

import base64
import io
import sqlite3
import zipfile
from contextlib import closing

import pytest
from PIL import Image, ImageDraw

import sourcemark
from sourcemark import testing
from sourcemark.domain.documents import Page
from sourcemark.domain.pictures import Picture
from sourcemark.domain.requests import Outcome, Reply
from sourcemark.domain.spec import Field, Spec
from sourcemark.extract.engines import Task
from sourcemark.extract.engines.model.engine import ModelEngine
from sourcemark.ingest.pictures import LONGEST_SIDE, MAX_JPEG_BYTES, page_jpeg
from sourcemark.testing import default_reply
from support import paper
from support.desk import SPEC
from support.pages import Analyst, served
from support.proving import answer, at, document, euros, finding, proved

TYPED = paper.lines("Invoice number: INV-1", x=20, y=100)
HANDWRITTEN = {"page": 1, "quote": [], "value": "EUR 75.00"}
ENGINE = ModelEngine("https://example.org", "model", None, 4096, None, 100_000, 3)


def scribble(width=280):
    picture = Image.new("L", (280, 140), "white")
    ImageDraw.Draw(picture).line((0, 70, width, 70), width=2)
    return paper.saved(picture)


def shown(call):
    return [base64.b64decode(block["source"]["data"]) for block in call.images]


def scanned(*texts):
    content = document(*(Page(n, text, scanned=True) for n, text in enumerate(texts, 1)))
    content.pictures = {n: Picture(n, f"{n:064}", 28, 28, 9) for n in range(1, len(texts) + 1)}
    return content


def test_only_a_scanned_page_is_shown_unless_the_spec_asks(desk, server):
    pages = TYPED, paper.pasted(paper.scan(paper.lines("Total: EUR 5.00", x=20, y=100)))
    desk.write("inbox/acme/mixed.pdf", paper.pdf(*pages, size=(300, 150)))
    assert desk.run(engine="direct").status == "complete"
    assert '<picture page="2"' in server.calls[0].text
    for key in ("all", "none"):
        desk.write("spec.toml", f'pictures = "{key}"\n{SPEC}')
        desk.run(engine="direct")
    assert [len(call.images) for call in server.calls] == [1, 2, 0]


def test_a_value_in_the_picture_alone_is_a_candidate_that_a_person_accepts(desk, server, database):
    desk.settings("[storage]\nkeep_originals = false")
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as packed:
        packed.writestr("note.png", scribble())
    desk.write("inbox/acme/notes.zip", archive.getvalue())
    server.respond = lambda call: default_reply(call, total=[HANDWRITTEN])
    assert desk.run(engine="batch").status == "partial"
    [call] = server.calls
    number, total = desk.findings()
    assert (number["status"], total["status"], total["value"]) == ("unreadable", "unverified", None)
    assert total["candidates"] == [{"amount": "75.00", "currency": "EUR"}]

    with served(desk.workspace) as site:
        analyst = Analyst(site)
        page = analyst.open(f"/findings/{total['id']}")
        [address] = page.tree.xpath("//main//img/@src")
        assert [analyst.http.get(address).content] == shown(call)
        analyst.decide(page, 'pick:{"amount":"75.00","currency":"EUR"}', reason="Legible")
    assert desk.findings()[1]["value"] == total["candidates"][0]
    assert desk.cli("verify", "--workers", 1).exit_code == 0

    sourcemark.rerun(call.custom_id, poll=0.01)
    assert shown(server.calls[1]) == shown(call)


def test_with_no_originals_an_answered_picture_goes_and_a_rerun_draws_it(desk, server):
    def stored():
        return b"".join(path.read_bytes() for path in desk.workspace.glob("ledger.sqlite*"))

    desk.settings("[storage]\nkeep_originals = false")
    scan = desk.write("inbox/acme/a.png", scribble())
    desk.json("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)
    assert b"JFIF" not in stored()
    desk.run(engine="batch")
    [call] = server.calls
    sourcemark.rerun(call.custom_id, poll=0.01)
    assert shown(server.calls[1]) == shown(call) != [b""]
    assert b"JFIF" not in stored()
    assert desk.cli("verify", "--workers", 1).exit_code == 0
    scan.unlink()
    assert (sourcemark.rerun(call.custom_id, poll=0.01).status, len(server.calls)) == ("partial", 2)


def test_pictures_are_priced_bundled_verified_and_erased(desk, server):
    desk.write("inbox/acme/a.png", scribble())
    desk.write("inbox/beta/b.png", scribble(100))
    estimate = desk.json("estimate", "inbox", "--spec", "spec.toml", "--workers", 1)
    desk.settings("[batches]\nmax_megabytes = 0.015")
    desk.run(engine="batch")
    assert [batch.size < 15_000 for batch in server.batches] == [True, True]
    first, second = server.calls  # the same text, but for no reply to serve both
    assert shown(first) != shown(second)
    billed = sum(call.usage["input_tokens"] for call in server.calls)
    assert estimate["tokens"]["input"] == pytest.approx(billed, abs=4)

    assert desk.cli("audit", "--out", "bundle").exit_code == 0
    files = list((desk.folder / "bundle/pictures").iterdir())
    assert {file.read_bytes() for file in files} == {*shown(first), *shown(second)}
    assert desk.json("verify", "bundle", "--workers", 1)["checked"]["picture"] == 2

    assert desk.cli("forget", "acme", "--yes").exit_code == 0
    assert desk.cli("verify", "--workers", 1).exit_code == 0
    kept = b"".join(path.read_bytes() for path in desk.workspace.glob("ledger.sqlite*"))
    assert sorted(shown(call)[0] in kept for call in server.calls) == [False, True]
    with closing(sqlite3.connect(desk.workspace / "ledger.sqlite")) as stored, stored:
        stored.execute("UPDATE pictures SET jpeg = x'00'")
    assert desk.cli("verify", "--workers", 1).exit_code == 1
    assert not desk.json("explain", desk.findings()[0]["id"])["verified"]


def test_a_long_scan_is_cut_by_its_pictures_unless_it_was_paid_for_whole():
    task = Task(scanned(*["Text"] * 45), Spec("test", (Field("total", "money"),)))
    *asked, whole = ENGINE.answer(task, {}).requests
    assert [len(each.pictures) for each in asked] == [20, 20, 5]
    assert not whole.affordable
    paid = Outcome(Reply('{"total": []}', "end_turn"), "old", 1)
    [found] = ENGINE.answer(task, {whole.subject: {"old": paid}}).findings
    assert (found.status, found.custom_id) == ("not_stated", "old")


def test_a_picture_keeps_within_the_limits_and_a_cap_counts_its_pixels():
    noise = Image.merge("RGB", [Image.effect_noise((1600, 1600), 200) for _ in "RGB"])
    picture, jpeg = page_jpeg(paper.saved(noise, "BMP"), 1)
    assert picture.width == LONGEST_SIDE and len(jpeg) <= MAX_JPEG_BYTES
    content = scanned("")
    content.pictures = {1: picture}
    [asked] = ENGINE.answer(Task(content, Spec("test", (Field("a", "text"),))), {}).requests
    assert picture.tokens == 56 * 56 < asked.most_tokens < 12_000 < len(jpeg) < asked.size


def test_a_picture_that_contradicts_the_text_leaves_both_as_candidates():
    content, typed = scanned("Total: EUR 5.00"), at("EUR 5.00")
    both = finding(content, "money", typed, HANDWRITTEN)
    assert (both.status, both.candidates) == ("unverified", (euros("75.00"), euros("5.00")))
    assert finding(content, "money", typed, at([], "EUR 5.00")).status == "found"
    assert finding(content, "boolean", at([], "true")).candidates == (True,)
    assert finding("Total: EUR 5.00", "money", HANDWRITTEN).candidates == ()


def test_two_equal_handwritten_rows_are_two():
    columns = Field("item", "text"), Field("amount", "money")
    spec = Spec("test", (Field("lines", "table", columns=columns),))
    row = {"item": [at([], "Taxi")], "amount": [HANDWRITTEN]}
    found = proved(scanned("Expenses"), spec, answer(spec, lines=[row, row]))
    assert [each.candidates for each in found] == [("Taxi",), (euros("75.00"),)] * 2


def test_a_kind_that_only_the_picture_shows_keeps_its_fields_candidates(desk, server):
    desk.write("spec.toml", '[kinds.note.fields.total]\ntype = "money"')
    desk.write("inbox/acme/note.png", scribble())
    kind = HANDWRITTEN | {"field": "kind", "value": "note"}
    answers = [kind, HANDWRITTEN | {"field": "total"}]
    server.respond = lambda call: testing.Reply({"answers": answers, "not_stated": []})
    assert "unverified (kind, total)" in desk.run(engine="direct").missing[0]["reason"]
    seen = {each["field"]: each["candidates"] for each in desk.findings()}
    assert seen["total"] == [euros("75.00").to_json()]
    assert len(server.calls) == 1
    assert desk.cli("export", "--wide", "--out", "wide.csv").exit_code == 0
    assert desk.cli("verify", "--workers", 1).exit_code == 0
