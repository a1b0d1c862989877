import base64

import pytest

from sourcemark.ingest.read import read_bytes

GRID = "display:grid; grid-template-columns: 1fr minmax(1px, 2fr) auto"
FRENCH = "Société Générale\nTotal : 1 250,00 €"


def text(content, name):
    document = read_bytes(content.encode() if isinstance(content, str) else content, name)
    assert document.error is None
    return "\f".join(page.text for page in document.pages)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_in_any_usual_encoding(encoding, ending):
    assert text(FRENCH.replace("\n", ending).encode(encoding), "a.txt") == FRENCH


@pytest.mark.parametrize(
    ("written", "encoding"),
    [
        ("Total: £12", "cp1252"),
        ("Total à payer: 5 €", "cp1252"),
        ("請求書の合計金額", "cp932"),
    ],
)
def test_a_short_legacy_file_keeps_its_signs(written, encoding):
    assert text(written.encode(encoding), "a.txt") == written


@pytest.mark.parametrize("name", ["BMW AG", "OTTO GmbH", "MZ Holdings"])
def test_text_that_opens_like_a_binary_format_is_text(name):
    assert text(f"{name}\nTotal 12 €".encode("cp1252"), "a.txt") == f"{name}\nTotal 12 €"


def test_a_form_feed_starts_a_page():
    pages = read_bytes(b"one\ftwo\n\f", "a.txt").pages
    assert [(page.number, page.text) for page in pages] == [(1, "one"), (2, "two")]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("title", ["", "Statement, March\n\n"])
def test_a_table_reads_the_same_with_any_separator(separator, title):
    rows = 'Item_Debit_Credit\nRent_"1,200.00"_\n\n__\n"Fee; late, ""x"""__007\n'
    lines = text(title + rows.replace("_", separator), "a.csv").split("\n")
    assert lines[-3:] == ["Item\tDebit\tCredit", "Rent\t1,200.00\t", 'Fee; late, "x"\t\t007']


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("a;1,5;2,5\nb;3,5;4,5", "a\t1,5\t2,5\nb\t3,5\t4,5"),
        ("Amount\n1,50\n12,75", "Amount\n1,50\n12,75"),
        ("a,b\n1,50\n12,75", "a\tb\n1\t50\n12\t75"),
        ("sep=;\na,b;c", "a,b\tc"),
        ('id,n\n="00123",1', "id\tn\n00123\t1"),
        ('a,b\n"two\nlines","12\n345"', "a\tb\ntwo lines\t12 | 345"),
        ('a, b\n1, "x, y"', "a\tb\n1\tx, y"),
        ('a,b\n"open,1\nnext,2', "a\tb\nopen,1\t\nnext\t2"),
        ('a\t\tb\n\t"x"\t', "a\t\tb\n\tx\t"),
    ],
)
def test_cells_stay_apart_and_as_typed(table, expected):
    assert text(table, "a.csv") == expected


def test_a_line_knows_its_row():
    assert read_bytes(b"a,b\n\n1,2\n", "a.csv").pages[0].rows == (1, 3)


def test_json_keeps_each_value_beside_its_path():
    written = '{"a": {"b": [{"c": "x\\ny"}, true]}, "n": 10.50, "n": 12345678901234567890.1}'
    assert text(written, "a.json").split("\n") == [
        "a.b[0].c: x y",
        "a.b[1]: true",
        "n: 10.50",
        "n: 12345678901234567890.1",
    ]


def test_a_json_number_has_one_reading_and_a_string_stays_as_typed():
    assert text('{"a": 1.234, "b": "1.234", "c": 1.5e6}', "a.json") == (
        "a: 1.2340\nb: 1.234\nc: 1500000"
    )


def test_a_bad_line_in_json_lines_costs_only_itself():
    document = read_bytes(b'{"a": 1}\n{"a": \n\n{"a": 3}\n', "a.jsonl")
    assert document.pages[0].text == "[0].a: 1\n[1].a: 3"
    assert (document.partial, document.warnings) == (True, ("line 2 could not be read as JSON",))


def test_xml_keeps_each_value_beside_its_path():
    written = '<i xmlns:c="urn:c"><!-- no --><c:sum unit="EUR">9.00</c:sum><l>a</l><l>b</l></i>'
    assert text(written, "a.xml") == "i.sum: 9.00\ni.sum.@unit: EUR\ni.l[0]: a\ni.l[1]: b"


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("utf-16", "utf-8"), ("ISO-8859-1", "cp1252"), ("ISO-8859-15", "iso8859-15")],
)
def test_xml_is_read_in_the_encoding_it_really_has(declared, encoding):
    written = f'\n<?xml version="1.0" encoding="{declared}"?><a>Payé 5 €</a>'
    assert text(written.encode(encoding), "a.xml") == "a: Payé 5 €"


def test_an_empty_list_or_element_is_an_answer():
    assert text('{"sanctions": []}', "a.json") == "sanctions: []"
    assert text("<kyc><resident/></kyc>", "a.xml") == "kyc.resident:"


def test_a_sentence_with_elements_in_it_stays_whole():
    assert "p: Pay 12 EUR today\n" in text("<p>Pay <b>12 EUR</b> today</p>", "a.xml")


def test_an_e_invoices_attachment_is_read():
    content = base64.b64encode(b"Timesheet").decode()
    written = f'<i><id>1</id><o mimeCode="text/plain" filename="t.txt">{content}</o></i>'
    [attachment] = read_bytes(written.encode(), "a.xml").attachments
    assert (attachment.name, attachment.document.pages[0].text) == ("t.txt", "Timesheet")


