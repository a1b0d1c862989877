"""Find the values in a page, and read the one that some words point at."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from decimal import localcontext

from sourcemark.normalize.amounts import read_amount
from sourcemark.normalize.conventions import Conventions, survey
from sourcemark.normalize.dates import Refused, read_date
from sourcemark.normalize.folding import fold_page, letters_of
from sourcemark.normalize.identifiers import chain_end, identifier_end
from sourcemark.normalize.numerals import VULGAR
from sourcemark.normalize.passage import ARITHMETIC, Passage
from sourcemark.normalize.tables import (
    as_money,
    as_quantity,
    machine_date,
    magnitude,
    readings,
    under_heading,
    with_readings,
)
from sourcemark.normalize.values import Kind, Mention, Number

_DIGITS = re.compile(f"[0-9{VULGAR}][0-9]*+")
_WORD_START = re.compile(r"(?<![a-z0-9])[a-z0-9]")
_LONGEST_SPELLED = 300  # characters before a pointer in which a number in words may start


def find_mentions(text: str, locale: str | None = None) -> list[Mention]:
    """The dates, amounts of money and quantities in a text, in order."""
    return [found for found in scan(text, survey([text], locale)) if found.kind != "number"]


def scan(text: str, conventions: Conventions) -> list[Mention]:
    """Every value in a page, bare numbers included, in order and never overlapping."""
    passage = Passage(text, fold_page(text), conventions)
    found: list[Mention] = []
    previous, done = None, 0
    with localcontext(ARITHMETIC):
        for position in _openings(passage):
            if position < done:
                continue
            mention, done = _read(passage, position, previous, done)
            if mention:
                previous = mention
                found.append(
                    under_heading(passage, mention) if mention.kind == "money" else mention
                )
    return found


def _openings(passage: Passage) -> list[int]:
    """The offsets of digits, and of words that may start a value."""
    words = passage.lexicon.openers.finditer(letters_of(passage.folded))
    return sorted(
        found.start() for finds in (words, _DIGITS.finditer(passage.folded)) for found in finds
    )


def _read(
    passage: Passage, position: int, previous: Mention | None, done: int
) -> tuple[Mention | None, int]:
    """The mention at a position, if any, and how far the text has been dealt with."""
    in_digits = not passage.folded[position].isalpha()
    before = passage.at(position - 1) if position > done else " "
    if in_digits:
        if end := identifier_end(passage, position):
            return None, end
        if before in "qt" and not passage.at(position - 2).isalnum():
            if isinstance(quarter := read_date(passage, position - 1), Mention):
                return quarter, quarter.end
    elif before.isalnum():
        return None, done
    if not before.isalpha() or passage.behind(position, 4).endswith(("date", "dt")):
        date = read_date(passage, position)
        if isinstance(date, Refused):
            return None, date.end
        if date:
            return date, date.end
    start = position
    if in_digits and before in ".," and passage.at(position - 2) in " \t\n$€£(-":
        start -= (
            before == "."
            or passage.conventions.decimal.value == ","
            and passage.at(position - 2) != " "
        )
    amount = read_amount(passage, start, previous)
    if amount and amount.kind == "number":
        amount = _keyed_date(passage, amount) or amount
    if amount and amount.start >= (previous.end if previous else 0):
        return amount, amount.end
    return None, chain_end(passage, position) if in_digits else done


def _keyed_date(passage: Passage, number: Mention) -> Mention | None:
    if number.end - number.start < 5 or passage.at(number.end) not in "\t\n":
        return None
    return machine_date(passage, number.start, number.end)


def read_as(
    kind: Kind,
    text: str,
    start: int,
    end: int,
    conventions: Conventions,
    mentions: Sequence[Mention] | None = None,
) -> Mention | None:
    """What text[start:end] gives a field of this kind, read from the whole mention there."""
    if not 0 <= start < end <= len(text):
        return None
    if mentions is None:
        mentions = scan(text, conventions)
    passage = Passage(text, fold_page(text), conventions, kind)
    index = bisect_right(mentions, start, key=lambda mention: mention.end)
    touched = []
    while index + len(touched) < len(mentions) and mentions[index + len(touched)].start < end:
        touched.append(mentions[index + len(touched)])
    previous = mentions[index - 1] if index else None
    with localcontext(ARITHMETIC):
        if not touched:
            return _unscanned(passage, start, end, previous)
        if kind == "date":
            return _as_date(passage, touched, start, end)
        if len(touched) == 2 and _says_it_twice(passage, *touched):
            return _as_amount(passage, touched[1], previous)
        return _as_amount(passage, touched[0], previous) if len(touched) == 1 else None


def _says_it_twice(passage: Passage, first: Mention, second: Mention) -> bool:
    """Whether the two are one amount in words and in digits: "ten dollars ($10)"."""
    bracketed = passage.folded[first.end : second.start].strip() == "("
    return bracketed and first.value is not None and first.value == second.value


def _as_date(passage: Passage, touched: list[Mention], start: int, end: int) -> Mention | None:
    first = touched[0]
    if first.kind == "date":
        if len(touched) > 1:
            return None
        day = read_date(passage, first.start, timed=False)
        if (
            isinstance(day, Mention)
            and day.end < first.end
            and not passage.text[day.end : end].strip(" ,")
        ):
            return day
        return first
    if any(mention.kind != "number" for mention in touched):
        return None
    for position in (*(p for p in _word_starts(passage, start, first.start)), first.start):
        date = read_date(passage, position)
        if isinstance(date, Refused):
            return None
        if date and date.end >= touched[-1].end:
            return date
    return machine_date(passage, first.start, first.end) if len(touched) == 1 else None


def _as_amount(passage: Passage, mention: Mention, previous: Mention | None) -> Mention | None:
    if mention.kind == passage.wanted:
        return mention
    if mention.kind == "date":
        return None
    if passage.wanted == "number":
        return with_readings(mention, [Number(magnitude(value)) for value in readings(mention)])
    # Asked for its kind, "5 pounds" or "12 A" may read otherwise than it did in running text.
    for position in _word_starts(passage, mention.start, mention.end):
        again = read_amount(passage, position, previous)
        if (
            again
            and again.kind == passage.wanted
            and again.start <= mention.start
            and again.end >= mention.end
        ):
            return under_heading(passage, again) if again.kind == "money" else again
    if mention.kind != "number":
        return None
    return (
        as_money(passage, mention) if passage.wanted == "money" else as_quantity(passage, mention)
    )


def _unscanned(passage: Passage, start: int, end: int, previous: Mention | None) -> Mention | None:
    """A value that only a field's asking brings out, such as a number in words."""
    floor = max(previous.end if previous else 0, start - _LONGEST_SPELLED)
    done = 0
    for position in _word_starts(passage, floor, end):
        if position < done:
            continue
        in_digits = passage.folded[position].isdigit()
        if in_digits and (done := identifier_end(passage, position)):
            continue
        found: Mention | Refused | None
        if passage.wanted == "date":
            found = read_date(passage, position)
        else:
            found = read_amount(passage, position, previous)
        chain = chain_end(passage, position) if in_digits else 0
        done = max(found.end if found else 0, chain)
        if isinstance(found, Mention) and found.end > start and found.end >= chain:
            if any(char.isdigit() for char in passage.folded[found.end : end]):
                return None
            if (
                in_digits
                and passage.at(position - 1) in "-/"
                and passage.at(position - 2).isalnum()
            ):
                return None
            return found if found.kind == "date" else _as_amount(passage, found, previous)
    return None


def _word_starts(passage: Passage, start: int, end: int) -> Iterator[int]:
    return (found.start() for found in _WORD_START.finditer(passage.folded, start, end))
