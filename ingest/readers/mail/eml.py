"""Mail in MIME form: its headers, the body that a mail program would show, and attachments."""

import base64
import re
from collections.abc import Sequence
from email import errors, message_from_bytes
from email.message import EmailMessage, Message
from typing import cast

from sourcemark.ingest.readers import ReaderOutput, Unreadable
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.mail import mbox
from sourcemark.ingest.readers.mail.message import HEADERS, POLICY, Mail
from sourcemark.ingest.readers.refusals import encrypted

_TNEF = b"\x78\x9f\x3e\x22"
_ANOTHER_MAIL = re.compile(r"^From .*\n[!-9;-~]+:", re.MULTILINE)
_CUT_SHORT = (errors.CloseBoundaryNotFoundDefect, errors.InvalidBase64LengthDefect)


def read(data: bytes) -> ReaderOutput:
    mails = mbox.mails(_as_mime(data))
    if len(mails) > 1:
        return ReaderOutput(members=[(f"{n}.eml", mail) for n, mail in enumerate(mails, 1)])
    message = parse(mails[0])
    smime = str(message.get_param("smime-type", "")).lower()
    if message.get_content_type() == "multipart/encrypted" or "enveloped" in smime:
        raise encrypted("save a decrypted copy from the mail program")
    # A browser's "From" and "Date" say who saved a page and when, which the page does not show.
    is_page = message.get_content_type() == "multipart/related" and (
        "Snapshot-Content-Location" in message
        or not ("@" in _header(message, "From") or "To" in message)
    )
    names = () if is_page else (*HEADERS, "Message-ID")
    _add_part(mail := Mail(), message)
    if _ANOTHER_MAIL.search(message.epilogue or ""):
        mail.lacks("more mails follow the first, and were not told apart; save each as EML")
    return mail.finished({name: _header(message, name) for name in names})


def parse(data: bytes) -> EmailMessage:
    data = _as_mime(data)
    # Some exports leave a mailbox's escaped line among the headers, where it would end them.
    head = re.split(rb"\n\r?\n", data, maxsplit=1)[0]
    data = re.sub(rb"(?m)^>From .*\n|\n>From .*\Z", b"", head) + data[len(head) :]
    return message_from_bytes(data, policy=POLICY)


def _as_mime(data: bytes) -> bytes:
    if data.startswith(_TNEF):
        from sourcemark.ingest.readers.mail import outlook, tnef

        data = outlook.as_mime(tnef.storages(data))
    if b"\0" in data[:4]:  # the whole file was saved as UTF-16
        data = decode(data).encode()
    if b"\n" not in data:  # as older Mac programs end lines
        data = data.replace(b"\r", b"\n")
    return data.removeprefix(b"\xef\xbb\xbf").lstrip()


def _header(message: Message, name: str) -> str:
    written = ", ".join(value for key, value in message.raw_items() if key.lower() == name.lower())
    if not written.isascii():
        written = decode(written.encode(errors="surrogateescape"))
    return str(POLICY.header_factory(name, re.sub(r"[\r\n]", "", written)))


def _add_part(mail: Mail, part: Message, *, related: Sequence[Message] = ()) -> None:
    kind = part.get_content_type()
    name = part.get_filename("")
    attached = part.get_content_disposition() == "attachment"
    if kind in ("message/rfc822", "message/global"):
        name = name if name.lower().endswith(".eml") else f"{name or 'message'}.eml"
        mail.files.append((name, _enclosed(part)))
    elif kind.startswith("message/") and part.is_multipart():  # a delivery report's fields
        mail.add_text("".join(map(str, _children(part))))
    elif kind == "multipart/alternative" and part.is_multipart():
        _add_richest(mail, _children(part))
    elif part.is_multipart():
        children = _children(part)
        for child in children:
            _add_part(mail, child, related=children if kind == "multipart/related" else ())
    elif kind.startswith("multipart/"):
        mail.lacks("its parts could not be told apart")
    elif kind in ("text/html", "text/plain") and not attached and not name:
        _add_body(mail, part, related)
    elif kind.endswith("pkcs7-mime") and name.lower() in ("", "smime.p7m"):
        _add_signed(mail, _bytes(part))
    elif (data := _bytes(part)).startswith(_TNEF):
        _add_winmail(mail, name or "winmail.dat", data)
    elif (kind.endswith("pkcs7-signature") or name.lower().endswith(".p7s")) and _has_content(data):
        mail.files.append((name or "attachment.p7s", data))
    elif not (related and kind == "text/css"):
        mail.add_file(name, kind, data, inline=bool(related) or _is_inline(part))
    if any(isinstance(defect, _CUT_SHORT) for defect in part.defects):
        mail.lacks("the mail is cut short, so its end may be missing")


