"""Text: the document's own words, cut only between tokens."""

import re
from typing import TYPE_CHECKING

from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue, Unproved
from sourcemark.extract.quotes import Offsets, cuts_token, tidy
from sourcemark.normalize.typography import fold

if TYPE_CHECKING:
    from sourcemark.domain.spec import Field

# The space between two groups of a long number, as in an IBAN or "552 100 554".
_BETWEEN_GROUPS = re.compile(r"(?<=\d{3})[ \u00a0\u202f\u2009](?=\d{3,}(?![.,/:-]?\w))")


def read(content: Content, field: "Field", claim: LocatedPointer) -> list[StatedValue]:
    if not any(map(str.isalnum, claim.words)):
        raise Unproved("the value holds no letter or digit")
    text = claim.page.text
    spans = [span for span in claim.spans() if not cuts_token(text, span)]
    if not spans:
        raise Unproved("the value starts or ends in the middle of a word or reference")
    return [_statement(text, span, claim.words) for span in spans]


def _statement(text: str, span: Offsets, words: str) -> StatedValue:
    start, end = span
    value = tidy(text[start:end], like=words)
    statement = StatedValue({fold(value).casefold(): value}, span, "Taken as written.")
    if _BETWEEN_GROUPS.match(text, end) or _BETWEEN_GROUPS.match(text, max(start - 1, 0)):
        return statement.capped("to_verify", "more digits adjoin the value, so it may be cut short")
    return statement
