"""Numbers written in words."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import Literal, NamedTuple

from sourcemark.normalize.candidates import times_ten_to
from sourcemark.normalize.lexicon.languages import LANGUAGES, meanings, spellings, table
from sourcemark.normalize.lexicon.phrases import word_before

NumberWordRole = Literal["small", "hundred", "scale", "ordinal", "ending", "and", "stem"]

_WORD = re.compile(r"(?:-\n?| {0,6}+\n? {0,12}+)([a-z]{1,120}+|&)(?![a-z])")
_AFTER_COMMA = re.compile(r",(?= )")
_CHEQUE_CENTS = re.compile(r" {1,3}(\d\d|no|xx)/100(?:ths)?\b")
_DIGIT_FRACTION = re.compile(r" ([1-7])/([2348])(?![\d/])")
_WORDS_BEFORE = re.compile(r"(?<![a-z])([a-z]+)(,? |-| ([a-z]{1,3}|&) )\Z")
_QUARTER_OF = re.compile(r"(?<=a quarter) of a ")
_MISTAKEN_FOR = {"l": "i", "i": "l", "o": "a", "a": "e"}
_LONGEST_WORD = 120
_LOOK_BACK = 30
_MOST_PIECES = 60  # more than the longest number below a thousand trillion needs


class NumberPiece(NamedTuple):
    """The smallest part of a number word: "zwei", "und" and "zwanzig" in "zweiundzwanzig"."""

    role: NumberWordRole
    value: int
    end: int  # where its word ends, or -1 inside a word


class Spelled(NamedTuple):
    """A whole number that some pieces make."""

    value: int
    pieces: int
    end: int
    ordinal: bool


class NumberWords:
    """One language's number words."""

    def __init__(self, language: str) -> None:
        data = table(language)["numbers"]
        self.compounds: bool = data.get("compounds", False)
        self._units_first: bool = data.get("units_first", False)
        self._vigesimal: bool = data.get("vigesimal", False)
        self._articles = spellings(data.get("article", ""))
        self._and = spellings(data["and"])
        self._point = spellings(data["point"])
        self._commas: bool = data.get("commas", False)
        self._oh = spellings(data.get("oh", ""))
        self._of = spellings(data.get("of", ""))
        self._one_and_a_half = spellings(data.get("one_and_a_half", ""))
        self._fractions = {w: int(n) for n, ws in data["fractions"].items() for w in spellings(ws)}
        rows: list[tuple[NumberWordRole, int, str]] = [
            ("and", 0, data["and"]),
            ("ending", 0, data.get("ordinal_endings", "")),
            *(("stem", int(n), stem) for n, stem in data.get("stems", {}).items()),
            *(("scale", 10 ** int(n), word) for n, word in data["scales"].items()),
        ]
        series: list[tuple[NumberWordRole, str, list[int]]] = [
            ("ordinal", "ordinals", [*range(1, 21), 30]),
            ("small", "units", [*range(20)]),
            ("small", "tens", [*range(20, 100, 10)]),
            ("hundred", "hundreds", [*range(100, 1000, 100)]),
        ]
        for role, key, values in series:
            rows += [(role, n, word) for n, word in zip(values, data[key].split(), strict=False)]
        self._pieces = {w: (role, n) for role, n, ws in rows for w in spellings(ws) if w != "-"}
        # Only the first spelling of a thousand stands alone: "mille euros", never "milliers".
        self._thousand = spellings(data["scales"]["3"])[0]
        self._lengths = sorted({len(word) for word in self._pieces}, reverse=True)
        self._split = lru_cache(maxsize=4096)(self._split_word)
        self.openers = frozenset(
            [word for word, (role, _) in self._pieces.items() if role not in ("and", "ending")]
            + [word for word, denominator in self._fractions.items() if denominator == 2]
            + self._one_and_a_half
        )
        self.vocabulary = frozenset(
            [*self._pieces, *self._fractions, *self._point, *self._articles, "con"]
        )

    @cached_property
    def _misspelt(self) -> frozenset[str]:
        large = (w for w, (role, n) in self._pieces.items() if n >= 20 and role != "ordinal")
        return frozenset(slip for word in large if len(word) > 5 for slip in _slips(word))

    def knows(self, word: str) -> bool:
        """Whether a word is a number, or part of one."""
        pieces = self._split(word)
        if pieces and pieces[0][0] not in ("and", "ending"):
            return True
        return self.compounds and self._glued_half(word) is not None

    def may_start(self, word: str) -> bool:
        """Whether a number may start with a word, as with "a" in "a quarter"."""
        return word in self.vocabulary or word in self._one_and_a_half or self.knows(word)

    def _split_word(self, word: str) -> tuple[tuple[NumberWordRole, int], ...]:
        if len(word) > _LONGEST_WORD:
            return ()
        if word in self._pieces:
            return () if self._pieces[word][0] == "stem" else (self._pieces[word],)
        for length in self._lengths if self.compounds else ():
            head = self._pieces.get(word[:length]) if length < len(word) else None
            if head and (rest := self._split(word[length:])):
                role, value = head
                if role == "stem":
                    role = "hundred" if value == 100 else "small"
                return ((role, value), *rest)
        return ()

    def pieces(self, folded: str, position: int) -> list[NumberPiece]:
        """The run of number words that comes next."""
        found: list[NumberPiece] = []
        while len(found) < _MOST_PIECES and (word := _WORD.match(folded, position)):
            parts = self._split(word[1])
            if not parts or parts[0][0] == "ending":
                break
            position = word.end()
            found += [NumberPiece(role, value, -1) for role, value in parts[:-1]]
            found.append(NumberPiece(*parts[-1], position))
            if self._commas and parts[-1][0] == "scale" and _AFTER_COMMA.match(folded, position):
                position += 1  # "one million, two hundred thousand"
        return found

    def wholes(self, pieces: list[NumberPiece]) -> Iterator[Spelled]:
        """Each whole number that the first few pieces make, the shortest first."""
        scaled: list[int] = []  # the thousands, millions and so on that are complete
        scaled_by: list[int] = []
        group, room, last = 0, 100, ""  # `room` is the bound on what may still be added
        for count, (role, value, end) in enumerate(pieces, 1):
            low = group % 100
            if role == "and":
                if last in ("", "and"):
                    return
                last = role
                continue
            if role in ("small", "ordinal"):
                if self._vigesimal and value == 20 and low == 4 and last == "small":
                    group, room = group + 76, 20
                elif self._units_first and last == "and" and 0 < low < 10 and value >= 20:
                    group, room = group + value, 0
                elif value < room and (value or not last):
                    if last == "and" and low and self._articles:
                        return  # "between twenty and five"
                    group, room = group + value, self._room_after(value)
                else:
                    return
            elif role == "hundred":
                if group >= 100 or (group and (value > 100 or last == "and")):
                    return
                group, room = (group or 1) * value, 100
            elif role == "scale":
                while scaled and scaled[-1] < value:
                    group += scaled.pop()
                if last == "and" or (not group and last) or value in scaled_by:
                    return
                scaled.append((group or 1) * value)
                scaled_by = [size for size in scaled_by if size > value] + [value]
                group, room = 0, 100
            last = role
            ordinal = role in ("ordinal", "ending")
            yield Spelled(sum(scaled) + group, count, end, ordinal)
            if ordinal and value not in (10, 20, 30):
                return

    def _room_after(self, value: int) -> int:
        if self._vigesimal and value in (10, 60):
            return 20 if value == 60 else 10
        return 10 if value >= 20 and not self._units_first else 0

    def years(self, folded: str, position: int) -> Iterator[tuple[int, int]]:
        """Each year that comes next, in full or as "nineteen eighty-six", with its end."""
        pieces = self.pieces(folded, position)
        for head in self.wholes(pieces):
            if 1800 <= head.value < 2200 and head.end > 0 and not head.ordinal:
                yield head.value, head.end
            elif 18 <= head.value <= 20 and not head.ordinal:
                rest = pieces[head.pieces :]
                joined = bool(rest) and rest[0].role == "and"
                for tail in self.wholes(rest[joined:]):
                    if (1 if joined else 10) <= tail.value < 100 and tail.end > 0:
                        yield head.value * 100 + tail.value, tail.end

    def number(self, folded: str, position: int) -> tuple[Decimal, int] | None:
        """The number that comes next, fraction and decimals included, with its end."""
        word, after = next_word(folded, position)
        if word in self._one_and_a_half:
            return Decimal("1.5"), after
        before = folded[max(0, position - 12) : position].split()
        if part := self._fraction(folded, position):
            return None if before and before[-1] in self._and and word in self._fractions else part
        if self.compounds and word not in self._pieces and (found := self._glued_half(word)):
            return found, after
        pieces = self.pieces(folded, position)
        whole = self._longest(pieces)
        if whole is None or whole.ordinal:
            return None
        bare = pieces[0].role in ("hundred", "scale") and word in self._pieces
        if bare and not (self._may_open(word, before) or self.added_fraction(folded, after)):
            return None
        value, end = Decimal(whole.value), whole.end
        if cents := _CHEQUE_CENTS.match(folded, end):
            return value + cheque_cents(cents), cents.end()
        if part := self.added_fraction(folded, end):
            last = pieces[whole.pieces - 1]
            of_scale = last.role == "scale" and "/" not in folded[end : part[1]]
            added = times_ten_to(part[0] * last.value, 0) if of_scale else part[0]
            return value + added, part[1]
        word, after = next_word(folded, end)
        if word in self._point and (decimals := self._decimals(folded, after)):
            return Decimal(f"{value}.{decimals[0]}"), decimals[1]
        return value, end

    def is_tail(self, folded: str, position: int, floor: int) -> bool:
        """Whether a number only ends a longer one: "nineteen ninety-nine", "hundred and fifty"."""
        before = _WORDS_BEFORE.search(folded, max(floor, position - _LOOK_BACK), position)
        if before and before[3] and before[3] not in self._and:
            before = _WORDS_BEFORE.match(folded, before.start(3), position)
        head = self._split(before[1]) if before else ()
        if before and not head and before[1] in self._oh:  # "one oh five"
            earlier = word_before(folded, max(0, before.start() - 1))
            return self.knows(earlier) or earlier in (*self._point, *self._oh)
        if before and not head and before[1] in self._misspelt:  # "ninty five"
            return True
        if not before or not head or not (number := self.number(folded, position)):
            return False
        role, size = head[-1]
        if role in ("hundred", "scale"):
            return number[0] < size
        article = size == 1 and not self._articles
        counted = folded.startswith("-", number[1])  # "two thirty-day periods"
        return role == "small" and before[2] in (" ", "-") and not (article or counted)

    def _longest(self, pieces: list[NumberPiece]) -> Spelled | None:
        """The longest number, but only the first of "between one million and two million"."""
        wholes = [whole for whole in self.wholes(pieces) if whole.end > 0]
        unused = pieces[wholes[-1].pieces :] if wholes else []
        if unused and unused[0].role in ("hundred", "scale"):
            wholes = [whole for whole in wholes if pieces[whole.pieces].role == "and"]
        return wholes[-1] if wholes else None

    def _may_open(self, word: str, before: list[str]) -> bool:
        """Tell "a hundred" and "mille" from "several hundred", "half of a million", "milliers"."""
        if self._articles:
            return before[-1:] == ["a"] and before[-2:-1] != ["of"]
        return self._pieces[word][0] == "hundred" or word == self._thousand

    def _glued_half(self, word: str) -> Decimal | None:
        """The value of "zweieinhalb" or "tweeënhalf"."""
        for half, denominator in self._fractions.items():
            if denominator == 2 and word.endswith(half):
                stem = word.removesuffix(half)
                for head in (stem, stem.removesuffix(self._and[0]), stem.removesuffix("eneen")):
                    role, value = self._pieces.get(head, ("and", 0))
                    if role == "small":
                        return value + Decimal("0.5")
        return None

    def _decimals(self, folded: str, position: int) -> tuple[str, int] | None:
        pieces, digits, end = self.pieces(folded, position), "", position
        while run := [w for w in self.wholes(pieces) if w.value < 100 and w.end > 0]:
            digits, end, pieces = digits + str(run[-1].value), run[-1].end, pieces[run[-1].pieces :]
        return (digits, end) if digits else None

    def added_fraction(self, folded: str, position: int) -> tuple[Decimal, int] | None:
        """The fraction in "and a half", or a cheque's "and 50/100"."""
        word, after = next_word(folded, position)
        if word not in self._and and word != "con":
            return None
        if cents := _CHEQUE_CENTS.match(folded, after):
            return cheque_cents(cents), cents.end()
        if (part := _DIGIT_FRACTION.match(folded, after)) and part[1] < part[2]:
            return Decimal(part[1]) / Decimal(part[2]), part.end()
        return self._fraction(folded, after, added=True)

    def _fraction(
        self, folded: str, position: int, *, added: bool = False
    ) -> tuple[Decimal, int] | None:
        word, end = next_word(folded, position)
        article = word in self._articles
        role, numerator = ("small", 1) if article else self._pieces.get(word, ("", 0))
        if role == "small":
            word, end = next_word(folded, end)
        elif self._fractions.get(word) == 2 or added or _QUARTER_OF.match(folded, end):
            numerator = 1
        if not 0 < numerator < self._fractions.get(word, 0) or role not in ("small", "", "ordinal"):
            return None
        value = Decimal(numerator) / self._fractions[word]
        for fillers in (self._of, [*self._articles, "one"]):  # "half of a million"
            filler, after = next_word(folded, end)
            if filler in fillers:
                end = after
        return value, end