def test_a_files_own_entities_are_expanded_and_external_ones_never(tmp_path):
    (outside := tmp_path / "outside.txt").write_text("private")
    assert text('<!DOCTYPE a [<!ENTITY e "Acme">]><a>&e;</a>', "a.xml") == "a: Acme"
    written = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{outside.as_uri()}">]><a>See &e;</a>'
    document = read_bytes(written.encode(), "a.xml")
    assert (document.pages[0].text, document.partial) == ("a: See", True)


def test_entities_that_multiply_are_refused():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    written = f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e10;</a>'
    assert "not valid XML" in read_bytes(written.encode(), "a.xml").error


@pytest.mark.parametrize(
    "hidden",
    [
        "<p hidden>9</p>",
        "<p style='DISPLAY: none'>9</p>",
        "<p style='visibility:hidden'><b style='font-size:9px'>9</b></p>",
        "<p style='font-size:0px'>9</p>",
        "<p style='opacity:0'>9</p>",
        "<p style='position:absolute;left:-9999px'>9</p>",
        "<style>div > .x, #y {display:none}</style><div><p class='w x'>9</p></div><p id=y>9</p>",
        "<table><tr hidden><td>9</td></tr></table>",
        "<table><tbody style='visibility:hidden'><tr><td>9</td></tr></tbody></table>",
        "<del>9</del>",
        "<p style='text-decoration: line-through'>9</p>",
        "<p style='color:#FFF'>9</p>",
        "<dialog>9</dialog>",
        "<p style='position:absolute;clip:rect(0, 0, 0, 0)'>9</p>",
        "<style>[data-off], b + i {display:none}</style><p data-off>9</p><b></b><i>9</i>",
    ],
)
def test_hidden_html_is_left_out_with_a_warning(hidden):
    document = read_bytes(f"<body>{hidden}Total 12</body>".encode(), "a.html")
    assert document.pages[0].text == "Total 12"
    assert (len(document.warnings), document.partial) == (1, False)


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<script>9</script><noscript>9</noscript><!-- 9 --><input type=hidden value=9>a", "a"),
        ("<style>@media print {p {display:none}}</style><p>a</p>", "a"),
        ("<style>p {display:none} p.on {display:block}</style><p class=on>a</p>", "a"),
        ("<div style='font-size:0'><p style='font-size:9px'>a</p></div>", "a"),
        ("<h1>a</h1><p>b\n <b>c</b>d<br>e</p>", "a\nb cd\ne"),
        ("<html><body>a</body></html><p>b</p>", "a\nb"),
        ("<pre>a  12   345\nb</pre>", "a  12   345\nb"),
        ("1,000<sup>2</sup>", "1,000²"),
        ("<span style='margin-right:9px'>12</span><span>345</span>", "12 | 345"),
        ("<div style='display:flex'><div>Total</div> <div>12</div></div>", "Total\t12"),
        ("<div style='display:flex'><p>Tea<br>green</p><p>€12.00</p></div>", "Tea green\t€12.00"),
        ("<p>Qty 2<b style='float:right'>150.00</b>", "Qty 2 | 150.00"),
        ("<link rel=stylesheet href=a.css><i class=a>2</i><i class=b>150</i>.00", "2 | 150.00"),
        ("<p style='display:flex;flex-direction:column'><b>2</b><b>150</b>", "2\n150"),
        (
            f"<p style='{GRID}'><b>a</b> <b></b> <b>1</b> <b>c</b><b>2</b><b>3</b>",
            "a\t\t1\nc\t2\t3",
        ),
        ("<table><tr bgcolor=navy><td style='color:white'>a</table>", "a"),
        ("<input value=Ann><input type=checkbox checked>", "Ann ☒"),
        ("<select><option>a<option selected>b", "b"),
        ("<table><tr><td>a<td><td><p>b</p><p>c</p></table>", "a\t\tb c"),
        (
            "<table><tr><td rowspan=2>a<td colspan=2>b<td>c<tr><td>d<td>e<td>f</table>",
            "a\tb\t\tc\n\td\te\tf",
        ),
        (
            "<table><tr><td>x<td><table><tr><td>a<td>b<tr><td>c<td>d</table></table>",
            "x\na\tb\nc\td",
        ),
        ("<table><form><tr><td>a<td>b</tr></form></table>", "a\tb"),
        ("<font>" * 600 + "deep", "deep"),
    ],
    ids=lambda value: value[:30],
)
def test_html_reads_as_a_browser_shows_it(markup, expected):
    assert text(markup, "a.html") == expected


def test_a_page_is_read_in_the_encoding_it_declares():
    assert text("<meta charset=windows-1250><p>12 zł".encode("cp1250"), "a.html") == "12 zł"


@pytest.mark.parametrize(
    "declaration",
    [
        '<meta property="article:published_time" content="2026-02-11">',
        '<script type="application/ld+json">{"datePublished": "2026-02-11"}</script>',
    ],
)
def test_a_pages_own_account_of_itself_is_metadata(declaration):
    markup = (
        f'<title>News</title><link rel=canonical href="https://example.com/a">{declaration}<p>x'
    )
    document = read_bytes(markup.encode(), "a.html")
    assert document.pages[0].text == "x"
    assert document.metadata == {
        "title": "News",
        "url": "https://example.com/a",
        "published": "2026-02-11",
    }


def test_markdown_leaves_out_what_its_page_hides_or_strikes_out():
    document = read_bytes(b"<!-- $9 -->Fee ~~$1~~**$2** million, **net** `~~x~~`", "a.md")
    assert document.pages[0].text == "Fee $2 million, **net** `~~x~~`"
    assert document.warnings == ("hidden text was left out", "struck-out text was left out")


def test_a_short_text_that_ends_in_a_nul_is_not_taken_for_utf_16():
    assert read_bytes(b"Total 1250 EUR.\n\0", "a.txt").pages[0].text.strip() == "Total 1250 EUR."
