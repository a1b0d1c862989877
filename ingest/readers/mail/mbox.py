"""A mailbox, whose mails are the documents."""

import re

from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.mail import eml

_OPENING = re.compile(rb"^From \S+ .*\d{4}.*\n(?=[!-9;-~]+:)", re.MULTILINE)


def read(data: bytes) -> ReaderOutput:
    mails = [mail for mail in _OPENING.split(data) if mail.strip()]
    if len(mails) == 1:
        return eml.read(mails[0])
    return ReaderOutput(members=[(f"{n}.eml", mail) for n, mail in enumerate(mails, 1)])
