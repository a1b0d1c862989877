import gzip
from pathlib import Path

from sourcemark.ingest.read import read_bytes
from support import needs
from support.office import compound
from support.wrappers import xlsb

TABLE = "Item\tQty\tSum\nTea\t\t12.00\nCake\t2\t"


def read(name):
    """A file of our own, as LibreOffice saved it."""
    return read_bytes(
        gzip.decompress((Path(__file__).parent / f"files/{name}.gz").read_bytes()), ""
    )


def test_a_word_97_file_gives_what_is_seen():
    letter = read("letter.doc")  # its total also has deleted, hidden, white and struck-out words
    text = f"Acme Łódź\n\nTotal: €149⁹⁵\n{TABLE}\nPage 1 net\nIn 30 days\n\nVAT 123"
    assert (letter.format, letter.pages[0].text, letter.partial) == ("doc", text, False)
    assert "comments were not read" in letter.warnings


def test_cells_beside_one_that_is_merged_down_stay_in_their_columns():
    assert "Item\tAmount\t\n\tNet\tGross\n" in read("merged.doc").pages[0].text


def test_a_word_97_file_is_partial_where_its_look_is_unknown():
    document = read("boxes.doc")
    assert document.partial
    assert "BOXED" in document.pages[0].text
    assert "a style hides" in document.warnings[0]
    assert "a table inside a table" in document.warnings[1]


def test_where_there_is_shading_white_words_are_read_and_white_figures_are_reported():
    document = read("shaded.doc")
    assert document.pages[0].text.split() == ["OnBlue", "ParaBlue", "one", "in", "two"]
    assert document.partial


def test_a_word_97_file_with_a_password_says_so():
    head = b"\xec\xa5\xc1\0" + bytes(6) + b"\0\1" + bytes(200)
    assert "encrypted" in read_bytes(compound({"WordDocument": head}), "a.doc").error


def test_a_powerpoint_97_file_has_a_page_for_each_slide_and_no_notes():
    first, hidden, last = read("deck.ppt").pages
    assert first.text.endswith(f"€149⁹⁵\nFees in Łódź\n{TABLE}")
    assert (hidden.text, last.text[:6]) == ("", "Thanks")


def test_a_binary_workbook_gives_the_stored_values_that_are_seen():
    rows = [
        ["Date", "old", (46000, 2)],
        ["Draft", "", 9],
        ["Total", 1, (7, 3), (8, 4), (-1234.56, 1)],
    ]
    book = read_bytes(xlsb(rows, hidden_rows=[1], hidden_column=1), "a.xlsb")
    shown = "[Bill 0]\nDate\t\t2025-12-09\nTotal\t\t\t\t-1,234.56 €"
    assert [page.text for page in book.pages] == [shown, ""]
    assert (book.pages[0].rows, len(book.warnings)) == ((0, 1, 3), 4)


def test_public_office_files_are_read_whole():
    for path in needs.shared("corpus/office").glob("*.[dpm]*"):
        document = read_bytes(path.read_bytes(), path.name)
        assert (document.error, document.partial) == (None, False), path.name
