"""The finding for an identity paper's expiry, in a file that may hold other papers too."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date
from sourcemark.extract.content import Content
from sourcemark.extract.kinds.papers import LONGEST_TITLE, is_identity, is_identity_title
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.proof.evidence import Evidence, ambiguous, settle


def expiry(
    content: Content, field: Field, evidence: Sequence[Evidence], silence: Finding
) -> Finding:
    """The finding from the places on an identity paper. Where that is in doubt, a person picks."""
    by_paper: dict[bool | None, list[Evidence]] = {True: [], None: [], False: []}
    for piece in evidence:
        for place, statement in piece.statements:
            end = statement.span[1] if statement.span else place.end
            own = replace(piece, statements=[(place, statement)])
            by_paper[is_identity(content, place.page, end)].append(own)
    unproved = [piece for piece in evidence if not piece.statements]
    if by_paper[True] or not any(by_paper.values()):
        found = settle(content, field, by_paper[True] + by_paper[None] + unproved)
        others = _other_expiries(content, field, found) if found.status == "found" else ()
        reason = "the file holds another identity paper, with another date"
        return ambiguous(found, reason, *found.readings, *others) if others else found
    # A file may hold an identity paper beside the other paper that was pointed at.
    lines = (line for page in content.pages for line in page.text.split("\n"))
    if not (by_paper[None] or unproved or any(map(is_identity_title, lines))):
        return replace(silence, reason=silence.reason or "its date is not an identity paper's")
    found = settle(content, field, by_paper[None] or by_paper[False])
    return ambiguous(found, "nothing shows that this date is an identity paper's", *found.readings)


def _other_expiries(content: Content, field: Field, found: Finding) -> list[Date]:
    """Dates that nobody pointed at, under the same words as the one found or under a label."""
    dates = [
        (page.number, each.end, _caption(page.text, each.start), each.readings)
        for page in content.pages
        for each in content.mentions(page.number)
        if each.kind == "date"
    ]
    cited = found.citation or Citation(0, None, None, "")
    ends = range((cited.start or 0) + 1, (cited.end or 0) + 1)
    captions = {key_of(label) for label in field.labels} | {
        caption
        for page, end, caption, values in dates
        if page == cited.page and end in ends and found.value in values
    }
    return [
        value
        for page, end, caption, values in dates
        if caption and caption in captions and found.value not in values
        if is_identity(content, page, end)
        for value in values
        if isinstance(value, Date)
    ]


def _caption(text: str, start: int) -> str:
    """The words before a date on its line, or those above a date that stands alone."""
    *above, before = text[max(start - 2 * LONGEST_TITLE, 0) : start].split("\n")
    if not before.strip() and above and "\t" not in above[-1] and not re.search(r"\d", above[-1]):
        before = above[-1]
    return key_of(before)
