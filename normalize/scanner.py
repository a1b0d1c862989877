"""Walk through a page, and read a value wherever one may start."""

import re
from collections.abc import Iterator

from sourcemark.domain.values import Mention, Money, Quantity
from sourcemark.normalize.amounts import read_amount
from sourcemark.normalize.amounts.numerals import VULGAR
from sourcemark.normalize.amounts.scale_words import END_OF_RANGE
from sourcemark.normalize.candidates import doubted, magnitudes, with_readings
from sourcemark.normalize.common_forms import read_plain
from sourcemark.normalize.dates import NotADate, read_date
from sourcemark.normalize.dates.timestamps import keyed_date
from sourcemark.normalize.identifiers import chain_end, identifier_end
from sourcemark.normalize.lexicon.languages import in_any_language
from sourcemark.normalize.lexicon.phrases import word_before
from sourcemark.normalize.passage import Passage

Step = tuple[Mention | None, int]  # what was read, and how far the text has been dealt with

_DIGIT = re.compile(f"[0-9{VULGAR}]")
_SECOND_WORD = re.compile(r"[a-z]++[ \n]{1,3}+([a-z]++)")
_RANGE = re.compile(r"([1-9]\d{0,8})-(?=([1-9]\d{0,8})(?![\d/-]))")
_ROMAN_BEFORE = re.compile(r"(?<![a-z])(?:i{1,3}|iv)\.? \Z")
_KEY_ENDS = ("\t", "\n", ": ", ":", "=", "= ", '"')


def walk(passage: Passage) -> Iterator[Mention]:
    """Every value in a passage, in order and never overlapping."""
    folded = passage.folded
    words = iter([*passage.lexicon.openings(passage.index), len(folded)])
    previous, done, word, digit = None, 0, -1, -1
    while done < len(folded):
        while word < done:
            word = next(words)
        if digit < done:
            digit = found.start() if (found := _DIGIT.search(folded, done)) else len(folded)
        if digit == word:
            break
        if word < digit:
            mention, done = _at_word(passage, word, previous, done)
        elif mention := read_plain(passage, digit, done):
            done = mention.end
        else:
            mention, done = _at_digit(passage, digit, previous, done)
        if mention:
            if previous:
                if mention.start - previous.end <= 3 and _contradicts(passage, previous, mention):
                    previous, mention = _both_ambiguous(previous, mention)
                yield previous
            previous = mention
    if previous:
        yield previous


def _at_word(passage: Passage, position: int, previous: Mention | None, done: int) -> Step:
    folded, lexicon, nothing = passage.folded, passage.lexicon, (None, position + 1)
    second = _SECOND_WORD.match(folded, position)
    alone = second and second[1] not in lexicon.sequels and not lexicon.is_compound(second[1])
    if alone and not lexicon.currencies.before(folded, position, done):
        return nothing  # "may be", "third party"
    if position > done and passage.at(position - 1).isalnum():
        return nothing
    roman = _ROMAN_BEFORE.search(folded, max(done, position - 5), position)  # "II. Quartal"
    date = (roman and read_date(passage, roman.start())) or read_date(passage, position)
    if date:
        return (date if isinstance(date, Mention) else None), date.end
    amount = read_amount(passage, position, previous)
    return (amount, amount.end) if amount and amount.start >= done else nothing


def _at_digit(passage: Passage, position: int, previous: Mention | None, done: int) -> Step:
    if end := identifier_end(passage, position):
        return None, end
    before = passage.folded[position - 1] if position > done else " "
    date: Mention | NotADate | None = None
    if before in "qth" and not passage.at(position - 2).isalnum():
        date = read_date(passage, position - 1)
    elif before in " \t\n" or not _is_in_reference(passage, position, done):
        date = read_date(passage, position)
    if date:
        return (date if isinstance(date, Mention) else None), date.end
    start = position - (before in ".," and _opens_number(passage, position - 1))
    amount = read_amount(passage, start, previous)
    if amount and amount.kind == "number" and amount.end - amount.start >= 5:
        keyed = position == 0 or passage.folded.endswith(_KEY_ENDS, 0, position)
        if keyed and passage.ends_cell(amount.end):
            amount = keyed_date(passage, amount.start, amount.end) or amount
    if amount and amount.start >= (previous.end if previous else 0):
        return amount, amount.end
    upper = None if before.isalnum() or before in "-/" else _upper_end(passage, position, previous)
    return (upper, upper.end) if upper else (None, chain_end(passage, position))


def _is_in_reference(passage: Passage, position: int, floor: int) -> bool:
    """Whether digits are joined to letters, as in "INV-2026-03-12" but not "Date-12/03/2026"."""
    folded = passage.folded
    joint = position - (folded[position - 1] in "-/_")
    if joint <= floor or not folded[joint - 1].isalpha():
        return folded[position - 1] in "#_"
    word = word_before(folded, joint)
    if word == "dt" or word.endswith(tuple(in_any_language("dates", "keys"))):
        return False
    # Between the parts of a reference stands the same mark throughout.
    same_mark = folded[joint] in folded[position : position + 5]
    return joint == position or same_mark or passage.text[joint - 1].isupper()


def _opens_number(passage: Passage, mark: int) -> bool:
    """Whether a point or a comma is the start of ".99"."""
    before = passage.at(mark - 1)
    if passage.folded[mark] == ".":
        return before in " \t\n$£(-"
    return before in "\t\n$€£(-" and passage.conventions.decimal.value == ","


def _upper_end(passage: Passage, position: int, previous: Mention | None) -> Mention | None:
    """The "20 kg" of "10-20 kg", or the last day of "12-15 March 2026"."""
    span = _RANGE.match(passage.folded, position)
    if not span or int(span[1]) >= int(span[2]) or passage.follows_document(position):
        return None
    upper = read_date(passage, span.end()) or read_amount(passage, span.end(), previous)
    if not isinstance(upper, Mention) or passage.folded[upper.start : upper.end].isdigit():
        return None
    return doubted(upper, END_OF_RANGE)


def says_again(passage: Passage, first: Mention, second: Mention) -> bool:
    """Whether one is in words and the other in digits, in brackets: "ten dollars ($10)"."""
    if first.kind != second.kind or passage.folded[first.end : second.start].strip() != "(":
        return False
    in_digits = [bool(_DIGIT.search(passage.folded, m.start, m.end)) for m in (first, second)]
    return in_digits[0] != in_digits[1] and passage.at(second.end) == ")"


def _contradicts(passage: Passage, first: Mention, second: Mention) -> bool:
    if first.kind == "date" or not says_again(passage, first, second):
        return False
    match first.readings[0], second.readings[0]:
        case Money(_, one), Money(_, other) if one and other and one != other:
            return False
        case Quantity(_, one), Quantity(_, other) if one != other:
            return False
    return not set(magnitudes(first)) & set(magnitudes(second))


def _both_ambiguous(first: Mention, second: Mention) -> tuple[Mention, Mention]:
    both, why = first.readings + second.readings, "the words and the digits differ"
    return with_readings(first, both, why), with_readings(second, both, why)
