from email.message import EmailMessage

import compressed_rtf
import pytest

from sourcemark.ingest.read import read_bytes
from support.office import blank_picture, compound, outlook, zipped

SENT = "Thu, 12 Mar 2026 23:30:00 -0500"
SHOWN = f"From: Zoé <zoe@example.com>\nTo: bo@example.com\nDate: {SENT}\nSubject: Échéance\n\n"


def mail(body="Total 12"):
    message = EmailMessage()
    message["From"], message["To"] = "Zoé <zoe@example.com>", "bo@example.com"
    message["Date"], message["Subject"] = SENT, "Échéance"
    message.set_content(body)
    return message


def read(message):
    return read_bytes(message.as_bytes(), "a.eml")


def test_headers_can_be_quoted_and_are_metadata_too():
    document = read(mail())
    assert document.pages[0].text == SHOWN + "Total 12"
    assert document.metadata["subject"] == "Échéance"
    assert document.metadata["date"] == document.metadata["published"]
    assert document.metadata["date"] == "2026-03-12T23:30:00-05:00"


@pytest.mark.parametrize(
    ("markup", "body"), [("<table><tr><td>Total<td>12</table>", "Total\t12"), ("<p>", "Total 12")]
)
def test_the_richest_alternative_that_says_anything_is_read(markup, body):
    message = mail()
    message.add_alternative(markup, subtype="html")
    assert read(message).pages[0].text == SHOWN + body


@pytest.mark.parametrize(
    ("charset", "encoding", "body"),
    [
        ("iso-8859-1", "cp1252", "Payé 12 €"),
        ("us-ascii", "utf-8", "Payé 12 €"),
        ("no-such", "utf-8", "Payé 12 €"),
        ("iso-8859-2", "iso-8859-2", "12 zł"),
    ],
)
def test_a_body_is_read_even_if_its_charset_is_misdeclared(charset, encoding, body):
    data = f"Subject: Reçu\nDate: soon\nContent-Type: text/plain; charset={charset}\n\n".encode()
    document = read_bytes(data + body.encode(encoding), "a.eml")
    assert document.pages[0].text == f"Date: soon\nSubject: Reçu\n\n{body}"
    assert "published" not in document.metadata


def test_attachments_are_read_at_every_depth_under_distinct_names():
    inner, outer = mail("Inner"), mail()
    inner.add_attachment(zipped({"a.csv": "a;b"}), "application", "zip", filename="all.zip")
    outer.add_attachment(inner)
    outer.add_attachment("one", filename="reçu.txt")
    outer.add_attachment("two", filename="reçu.txt")
    enclosed, *notes = read(outer).attachments
    assert [note.name for note in notes] == ["reçu.txt", "reçu (2).txt"]
    assert enclosed.document.pages[0].text == SHOWN + "Inner"
    [archive] = enclosed.document.attachments
    assert archive.document.attachments[0].document.pages[0].text == "a\tb"


def test_logos_and_signatures_are_reported_without_becoming_documents():
    message = mail()
    message.add_related(blank_picture(200, 60), "image", "png", cid="<logo>")
    message.add_attachment(b"\x30\x82", "application", "pkcs7-signature", filename="smime.p7s")
    message.add_attachment("BEGIN:VCARD", subtype="vcard", filename="zoe.vcf")
    document = read(message)
    assert (document.attachments, document.partial, len(document.warnings)) == ((), False, 3)


def test_a_large_inline_picture_is_a_document_only_if_it_holds_text():
    message = mail()
    message.add_related(blank_picture(600, 400), "image", "png", cid="<banner>")
    document = read(message)
    assert (document.attachments, document.partial) == ((), False)
    assert "holds no text" in document.warnings[0]


def test_a_mail_cut_short_is_partial():
    message = mail()
    message.add_attachment("x" * 500, filename="a.txt")
    assert read_bytes(message.as_bytes()[:-300], "a.eml").partial


def test_an_encrypted_mail_is_unreadable():
    data = (
        b"From: a@example.com\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nx"
    )
    assert "encrypted" in read_bytes(data, "a.eml").error


