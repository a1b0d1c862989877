import hashlib
import json
import random
import subprocess
import sys

import pytest

from sourcemark.ingest import limits
from sourcemark.ingest.read import read_bytes
from support import needs
from support.office import compound, docx, opendocument, outlook, xlsx, zipped

SAMPLES = {
    "docx": docx("<w:p><w:r><w:t>Total 12</w:t></w:r></w:p>"),
    "xlsx": xlsx(lambda book: book.add_worksheet().write_row(0, 0, ["Total", 12])),
    "odt": opendocument("text", "<text:p>Total 12</text:p>"),
    "rtf": rb"{\rtf1 Total 12\par}",
    "msg": compound(outlook({0x1000: "Total 12"})),
    "eml": b"From: a@example.com\nMIME-Version: 1.0\n\nTotal 12",
    "html": b"<!DOCTYPE html><p>Total 12",
    "xml": b"<?xml version='1.0'?><Total>12</Total>",
    "json": b'{"Total": 12}',
}


def all_text(document):
    inner = (all_text(attachment.document) for attachment in document.attachments)
    return "\n".join([*(page.text for page in document.pages), *inner])


def test_the_public_samples_of_every_format_are_read_whole(monkeypatch):
    # One holds a picture, of which nothing is asked here.
    monkeypatch.setattr("sourcemark.ingest.readers.ocr.image.recognise", lambda _: ([], True))
    folder = needs.shared("corpus/formats")
    for truth in map(json.loads, (folder / "truth.jsonl").read_text().splitlines()):
        document = read_bytes((folder / truth["file"]).read_bytes(), truth["file"])
        assert (document.error, document.partial) == (None, False), truth["file"]
        assert [words for words in truth["must_contain"] if words not in all_text(document)] == []


@pytest.mark.parametrize("name", ["file", "file.pdf", "FILE.TXT", "file.xls", "file.csv"])
@pytest.mark.parametrize("kind", SAMPLES)
def test_content_decides_the_format_where_the_name_misleads(kind, name):
    document = read_bytes(SAMPLES[kind], name)
    assert document.format == kind
    assert "Total" in all_text(document)


def test_a_table_exported_as_text_under_excels_name_is_read():
    assert all_text(read_bytes(b"Item;Sum\nTea;1,50\n", "export.xls")) == "Item\tSum\nTea\t1,50"


@pytest.mark.parametrize("name", ["export.txt", "export"])
def test_a_table_saved_as_plain_text_keeps_its_cells_apart(name):
    document = read_bytes(b"Item,Debit,Credit\r\nTea,1,250\r\n", name)
    assert all_text(document) == "Item\tDebit\tCredit\nTea\t1\t250"


@pytest.mark.parametrize(
    "text",
    [
        "Ann, Bo, Cy\n1, 2, 3",
        "Sums\n1,250,000\n2,500,000",
        "[Draft] Total 12",
        "From: Ann\nTo: Bo\nTotal 12",
        "<b> is %PDF-",
    ],
)
def test_text_that_only_resembles_another_format_stays_text(text):
    document = read_bytes(text.encode(), "note.txt")
    assert (document.format, all_text(document)) == ("text", text)


