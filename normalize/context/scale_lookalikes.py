"""Find words that look like a scale but are not understood, such as "tkr", "Rm" and "tys. zł".

A figure that they may scale gets both readings, where it would else pass for being in full.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sourcemark.normalize.context.column_periods import follows_figure, without_periods
from sourcemark.normalize.lexicon.currencies import wordlike
from sourcemark.normalize.lexicon.folds import Index, as_index_words
from sourcemark.normalize.lexicon.heading_words import (
    WORDS_TOO,
    any_of,
    names_currency,
    rarer_money,
    scale_powers,
)
from sourcemark.normalize.lexicon.languages import LANGUAGES, in_any_language, spellings, table
from sourcemark.normalize.lexicon.number_words import number_words
from sourcemark.normalize.lexicon.phrases import word_before

_LONGEST_LINE = 400
_MOST_WORDS = 16  # in a sentence that gives the scale, as "Alla belopp anges i tkr"
_WORD = re.compile(r"[a-z]+")
_SCALE = re.compile(r"[a-z]+|000")
_ZEROS = re.compile(r"000(?<![\d.,]000)(?<!\d[ ']000)(?!\d|[.,]\d)")
_OF_ANYTHING = re.compile(r"(?: [a-z]{3,}){1,2}(?=\))")
_LIKE_A_ROW = re.compile(r"[^\d\t]+(?:\t+(?:\d\d?\.\d\d|[<>]?\d{1,3}(?:-\d{1,3}|\+)?)){2,}\t*")
_OTHER_SCRIPT = re.compile(r"[þ\u0370-\u1cff\u2e80-\ud7ff]")
_NUMERALS = "一二三四五六七八九十百千壹贰貳叁參肆伍陆陸柒捌玖拾佰仟"
_MONEY = r"([^\W\d_]{1,12}\$?|[^\w\s(),.|'*-])"
_MONEY_AFTER = re.compile(rf"\.? ?(?:of |de )?{_MONEY}")
_MONEY_BEFORE = re.compile(rf"(?<![^\W\d_]){_MONEY}\.?[ ']?\Z")
_FIGURE_NEXT = re.compile(r"\.? ?[-(]?\d")
_AMOUNT = re.compile(r"\d(?!\d{0,2}\)|\d{0,2},? ?[a-z]{3})")  # but not "6 months" or a footnote
_OPENS = re.compile(r"(?:\A|[\t(\[|:,>*]|  |\b(?:in|en|em|i|v|w|dalam)) ?\Z")
_CLOSES = re.compile(r"[.:]? ?(?:\Z|[\t)\]|,<*]|  |(?:unless|except|notes?)\b)")
_NAMED_COLUMN = re.compile(r"\t[^\t]*[a-z] ?\(\Z")  # "Usage (thousand gallons)"
_ROW = re.compile(r"\d\)?[ \t|]*(?:\n|\Z)")
_SPACED_WORD = re.compile(r" ?(?=[^\W\d])")


class Lookalike(NamedTuple):
    start: int
    end: int
    power: int  # the likeliest


def _by_power(lists: dict[str, str]) -> dict[str, int]:
    return {word: int(power) for power, words in lists.items() for word in spellings(words)}


@cache
def _alone() -> dict[str, int]:
    return _by_power(table("other_scales")["alone"])


@cache
def _any_alone() -> re.Pattern[str]:
    letter = "[a-zа-яα-ω]"
    return re.compile(rf"(?<!{letter}|[{_NUMERALS}]){any_of(_alone())}(?!{letter})")


@cache
def _beside() -> dict[str, int]:
    """The words that scale a currency beside them."""
    known = {
        w: power for w, power in scale_powers().items() if w not in WORDS_TOO - {"mil", "mill"}
    }
    return _by_power(table("other_scales")["beside_currency"]) | known | {"000": 3}


@cache
def _glued() -> dict[str, tuple[int, slice]]:
    """Each word such as "kztm", with its power and the place of its currency."""
    data = table("other_scales")["glued"]
    money = [m for m in rarer_money() if len(m) < 4 and _WORD.fullmatch(m)]
    found: dict[str, tuple[int, slice]] = {}
    for letters, power in _by_power(data["before"]).items():
        found |= {letters + m: (power, slice(1, None)) for m in money if len(m) == 3}
    for letters, power in _by_power(data["after"]).items():
        found |= {m + letters: (power, slice(len(m))) for m in money}
    return found


@cache
def _cues() -> tuple[frozenset[bytes], frozenset[bytes]]:
    """A word of each scale that stands alone, and the other words that may start a search."""
    alone = (max(words, key=len) for s in _alone() if (words := _WORD.findall(s)))
    return as_index_words(alone), as_index_words([*_beside(), *_glued()])


def _is_other_word(written: str) -> bool:
    return written in table("other_scales")["but_not"].split("|")


def _is_currency(page: Index, found: re.Match[str] | None, scale: str) -> bool:
    if not found:
        return False
    word, written = found[1], page.text[found.start(1) : found.end(1)]
    if names_currency(word):
        return len(scale) > 1 or (
            len(word) < 5 and not (scale == "t" and " " in found[0])
        )  # tonnes
    if word not in rarer_money() and f"{word}." not in rarer_money():
        return False
    if len(scale) == 1 and (word in wordlike() or len(word) != 3):  # "R M" are initials
        return False
    return len(word) > 3 or not word.isascii() or not written.islower() or word == "lei"


def _with_currency(page: Index, start: int) -> Lookalike | None:
    """The scale whose word starts there, with the currency that it touches or stands beside."""
    found = _SCALE.match(page.folded, start)
    if not found:
        return None
    word, end = found[0], found.end()
    if word in _beside():
        if word_before(page.folded, start) in in_any_language("units", "per") - {"a", "an"} | {"/"}:
            return None  # "Price per m €"
        counted = (
            word[5:]
            and page.folded[start - 1 : start] == "("
            and _OF_ANYTHING.match(page.folded, end)
        )
        if counted:  # "(million barrels)"
            return Lookalike(start, counted.end(), _beside()[word])
        after = _MONEY_AFTER.match(page.folded, end)
        if after and _is_currency(page, after, word):
            return Lookalike(start, after.end(), _beside()[word])
        before = _MONEY_BEFORE.search(page.folded, max(0, start - 16), start)
        if before and _is_currency(page, before, word):
            return Lookalike(before.start(), end, _beside()[word])
    elif word in _glued():
        (power, place), written = _glued()[word], page.text[start:end]
        code = written[place]
        if len(code) == 3:  # "TRYm", but neither "Allm" nor "MALL"
            cased = code.isupper() and not (written.isupper() and code.lower() in wordlike())
            cased = cased and (place.start or not written.isupper())
        else:
            cased = written.istitle()
        if cased and not _is_other_word(written):
            return Lookalike(start, end, power)
    return None


def _candidates(page: Index) -> Iterator[tuple[Lookalike, bool]]:
    """Each lookalike, and whether it can only be a scale."""
    alone, others = _cues()
    if page.words & alone or (not page.folded.isascii() and _OTHER_SCRIPT.search(page.folded)):
        for word in _any_alone().finditer(page.folded):
            written = page.text[word.start() : word.end()]
            initials = written.isupper() and len(written) < 5  # as "MKR" may be
            if not _is_other_word(written):
                yield Lookalike(*word.span(), _alone()[word[0]]), not initials
    zeros = [found.start() for found in _ZEROS.finditer(page.folded)]
    for start in page.offsets_of_any(page.words & others) + zeros:
        if found := _with_currency(page, start):
            yield found, False


def _ends_amount(folded: str, start: int) -> bool:
    """Whether a scale goes on from a number in digits or words, even on the line above."""
    before = folded[max(0, start - 30) : start]
    if before.endswith("\n") and "\t" not in before:
        before = before[:-1] + " "
    word = word_before(before, len(before))
    spelled = len(word) > 2 and any(number_words(name).knows(word) for name in LANGUAGES)
    return spelled or follows_figure(before, len(before))


def lookalikes(page: Index, understood: list[int]) -> list[Lookalike]:
    """Those that may head a table, given where the headings that are understood start."""
    folded, found = page.folded, []
    for one, plain in _candidates(page):
        start = folded.rfind("\n", max(0, one.start - _LONGEST_LINE), one.start) + 1
        line = folded[start : start + _LONGEST_LINE + 1].partition("\n")[0]
        if len(line) > _LONGEST_LINE or one.end > start + len(line):
            continue
        headed = bisect_left(understood, start) != bisect_left(understood, start + len(line))
        if headed and not _LIKE_A_ROW.fullmatch(line):  # "TEUR  12.25  12.24" passes for a row
            continue
        if _may_head(page, one, start, line, plain=plain):
            found.append(one)
    return sorted({one.start: one for one in found}.values())


def _may_head(page: Index, one: Lookalike, start: int, line: str, *, plain: bool) -> bool:
    """Whether it stands in a line with no amount, as a table's unit does, and figures follow."""
    bare, periods = without_periods(line)
    at, written = one.start - start, page.text[one.start : one.end]
    own = line[at : one.end - start]
    before, after = (words.replace(own, " ") for words in (bare[:at], bare[at + len(own) :]))
    if _AMOUNT.search(before) or _AMOUNT.search(after):
        return False
    if not _ROW.search(page.folded, start + len(line), start + len(line) + 4 * _LONGEST_LINE):
        return False
    only = not _WORD.search(before + after)
    beside_figure = _FIGURE_NEXT.match(line, one.end - start) or follows_figure(line, at)
    # One period is as likely the amount of "Salary 50-60 k€", or the room of "Rm 10-12".
    if beside_figure and periods < (1 if only and not re.fullmatch("[a-z]{2}", own) else 2):
        return False
    if plain:
        return len(_WORD.findall(line)) <= _MOST_WORDS
    if at == 0 and re.match("[a-z]{4}", own) and _ends_amount(page.folded, one.start):
        return False
    twice = page.text.count(written, start, start + len(line)) > 1
    if not _CLOSES.match(after) or not (twice or _OPENS.search(before)):
        return False
    # Among a header's other words it is for its own column, which `lookalike_in_name` finds.
    bracketed = before.endswith("(") and not _NAMED_COLUMN.search(before)
    return only or twice or periods > 0 or bracketed or "\t" not in line


def lookalike_in_name(name: str) -> Lookalike | None:
    """The one that a label or a header ends with, or has in brackets."""
    page = Index(name)
    for one, plain in _candidates(page):
        closes = _CLOSES.match(page.folded, one.end)
        if (plain or closes) and not _ends_amount(page.folded, one.start):
            return one
    return None


def lookalike_after(page: Index, position: int) -> Lookalike | None:
    """The one that comes next after a figure."""
    gap = _SPACED_WORD.match(page.folded, position)
    if not gap:
        return None
    word = _any_alone().match(page.folded, gap.end())
    if word and not _is_other_word(page.text[word.start() : word.end()]):
        return Lookalike(*word.span(), _alone()[word[0]])
    found = _with_currency(page, gap.end())
    # In "10 m €5" and "2 Rm 14", the letters belong to what follows.
    long = found and len(page.text[gap.end() : found.end].split()[0]) > 2
    return found if found and long and not _FIGURE_NEXT.match(page.folded, found.end) else None
