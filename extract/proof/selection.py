"""Words that a person points at, put to the same proof as an engine's pointer."""

from collections.abc import Iterator
from typing import Any

from sourcemark.domain.findings import Answer, Finding, Pointer
from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.proof.evidence import examine, settle
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.proof.places import Locator

_PERSON = Answer({}, {}, "")
# A candidate's place is only an aid, so the search for it is kept short.
_PAGES_SEARCHED = 12


def read(
    content: Content, field: Field, page: int, words: str, start: int | None, choice: str = ""
) -> Finding:
    """What the words state. Without `start` they are looked for, on `page` first.

    `choice` is the person's judgement of them, for a field that is a choice or a boolean.
    """
    value = choice if choice and FIELD_TYPES[field.type].allowed else words
    pointer = Pointer(page, words, value, start=start)
    evidence = examine(content, field, pointer, _PERSON, Locator(content).places(pointer))
    return settle(content, field, [evidence])


def readings(finding: Finding) -> tuple[Any, ...]:
    return (finding.value,) if finding.status == "found" else finding.candidates


def stating(content: Content, field: Field, value: Any, cited: Pointer) -> Finding | None:
    """A place that states one of an ambiguous finding's candidates: the one cited, or another."""
    here = read(content, field, cited.page, cited.quote, cited.start, str(value).lower())
    if not FIELD_TYPES[field.type].allowed and cited.value != cited.quote:
        here = read(content, field, cited.page, cited.value, _start_of_value(cited))
    if value in readings(here):
        return here
    others = (read(content, field, *place) for place in _likely(content, field, value, cited.page))
    return next((each for each in others if value in readings(each)), None)


def _start_of_value(cited: Pointer) -> int:
    return (cited.start or 0) + max(cited.quote.find(cited.value), 0)


def _likely(
    content: Content, field: Field, value: Any, near: int
) -> Iterator[tuple[int, str, int | None]]:
    if field.type == "text":
        yield near, value, None
        return
    for page in sorted(content.pages, key=lambda each: abs(each.number - near))[:_PAGES_SEARCHED]:
        for mention in content.mentions(page.number):
            stated = [mention.value] if mention.value else mention.candidates
            if _figure(value) in (_figure(each.to_json()) for each in stated):
                yield page.number, page.text[mention.start : mention.end], mention.start


def _figure(value: Any) -> Any:
    """A bare number may be read as an amount, so currencies and units are left to the proof."""
    return value.get("amount", value.get("magnitude")) if isinstance(value, dict) else value