@pytest.mark.parametrize(
    ("data", "name", "reason"),
    [
        (b"", "a.txt", "empty"),
        (b" \r\n\t\n", "a.txt", "no text"),
        (b"\xef\xbb\xbf\n", "a.csv", "no text"),
        (b",,\n,,\n", "a.csv", "no text"),
        (b"{}", "a.json", "no text"),
        (b"<html><script>x()</script></html>", "a.html", "no text"),
        (docx("<w:p/>"), "a.docx", "no text"),
        (xlsx(lambda book: book.add_worksheet()), "a.xlsx", "no text"),
        (zipped({".DS_Store": "x"}), "a.zip", "no files"),
        (random.Random(0).randbytes(2000), "a.bin", "unknown"),
        (random.Random(1).randbytes(2000), "a.txt", "unknown"),
        (bytes(500), "a.dat", "unknown"),
        (b"404 not found", "a.pdf", "corrupt"),
        (SAMPLES["docx"][:200], "a.docx", "corrupt"),
        (b'{"total": 12, "date', "a.json", "line 1"),
        (b"<a>\n<b></a>", "a.xml", "line 2"),
        (compound({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}), "a.xlsx", "encrypted"),
        (opendocument("text", "", manifest="<m><encryption-data/></m>"), "a.odt", "encrypted"),
        (compound({"WordDocument": b"x"}), "a.doc", "corrupt"),
        (b"[" * 100_000, "a.json", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_unreadable_with_its_reason(data, name, reason):
    document = read_bytes(data, name)
    assert reason in document.error
    assert (document.pages, document.retryable) == ((), False)
    assert (document.sha256, document.size) == (hashlib.sha256(data).hexdigest(), len(data))


@pytest.mark.parametrize("kind", SAMPLES)
def test_damage_anywhere_gives_text_or_a_reason(kind):
    chance = random.Random(kind)
    for _ in range(40):
        data = bytearray(SAMPLES[kind])
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.randrange(256)
        document = read_bytes(bytes(data), f"file.{kind}")
        assert document.error or document.attachments or all_text(document).strip()


def test_what_no_database_stores_is_replaced_one_for_one():
    assert all_text(read_bytes(rb'{"a": "1\ud8003"}', "a.json")) == "a: 1\ufffd3"
    assert all_text(read_bytes(rb'"Total\u000012\u0000345"', "a.json")) == "Total 12 | 345"


def test_no_reader_is_imported_before_it_is_needed():
    script = "import sys, sourcemark.ingest.read; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"lxml", "chardet", "pypdfium2", "PIL", "xlrd", "office_oxide", "asn1crypto"} & set(
        loaded
    )


def test_an_archive_is_a_container_of_its_members_without_litter():
    members = {"a/one.txt": "1", "a/~$one.docx": "x", "__MACOSX/a/x": "x", "bad.pdf": "", "b/": ""}
    archive = read_bytes(zipped(members | {"in.zip": zipped({"two.txt": "2"})}), "a.zip")
    one, bad, inner = archive.attachments
    assert (archive.container, archive.error) == (True, None)
    assert (one.name, one.data, bad.document.error) == ("a/one.txt", b"1", "it is empty")
    assert all_text(inner.document) == "2"


def test_members_names_are_distinct_and_lead_nowhere():
    archive = read_bytes(zipped({"../a.txt": "1", "/a.txt": "2", "..\\a.txt": "3"}), "a.zip")
    assert [member.name for member in archive.attachments] == ["a.txt", "a (2).txt", "a (3).txt"]


def test_a_locked_or_damaged_member_costs_only_itself():
    data = bytearray(zipped({"locked.txt": "1", "torn.txt": "2", "fine.txt": "3"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    data[data.index(b"torn.txt") + 9] ^= 0xFF
    locked, torn, fine = (m.document for m in read_bytes(bytes(data), "a.zip").attachments)
    assert "encrypted" in locked.error
    assert "corrupt" in torn.error
    assert locked.sha256 != torn.sha256
    assert all_text(fine) == "3"


def test_nesting_stops_at_the_limit():
    data = zipped({"a.txt": "deep"})
    for _ in range(limits.MAX_NESTING):
        data = zipped({"a.zip": data})
    document = read_bytes(data, "a.zip")
    while document.attachments:
        document = document.attachments[0].document
    assert "nested deeper" in document.error


@pytest.mark.parametrize(
    ("limit", "value", "data"),
    [
        ("MAX_MEMBERS", 2, zipped(dict.fromkeys("abc", "x"))),
        ("MAX_EXPANDED_BYTES", 5000, zipped({"a": "x" * 6000})),
        ("MAX_EXPANDED_BYTES", 5000, docx("<w:p/>" * 1000)),
        ("MAX_CHARACTERS", 100, json.dumps({"key" * 10: [1, 2, 3, 4]}).encode()),
        ("MAX_PAGES", 2, b"one page\fanother page\fa third page"),
    ],
    ids=["members", "archive", "office", "characters", "pages"],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, value, data):
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in read_bytes(data, "file").error


def test_archives_inside_an_archive_share_one_allowance(monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPANDED_BYTES", 5000)
    inner = zipped({"a.txt": "x" * 3000})
    assert (
        "limit" in read_bytes(zipped(dict.fromkeys(("1.zip", "2.zip", "3.zip"), inner)), "a").error
    )


def test_lock_and_system_files_are_litter_and_documents_are_not():
    litter = ["~$a.docx", ".~lock.a.odt#", ".DS_Store", "THUMBS.DB", "desktop.ini", "._a.pdf"]
    assert all(map(limits.is_litter, [*litter, "__MACOSX", "__MACOSX/a/b.pdf"]))
    assert not any(map(limits.is_litter, ["a.docx", "~draft.txt", "_a.pdf", "my desktop.ini.txt"]))
