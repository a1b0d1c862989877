"""Choices and booleans: judged from a real quote, or read from a listed spelling."""

import re
from functools import lru_cache

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue, Unproved
from sourcemark.extract.quotes import Offsets, cuts_token
from sourcemark.normalize.lexicon.languages import table
from sourcemark.normalize.typography import evened

# The words from a line's start, a cell's or a colon, to the next of those or a full stop. Only a
# spelling that fills one is read literally: "not active" and "A client" state no status.
_ENTRY = re.compile(r"[^\s:=|;](?:[^\t\n:=|;]*[^\s:=|;.,])?")
_WORD_OR_TICK = re.compile(r"[^\s.,;:]+")
# How far around the quote to look for the rest of its first and last entries.
_MARGIN = 80


def names(field: Field) -> list[str]:
    return [choice.name for choice in field.choices] or ["true", "false"]


def meaning(field: Field, words: str) -> str | bool | None:
    """The choice or truth that these words are a spelling of."""
    return _meanings(field).get(_key(words))


def read(content: Content, field: Field, claim: LocatedPointer) -> list[StatedValue]:
    meanings = _meanings(field)
    chosen = meaning(field, claim.words)
    if chosen is None:
        allowed = "one of the field's choices" if field.choices else "true or false"
        raise Unproved(f"the value is not {allowed}")

    if not _says_something(claim):
        raise Unproved("the quote holds no whole word to judge from")

    spelt = _spelt_out(claim, meanings)
    statement = StatedValue({chosen: chosen}, spelt.get(chosen), "Judged from the quote.")
    if chosen in spelt and claim.placed:
        return [StatedValue(statement.values, statement.span, "Read from a listed spelling.")]
    if spelt and chosen not in spelt:
        if not field.choices:  # "Sanctioned: no" may rightly make a field named `clear` true
            return [statement.capped("to_verify", "the quote's own yes or no says the opposite")]
        quote = _key(claim.page.text[claim.start : claim.end])
        own = "|".join(re.escape(words) for words, name in meanings.items() if name == chosen)
        if not re.search(rf"(?<!\w)(?:{own})(?!\w)", quote):
            raise Unproved("the quote states another of the field's choices")
        return [statement.capped("to_verify", "the quote also states another of the choices")]
    return [statement.capped("inferred", "it was judged from the quote, not read from it")]


def _says_something(claim: LocatedPointer) -> bool:
    text = claim.page.text
    words = _WORD_OR_TICK.finditer(text, claim.start, claim.end)
    return (
        claim.placed
        or " " in text[claim.start : claim.end]
        or any(not cuts_token(text, word.span()) for word in words)
    )


def _spelt_out(claim: LocatedPointer, meanings: dict[str, str | bool]) -> dict[str | bool, Offsets]:
    entries = _ENTRY.finditer(claim.page.text, max(claim.start - _MARGIN, 0), claim.end + _MARGIN)
    return {
        meanings[words]: entry.span()
        for entry in entries
        if claim.start <= entry.start()
        and entry.end() <= claim.end
        and (words := _key(entry[0])) in meanings
    }


@lru_cache(maxsize=512)
def _meanings(field: Field) -> dict[str, str | bool]:
    if not field.choices:
        listed = table("booleans").items()
        return {word: truth == "true" for truth, words in listed for word in words.split("|")}
    return {_key(words): c.name for c in field.choices for words in (c.name, *c.spellings)}


def _key(words: str) -> str:
    return evened(words).casefold()
