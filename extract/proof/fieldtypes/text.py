"""Text: the document's own words, cut only between tokens."""

import re
from collections.abc import Iterator

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue, Unproved
from sourcemark.extract.proof.pieces import down_a_column
from sourcemark.extract.quotes import Offsets, cuts_token, escape, tidy
from sourcemark.normalize.typography import evened

# The space between two groups of a long number, as in an IBAN or "552 100 554".
_BETWEEN_GROUPS = re.compile(r"(?<=\d{3})[ \u00a0\u202f\u2009](?=\d{3,}(?![.,/:-]?\w))")


def read(content: Content, field: Field, claim: LocatedPointer) -> list[StatedValue]:
    if not any(map(str.isalnum, claim.words)):
        raise Unproved("the value holds no letter or digit")
    text = claim.page.text
    try:
        spans = [span for span in claim.spans() if not cuts_token(text, span)]
    except Unproved:
        if stacked := list(_stacked(claim)):
            return stacked
        raise
    if not spans:
        raise Unproved("the value starts or ends in the middle of a word or reference")
    return [_statement(text, span, claim.words) for span in spans]


def _stacked(claim: LocatedPointer) -> Iterator[StatedValue]:
    """One of two blocks that stand side by side, such as addresses."""
    words = escape(claim.words) if claim.placed else claim.words
    for span, written in down_a_column(claim.page, claim.start, claim.end, words):
        value = tidy(written, like=claim.words)
        basis = "Taken as written, down a column."
        yield StatedValue({evened(value).casefold(): value}, span, basis)


def _statement(text: str, span: Offsets, words: str) -> StatedValue:
    start, end = span
    value = tidy(text[start:end], like=words)
    statement = StatedValue({evened(value).casefold(): value}, span, "Taken as written.")
    if _BETWEEN_GROUPS.match(text, end) or _BETWEEN_GROUPS.match(text, max(start - 1, 0)):
        return statement.capped("to_verify", "more digits adjoin the value, so it may be cut short")
    return statement
