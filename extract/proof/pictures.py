"""A value that a model saw only in a page's picture: nothing proves it, so it is a candidate."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Finding, Pointer
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, Unproved

_REASON = "the text does not state it, so check it in the picture of page "
_PAGE = re.compile(rf"{_REASON}(\d+)")


def with_seen(
    content: Content, field: Field, finding: Finding, unproved: Sequence[Pointer]
) -> Finding:
    """The finding, unless a pointer at a page's picture gives a value that its text does not."""
    seen = {
        value: pointer.page
        for pointer in unproved
        if pointer.page in content.pictures and pointer.start is None
        for value in _values(content, field, pointer.value.strip())
        if value not in finding.readings
    }
    if not seen:
        return finding
    reason, candidates = f"{_REASON}{min(seen.values())}", (*seen, *finding.readings)
    unverified = replace(finding, status="unverified", confidence=None, value=None, basis=None)
    return replace(unverified, candidates=candidates, reason=reason)


def seen_on(finding: Finding) -> int | None:
    """The page whose picture a finding's candidate was seen in."""
    named = _PAGE.match(finding.reason or "")
    return int(named[1]) if named else None


def _values(content: Content, field: Field, words: str) -> list[Value]:
    """What the words would state on a page of their own, under the document's conventions."""
    alone = Content([page := Page(1, words)], {}, content.locale)
    alone.conventions = content.conventions
    claim = LocatedPointer(page, 0, len(words), words, True)
    with suppress(Unproved):
        stated = FIELD_TYPES[field.type].read(alone, field, claim)
        return [value for each in stated for value in each.values.values()]
    return []