def _add_signed(mail: Mail, envelope: bytes) -> None:
    from sourcemark.ingest.readers.archives import signed

    try:
        inside = parse(signed.content(envelope))
    except (Unreadable, ValueError):
        inside = EmailMessage()
    if "Content-Type" in inside:
        mail.remark(signed.UNCHECKED)
        _add_part(mail, inside)
    else:  # as a file of its own, it is read or gets its reason
        mail.files.append(("smime.p7m", envelope))


def _has_content(signature: bytes) -> bool:
    """Some programs put the document inside its signature, and still name that .p7s."""
    from sourcemark.ingest.readers.archives import signed

    try:
        return bool(signed.content(signature))
    except Exception:  # the library raises many kinds on what is no envelope
        return False


def _add_winmail(mail: Mail, name: str, data: bytes) -> None:
    """Outlook shows the wrapper's attachments as the mail's, and its body for a plain copy."""
    try:
        inside = parse(data)
    except Exception:  # as a file of its own, it gets its reason
        mail.files.append((name, data))
        return
    before = len(mail.bodies)
    _add_part(mail, inside)
    openings = [body.split(maxsplit=3)[:3] for body in mail.bodies[:2]]
    if before == 1 and openings[1:] == openings[:1]:
        del mail.bodies[0]


def _add_body(mail: Mail, part: Message, related: Sequence[Message]) -> None:
    try:
        text = _text(part)
    except Unreadable:
        mail.lacks("its body is not text")
        return
    if part.get_content_subtype() == "html":
        from sourcemark.ingest.readers.text.html import read_markup

        sheets = {
            _location(sheet): _text(sheet)
            for sheet in related
            if sheet.get_content_type() == "text/css" and _bytes(sheet).strip()
        }
        mail.take_in(rendered := read_markup(text, sheets))
        text = "\n".join(page.text for page in rendered.pages)
    mail.add_text(text)


def _location(part: Message) -> str:
    return str(part.get("Content-Location") or part.get("Content-ID", "")).strip("<> ")


def _is_inline(part: Message) -> bool:
    disposition = part.get_content_disposition()
    return disposition == "inline" or (disposition is None and "Content-ID" in part)


def _add_richest(mail: Mail, alternatives: list[Message]) -> None:
    """The last alternative that says anything is the one shown."""
    before = len(mail.bodies)
    alternatives = sorted(alternatives, key=lambda part: part.get_content_type() != "text/plain")
    for part in reversed(alternatives):
        is_body = part.is_multipart() or part.get_content_type() in ("text/plain", "text/html")
        if not is_body or len(mail.bodies) == before:
            _add_part(mail, part)


def _children(part: Message) -> list[Message]:
    return cast("list[Message]", part.get_payload())


def _bytes(part: Message) -> bytes:
    # The library decodes nothing if a space or a comment follows the encoding's name.
    if encoding := part.get("Content-Transfer-Encoding"):
        part.replace_header("Content-Transfer-Encoding", getattr(encoding, "cte", encoding))
    return cast("bytes", part.get_payload(decode=True) or b"")


def _enclosed(part: Message) -> bytes:
    data = _children(part)[0].as_bytes()
    encoded = str(part.get("Content-Transfer-Encoding", "")).strip().lower() == "base64"
    return base64.b64decode(data) if encoded and b":" not in data else data


def _text(part: Message) -> str:
    text = decode(_bytes(part), part.get_content_charset(""))
    if str(part.get_param("format", "")).lower() == "flowed":
        joint = "" if str(part.get_param("delsp", "")).lower() == "yes" else " "
        text = re.sub(r"(?<!\n--) \r?\n(?=[^>\r\n])", joint, text)
    return text
