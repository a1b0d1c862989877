import pytest

from sourcemark.ingest.read import read_bytes
from support.office import blank_picture, docx, opendocument


def text(data):
    document = read_bytes(data, "file")
    assert (document.error, document.partial) == (None, False)
    return document.pages[0].text


def run(words, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{words}</w:t></w:r>"


def paragraph(words):
    return f"<w:p>{run(words)}</w:p>"


def cell(words, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(words)}</w:tc>"


def test_tracked_insertions_are_in_and_deletions_out():
    deleted = "<w:del><w:r><w:delText>100</w:delText></w:r></w:del>"
    moved = f"<w:moveFrom>{run(' net')}</w:moveFrom>"
    row = f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr>{cell('gone')}</w:tr></w:tbl>"
    body = f"<w:p>{run('Fee ')}{deleted}<w:ins>{run('200')}</w:ins>{moved}</w:p>{row}"
    assert text(docx(body)) == "Fee 200"


def test_an_equations_fraction_and_exponent_do_not_run_into_one_number():
    half = f"<w:f><w:num>{run('1')}</w:num><w:den>{run('2')}</w:den></w:f>"
    power = f"<w:sSup><w:e>{run('10')}</w:e><w:sup>{run('3')}</w:sup></w:sSup>"
    assert text(docx(f"<w:p>{run('6')}{half}{run('% of ')}{power}</w:p>")) == "6 1/2% of 10³"


def test_a_content_control_gives_its_answer_and_not_its_prompt():
    filled = f"<w:sdt><w:sdtContent>{paragraph('Acme')}</w:sdtContent></w:sdt>"
    empty = (
        "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
        f"<w:sdtContent>{paragraph('Click here')}</w:sdtContent></w:sdt>"
    )
    assert text(docx(filled + empty)) == "Acme"


def test_a_text_box_is_read_once_after_its_paragraph():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = f"<w:p>{run('1')}<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>{run('2')}"
    assert text(docx(body + "</w:p>")) == "12\nBoxed"


def test_headers_footnotes_and_footers_are_read():
    data = docx(
        f'<w:p>{run("100")}<w:r><w:footnoteReference w:id="7"/></w:r></w:p><w:sectPr>'
        '<w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>',
        header=paragraph("Top"),
        footer=paragraph("Bottom"),
        footnotes=f'<w:footnote w:id="7">{paragraph("Before tax")}</w:footnote>',
    )
    assert text(data) == "Top\n\n100[1]\n\n[1] Before tax\n\nBottom"


def test_a_word_tables_cells_keep_their_columns():
    wrapped = f"<w:sdt><w:sdtContent>{cell('c')}</w:sdtContent></w:sdt>"
    wide = cell("d", '<w:gridSpan w:val="2"/>')
    rows = f"<w:tr>{cell('a')}{cell('')}{wrapped}</w:tr><w:tr>{wide}{cell('e')}</w:tr>"
    assert text(docx(f"<w:tbl>{rows}</w:tbl>")) == "a\t\tc\nd\t\te"


def test_hidden_text_and_field_codes_are_left_out():
    styled = run("8", '<w:rStyle w:val="Secret"/>')
    code = "<w:r><w:instrText>PAGE</w:instrText></w:r>"
    data = docx(
        f"<w:p>{run('Fee')}{run('9', '<w:vanish/>')}{styled}{code}</w:p>",
        styles='<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>',
    )
    assert text(data) == "Fee"
    assert read_bytes(data, "a.docx").warnings == ("hidden text was left out",)


@pytest.mark.parametrize(
    ("ground", "expected"), [("", "Fee"), ('<w:shd w:fill="000080"/>', "Fee 9")]
)
def test_white_text_is_content_only_on_a_coloured_ground(ground, expected):
    white = run(" 9", '<w:color w:val="FFFFFF"/>')
    assert text(docx(f"<w:p><w:pPr>{ground}</w:pPr>{run('Fee')}{white}</w:p>")) == expected


def test_old_style_form_fields_show_their_state():
    box = "<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"
    choice = (
        "<w:ddList><w:result w:val='1'/><w:listEntry w:val='A'/><w:listEntry w:val='B'/></w:ddList>"
    )
    fields = (f"<w:p><w:r><w:ffData>{field}</w:ffData></w:r></w:p>" for field in (box, choice))
    assert text(docx("".join(fields))) == "☒\nB"


def test_clauses_have_their_numbers():
    numbering = (
        '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:lvlText w:val="%1."/></w:lvl>'
        '<w:lvl w:ilvl="1"><w:numFmt w:val="lowerRoman"/><w:lvlText w:val="%1(%2)"/></w:lvl>'
        '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
        f"{run('x')}</w:p>"
        for depth in (0, 1, 1, 0, 1)
    )
    labels = [line.split("\t")[0] for line in text(docx(body, numbering=numbering)).split("\n")]
    assert labels == ["1.", "1(i)", "1(ii)", "2.", "2(i)"]


@pytest.mark.parametrize(("centimetres", "attachments"), [(3, []), (18, ["image.png"])])
def test_a_page_sized_picture_is_read_and_a_small_one_reported(centimetres, attachments):
    side = centimetres * 360_000
    picture = (
        f'<wp:inline><wp:extent cx="{side}" cy="{side}"/><a:blip r:embed="image"/></wp:inline>'
    )
    torn = blank_picture(900, 900)[:100]
    document = read_bytes(docx(paragraph("See") + f"<w:p>{picture}</w:p>", image=torn), "a.docx")
    assert [attachment.name for attachment in document.attachments] == attachments
    assert bool(document.warnings) != bool(attachments)


def test_an_opendocument_text_reads_as_shown():
    data = opendocument(
        "text",
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>100</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>\n"
        '<text:p>Fee<text:s/>200<text:span text:style-name="Secret">9</text:span><text:note>'
        "<text:note-citation>1</text:note-citation><text:note-body><text:p>Net</text:p>"
        "</text:note-body></text:note></text:p><table:table><table:table-row>"
        '<table:table-cell table:number-columns-repeated="2"/>'
        "<table:table-cell><text:p>a</text:p><text:p>b</text:p></table:table-cell>"
        "</table:table-row></table:table>",
        styles='<style:style style:name="Secret"><style:text-properties text:display="none"/>'
        "</style:style>",
        master="<style:master-page><style:header><text:p>Top</text:p></style:header>"
        "</style:master-page>",
    )
    assert text(data) == "Top\n\nFee 200[1]\n\t\ta b\n\n[1] Net"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (rb"{\*\generator X;}Soci\'e9t\'e9 12 \u8364?\par B", "Société 12 €\nB"),
        (rb"{\fonttbl{\f1\fcharset238 Arial;}}\f1 z\'b3", "zł"),
        (rb"\u-10179?\u-8704?\{\\\}", "😀{\\}"),
        (rb"Fee {\deleted 100}{\revised 200}{\v 9}", "Fee 200"),
        (rb"{\field{\*\fldinst HYPERLINK x}{\fldrslt Acme}}", "Acme"),
        (
            rb"{\footer Bottom}{\header Top}100{\super 1}{\footnote Net}",
            "Top\n\n100¹\n\nNet\n\nBottom",
        ),
        (rb"T\par\trowd\pard\intbl a\par b\cell\cell c\cell\row\pard d", "T\na b\t\tc\nd"),
        (rb"A{\shp{\*\shpinst{\sp{\sn x}}{\shptxt Boxed}}{\shprslt Boxed}}", "A\n\nBoxed"),
        (rb"$75{\up8 50} {\up8 12}{\up8 34}", "$75⁵⁰ 1234"),
        (rb"A{\*\blob\bin2 }}}B", "AB"),
        (
            rb"{\field{\*\fldinst {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} PEP",
            "☒ PEP",
        ),
        (rb"{\field{\*\fldinst {\*\formfield{\ffres1{\*\ffl A}{\*\ffl B}}}}{\fldrslt}}", "B"),
        (
            rb"\trowd\cellx900\cellx1800\cellx2700 Item\cell Debit\cell Credit\cell\row"
            rb"\trowd\cellx1800\cellx2700 Total\cell 5\cell\row",
            "Item\tDebit\tCredit\nTotal\t\t5",
        ),
    ],
)
def test_rich_text_reads_as_shown(body, expected):
    assert text(rb"{\rtf1\ansi\ansicpg1252 " + body + b"}") == expected


def test_rich_text_that_is_cut_short_is_partial():
    document = read_bytes(rb"{\rtf1{\info{\title Lease}{\creatim\yr2026\mo3\dy4}}Total 12", "a.rtf")
    assert (document.pages[0].text, document.partial) == ("Total 12", True)
    assert document.metadata == {"title": "Lease", "created": "2026-03-04"}