DATED = b"From zoe@example.com Thu Mar 12 23:30:00 2026\n"
OPENINGS = [DATED, b"From \n", DATED + b">" + DATED, b"From -\nX-Mozilla-Status: 0001\n>" + DATED]


@pytest.mark.parametrize("name", ["Inbox", "a.eml"])
@pytest.mark.parametrize("opening", OPENINGS)
def test_a_mailbox_is_a_container_of_its_mails(opening, name):
    bodies = ["From 1 May 2026 9:00\nTo: 3 May", "From accounts:\nFrom: Bo\nTo: Al", "Paid"]
    mails = [opening + mail(body).as_bytes() for body in bodies]
    mails[2] = opening + b"From: Bo\n\nPaid\n"
    for ending in (b"\n", b"\r\n", b"\r"):
        box = read_bytes(b"\n".join(mails).replace(b"\n", ending), name)
        texts = [m.document.pages[0].text for m in box.attachments]
        assert texts == [SHOWN + bodies[0], SHOWN + bodies[1], "From: Bo\n\nPaid"]
    alone = read_bytes(mails[0], name)
    assert (alone.pages[0].text, alone.partial) == (SHOWN + bodies[0], False)


def test_a_space_after_the_name_of_an_encoding_does_no_harm():
    data = b"From: Bo\nContent-Transfer-Encoding: quoted-printable \n\nTotal 12=\n50 =E2=82=AC"
    assert read_bytes(data, "a.eml").pages[0].text == "From: Bo\n\nTotal 1250 €"


def test_an_enclosed_mail_with_a_from_line_stays_enclosed():
    head = b"From: Bo\nContent-Type: multipart/mixed; boundary=b\n\n--b\n"
    outer = head + b"Content-Type: message/rfc822\n\n" + DATED + mail().as_bytes() + b"--b--\n"
    document = read_bytes(DATED + outer, "a.eml")
    assert ([m.name for m in document.attachments], document.partial) == (["message.eml"], False)
    assert read_bytes(outer + DATED + outer, "a.eml").partial


def test_an_outlook_file_reads_as_the_same_mail_would():
    enclosed = outlook(
        {0x0037: "Inner", 0x0039: 134_177_472_000_000_000, 0x1013: b"<p>Deep</p>"},
        header=24,
        attach=[{0x3707: "deep.txt", 0x3701: b"Deeper"}],
    )
    properties = {0x0037: "Échéance", 0x0C1A: "Zoé", 0x5D01: "zoe@example.com", 0x1000: "Total 12"}
    data = compound(
        outlook(
            properties | {0x007D: f"Date: {SENT}\r\n"},
            recip=[{0x0C15: 1, 0x39FE: "bo@example.com"}],
            attach=[
                {0x3707: "reçu.csv", 0x3701: b"a;b"},
                {0x3001: "Inner", 0x3701: enclosed},
                {0x3707: "logo.png", 0x3701: blank_picture(50, 50), 0x7FFE: 1},
            ],
        )
    )
    document = read_bytes(data, "a.msg")
    table, inner = document.attachments
    assert document.pages[0].text == SHOWN + "Total 12"
    assert (table.name, table.data, inner.name) == ("reçu.csv", b"a;b", "Inner.eml")
    assert inner.document.metadata["published"] == "2026-03-12T00:00:00+00:00"
    assert inner.document.pages[0].text.endswith("Subject: Inner\n\nDeep")
    assert inner.document.attachments[0].data == b"Deeper"
    assert read_bytes(data, "a.msg") == document


def test_an_outlook_body_kept_only_as_rich_text_is_read():
    data = compound(outlook({0x1009: compressed_rtf.compress(rb"{\rtf1 Total 12}")}))
    assert read_bytes(data, "a.msg").pages[0].text == "Total 12"


def test_a_body_that_is_not_text_costs_only_itself():
    message = mail()
    message.set_content("\x01\x02\x03\x04")
    message.add_attachment("Total 12", filename="a.txt")
    document = read_bytes(bytes(message), "a.eml")
    assert (document.partial, document.warnings) == (True, ("its body is not text",))
    assert document.attachments[0].document.pages[0].text == "Total 12"
