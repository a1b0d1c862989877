"""Tells apart the mails in a mailbox."""

import re
from itertools import pairwise

_HEADERS = rb"(?:(?:[!-9;-~]+:|[ \t]|>From ).*\n)*?"
# Not every program escapes a body's "From", so the line or its headers must show that it is more.
_OPENING = re.compile(
    rb"""^(?: --.+\n(?=content-)(?:[ \t]*+\S.*\n){1,20}\r?\nFrom[ ]  # opens an enclosed mail
    | (?P<line>(?-i:From)[ ](?:
        \S*[ ]+\w{3},?[ ]+(?:\w{3}[ ]+\d+|\d+[ ]\w{3}[ ]\d{4})[ ]+\d+:\d\d.*\n(?=>From|[!-9;-~]+:)
        | (?:(?:-|[^\s@]+@\S++|mailer-daemon)(?:[ ](?=.*\d{4}).*+)?)?[ \r]*\n(?=%b from:)
        | .*\n(?=%b (?:mime-version|message-id|return-path|x-mozilla-status):)
    )))"""
    % (_HEADERS, _HEADERS),
    re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)


def mails(data: bytes) -> list[bytes]:
    """Each mail, less the line that opens it. A file with no such first line is one mail."""
    if not data.startswith((b"From ", b">From ")):
        return [data]
    edges = [(0, 0), *(m.span() for m in _OPENING.finditer(data) if m["line"]), (len(data), 0)]
    return [data[start:end] for (_, start), (end, _) in pairwise(edges) if start < end]
