"""Words that a person points at, put to the same proof as an engine's pointer."""

import re
from collections.abc import Iterator
from itertools import chain

from sourcemark.domain.documents import Page
from sourcemark.domain.findings import Answer, Citation, Finding, Pointer
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value, canonical, to_json
from sourcemark.extract.content import Content
from sourcemark.extract.proof.evidence import examine, settle
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.proof.fieldtypes.choice import meaning
from sourcemark.extract.proof.kinds import signed
from sourcemark.extract.proof.places import Locator
from sourcemark.normalize.typography import evened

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
    return signed(field, settle(content, field, [evidence]))


def bears_on(field: Field, words: str, choice: str) -> bool:
    """Whether words from which a choice is judged hold that choice, or else name the field."""
    chosen, said = meaning(field, choice), evened(words).casefold()
    if any(meaning(field, each) == chosen for each in (words, *re.findall(r"\w{2,}", said))):
        return True
    spellings = (each for c in field.choices if c.name == chosen for each in (c.name, *c.spellings))
    name = field.name.rpartition(".")[2]
    known = (*spellings, *field.labels, name.replace("_", " "), *re.findall(r"[^\W_]{4,}", name))
    phrases = (re.escape(evened(each).casefold()) for each in known if len(each) > 1)
    return any(re.search(rf"(?<!\w){each}(?!\w)", said) for each in phrases)


def typed(content: Content, field: Field, words: str) -> Finding:
    """What a person types, read as the document would mean it or, failing that, on its own."""
    alone, within = (Content([Page(1, words)], {}, None) for _ in range(2))
    within.conventions = content.conventions
    found = read(within, field, 1, words, 0)
    return found if found.readings else read(alone, field, 1, words, 0)


def stating(content: Content, field: Field, value: Value, cited: Citation) -> Citation | None:
    """A place that states one of an ambiguous finding's candidates: the one cited, or another."""
    if FIELD_TYPES[field.type].allowed:
        here = read(content, field, cited.page, cited.quote, cited.start, canonical(value).lower())
    else:
        here = read(content, field, cited.page, cited.words, cited.words_start)
    others = (read(content, field, *place) for place in _likely(content, field, value, cited.page))
    wanted = to_json(value)  # to the same decimal places
    found = (each for each in chain([here], others) if wanted in to_json(each.readings))
    return next((each.citation for each in found), None)


def _likely(
    content: Content, field: Field, value: Value, near: int
) -> Iterator[tuple[int, str, int | None]]:
    if field.type == "text":
        yield near, canonical(value), None
        return
    for page in sorted(content.pages, key=lambda each: abs(each.number - near))[:_PAGES_SEARCHED]:
        for mention in content.mentions(page.number):
            if _figure(value) in map(_figure, mention.readings):
                yield page.number, page.text[mention.start : mention.end], mention.start


def _figure(value: Value) -> str:
    """A bare number may be read as an amount, so currencies and units are left to the proof."""
    return canonical(value).partition(" ")[0]
