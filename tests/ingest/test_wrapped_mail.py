import base64
import binascii
from email.message import EmailMessage

from sourcemark.ingest.read import read_bytes
from support.office import compound, outlook
from support.wrappers import signed, winmail

HEAD = b"From: a@example.com\nMIME-Version: 1.0\n"
SIGNED = signed(b"Content-Type: text/plain\r\n\r\nTotal 12")
UUENCODED = HEAD + b"\nSee it.\nbegin 644 a b.txt\n" + binascii.b2a_uu(b"Total 12".ljust(45))


def files(mail):
    return {each.name: each.data.strip() for each in mail.attachments}


def with_attachment(body, data, subtype, name):
    message = EmailMessage()
    message["From"] = "a@example.com"
    message.set_content(body)
    message.add_attachment(data, "application", subtype, filename=name)
    return read_bytes(message.as_bytes(), "a.eml")


def test_winmail_gives_the_mail_its_attachments_and_its_formatted_body():
    wrapper = winmail({"Reçu de mai.txt": b"Total 12"}, b"<p>The sum is <s>9</s>12")
    mail = with_attachment("The sum is 9 12", wrapper, "ms-tnef", "winmail.dat")
    assert mail.pages[0].text == "From: a@example.com\n\nThe sum is 12"
    assert files(mail) == files(read_bytes(wrapper, "x.dat")) == {"Reçu de mai.txt": b"Total 12"}


def test_a_body_that_winmail_does_not_repeat_is_kept():
    mail = with_attachment("Passed on", winmail({}, b"<p>Total 12"), "ms-tnef", "winmail.dat")
    assert mail.pages[0].text.endswith("Passed on\n\nTotal 12")


def test_winmail_cut_short_is_an_unreadable_attachment():
    mail = with_attachment("Hi", winmail({"a.txt": bytes(99)})[:-90], "ms-tnef", "winmail.dat")
    assert "corrupt" in mail.attachments[0].document.error


def test_a_body_inside_its_signature_is_the_mails_body():
    kind = b"Content-Type: application/x-pkcs7-mime\nContent-Transfer-Encoding: base64\n\n"
    saved = compound(outlook({0x1A: "IPM.Note.SMIME"}, attach=[{0x3701: SIGNED}]))
    for data in (HEAD + kind + base64.encodebytes(SIGNED), saved):
        mail = read_bytes(data, "a")
        assert mail.pages[0].text.endswith("Total 12")
        assert mail.warnings == ("it is signed, and the signature was not checked",)


def test_an_encrypted_body_is_never_passed_over():
    mail = with_attachment("Hi", signed(b"x", kind=3), "pkcs7-mime", "smime.p7m")
    assert "encrypted" in mail.attachments[0].document.error


def test_a_signature_beside_the_body_is_said_to_be_unchecked():
    mail = with_attachment("Hi", signed(b""), "pkcs7-signature", "smime.p7s")
    assert (mail.attachments, mail.warnings) == (
        (),
        ('"smime.p7s": the signature was not checked',),
    )


def test_a_signature_that_holds_its_document_is_an_attachment():
    mail = with_attachment("Hi", signed(b"Total 12"), "pkcs7-signature", "bill.txt.p7s")
    assert files(mail.attachments[0].document) == {"content.txt": b"Total 12"}


def test_a_uuencoded_file_leaves_the_body_and_becomes_an_attachment():
    mail = read_bytes((UUENCODED + b"`\nend\nBye").replace(b"\n", b"\r\n"), "a.eml")
    assert mail.pages[0].text.endswith("See it.\n\nBye")
    assert (files(mail), mail.partial) == ({"a b.txt": b"Total 12"}, False)
    assert read_bytes(UUENCODED, "a.eml").partial
