"""`verify` reads the originals again, so text that a forger stored and sealed is caught."""

import gzip
import io
import zipfile
from dataclasses import replace
from email.message import EmailMessage

import pytest
from reportlab.pdfgen.canvas import Canvas

from sourcemark.audit.verify.originals import InstalledReader, Rereading
from sourcemark.domain.documents import Document, Page
from sourcemark.domain.keys import dumps, sha256
from support.desk import bill
from support.forging import faults, rewrite_history, sql


def packet():
    canvas = Canvas(file := io.BytesIO())
    for number, seller in ((4, "Alder Ltd"), (5, "Birch GmbH")):
        lines = [seller, "INVOICE", *bill(number).splitlines(), f"Remark {number}", "Page 1 of 1"]
        for at, line in enumerate(lines):
            canvas.drawString(72, 760 - 24 * at, line)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.fixture
def mixed(desk):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.com", "Bills"
    mail.set_content("Both are attached.")
    mail.add_attachment(f"{bill(1)}Remark 1", filename="one.txt")
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("in/two.csv.gz", gzip.compress(b"Total,Note\nEUR 5.00,Remark 2\n"))
        archive.writestr("packet.pdf", packet())
    desk.write("inbox/acme/mail.eml", bytes(mail))
    desk.write("inbox/acme/all.zip", zipped.getvalue())
    desk.write("inbox/acme/plain.txt", f"{bill(3)}Remark 3")
    desk.run()
    return desk


def test_text_that_was_stored_and_sealed_again_is_caught_wherever_it_came_from(mixed):
    mixed.cli("audit", "--out", "honest")
    for words, texts in (([], 7), (["honest"], 6)):  # only the workspace has the uncut PDF's
        result = mixed.json("verify", *words)
        assert result["verified"] and not result["not_reread"]
        assert result["checked"]["reread"] == texts
    for number, pages in sql(mixed, "SELECT reading_id, pages FROM contents"):
        pages = pages.replace("Remark", "Waived")
        change = "UPDATE contents SET pages = :pages WHERE reading_id = :id"
        mend = "UPDATE readings SET pages_sha256 = :hashed WHERE id = :id"
        sql(mixed, change, mend, id=number, pages=pages, hashed=sha256(pages))
    rewrite_history(mixed)
    mixed.cli("audit", "--out", "forged")
    for found in (faults(mixed), faults(mixed, "forged")):
        for name in ("mail.eml/one.txt", "content.csv", "packet.pdf/page 2", "plain.txt"):
            assert f"{name}: the stored text is not what its original gives" in found
    skipped = mixed.cli("verify", "--no-reread")
    assert skipped.exit_code == 0 and "7 texts could not be checked" in skipped.stdout


def test_an_attachment_must_be_in_its_mail(mixed):
    taken = "SELECT sha256, pages_sha256, pages FROM readings JOIN contents ON id = reading_id"
    [(name, hashed, pages)] = sql(mixed, f"{taken} WHERE pages LIKE '%Remark 3%'")
    [(number,)] = sql(mixed, "SELECT reading_id FROM contents WHERE pages LIKE '%Remark 1%'")
    change = "UPDATE contents SET pages = :pages WHERE reading_id = :id"
    mend = "UPDATE readings SET sha256 = :name, pages_sha256 = :hashed WHERE id = :id"
    sql(mixed, change, mend, id=number, pages=pages, hashed=hashed, name=name)
    assert "mail.eml/one.txt: it is not in the file" in faults(mixed)


SCAN = Page(1, "Total 10.50\nTyped", ocr=((0, 11),))
AGAIN = Document("hash", 1, "pdf", (SCAN,))


@pytest.mark.parametrize(
    ("stored", "again", "status"),
    [
        (SCAN, AGAIN, "verified"),
        (replace(SCAN, text="Total 1O.50\nTyped"), AGAIN, "unchecked"),
        (replace(SCAN, text="Total 10.50\nTaped"), AGAIN, "broken"),
        (SCAN, Document("hash", 1, "text", (Page(1, "Total 99.50\nTyped"),)), "broken"),
        (SCAN, Document("hash", 1, "pdf", error="no OCR", retryable=True), "unchecked"),
        (SCAN, None, "unchecked"),  # the worker was lost
    ],
)
def test_what_differs_between_machines_is_no_fault(stored, again, status):
    def mapper(compare, groups):
        return ((group, again and compare(group)) for group in groups)

    rereading = Rereading(InstalledReader("1", lambda *_: again, mapper))
    reading = dict(key="k", sha256="hash", size=1, reader="1", attachments="[]", retryable=False)
    reading["format"] = again.format if again else "pdf"
    rereading.add(reading, dumps([stored.to_json()]), "scan.pdf", __file__)
    assert [check.status for check in rereading.checks()] == [status]
    assert rereading.unchecked.total() == (status == "unchecked")
