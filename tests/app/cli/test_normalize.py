"""`sourcemark normalize`."""

import json
from datetime import date
from decimal import Decimal

import polars as pl

TEXT = "Paid 1 250,00 € on 25 March 2026 for 1,5 kg. Due 03/04/2026."
MAIL = (
    "From: a@example.com\nSubject: A\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b"
    '\n\n--b\n\nHello\n--b\nContent-Disposition: attachment; filename="a.txt"\n\nUSD 5\n--b--\n'
)


def test_every_mention_has_its_place_and_an_unreadable_file_is_named(desk):
    desk.write("inbox/acme/note.txt", TEXT)
    desk.write("inbox/brun/mail.eml", MAIL)
    desk.write("inbox/brun/scan.pdf", "%PDF-1.4 broken")
    result = desk.cli("normalize", "inbox", "--out", "all.jsonl", "--workers", 1, "--json")
    assert result.exit_code == 3 and not desk.workspace.exists()
    assert [each["source"] for each in json.loads(result.stdout)["missing"]] == ["brun/scan.pdf"]
    *own, attached = map(json.loads, (desk.folder / "all.jsonl").read_text().splitlines())
    written = [TEXT[each["start"] : each["end"]] for each in own]
    assert written == ["1 250,00 €", "25 March 2026", "1,5 kg", "03/04/2026"]
    assert (attached["document"], attached["kind"]) == ("brun/mail.eml/a.txt", "money")


def test_a_table_has_typed_columns(desk):
    desk.write("inbox/note.txt", TEXT)
    assert desk.cli("normalize", "inbox", "--out", "a.parquet", "--locale", "fr_FR").exit_code == 0
    table = pl.read_parquet("a.parquet")
    assert (table["amount"][0], table["magnitude"][2]) == (1250, Decimal("1.5"))
    assert table["date"][3] == date(2026, 4, 3)