def cheque_cents(cheque: re.Match[str]) -> Decimal:
    return Decimal(f"0.{cheque[1] if cheque[1].isdigit() else '00'}")


def _slips(word: str) -> Iterator[str]:
    """A word as typists and scanners get it wrong, with its first letter kept."""
    for at in range(1, len(word)):
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        yield head + tail
        yield head + letter * 2 + tail
        yield head + tail[:1] + letter + tail[1:]
        yield head + "e" + letter + tail
        yield head + _MISTAKEN_FOR.get(letter, letter) + tail
    yield word.replace("m", "rn")


@cache
def misspelt_scales() -> dict[str, tuple[int, ...]]:
    """Every language's long scale words and their slips, with the powers that each may mean."""
    powers: dict[str, dict[int, None]] = {}
    for word, power in meanings(LANGUAGES, "numbers", "scales"):
        if len(word) > 6 and (int(power) >= 6 or word in ("hundred", "thousand", "tausend")):
            for slip in _slips(word):
                powers.setdefault(slip, {})[int(power)] = None
    return {slip: tuple(meant) for slip, meant in powers.items()}


def next_word(folded: str, position: int) -> tuple[str, int]:
    word = _WORD.match(folded, position)
    return (word[1], word.end()) if word else ("", position)


number_words = cache(NumberWords)
