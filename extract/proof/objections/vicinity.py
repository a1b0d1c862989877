"""A value's vicinity: the other values like it, and the words that belong to each."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import takewhile

from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.proof.objections.senses import VALUE, Token, senses_of, tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS, YEAR, Surroundings
from sourcemark.extract.quotes import Offsets

_REACH = 300
_MOST_RIVALS = 5
_NAME = re.compile(r"[A-Z][\w'-]+(?: (?:(?:&|van|de|von|der|del|di|y|e) )?[A-Z][\w'.-]*)*")
_CODE = re.compile(r"(?:[A-Z]+[ /-]?)?\d[\d/.-]{2,}\w*(?: \d{2,})*")
_CELLS_ONLY = re.compile(r"[^a-z\n]*\t[^a-z\n]*| (?:[^A-Za-z\n ]*\d[^A-Za-z\n ]* )*")
_COUNTS = {"number", "quantity"}
_CLAUSE_ENDS = frozenset({"but", "because", "and", "which"})
# Words that may stand between a value and the word that governs it.
LINKS = frozenset(
    {
        "article",
        "of",
        "in",
        "is",
        "has",
        "will",
        "we",
        "you",
        "it",
        "amount",
        "named",
        "for",
        "with",
    }
)

# The words in each zone round one value, nearest first. A zone is a side, "before" or "after", and
# how far: "next", "word" (the first that is no link), "clause", "sentence", "past" (another value
# in that sentence), "line" (the next sentence), "far" and "valued" (a sentence with a value in it).
Zones = defaultdict[tuple[str, str], list[Token]]
HEADING, BLOCK = ("above", "heading"), ("above", "block")


class Vicinity:
    def __init__(self, around: Surroundings) -> None:
        self.around = around
        self._low = low = max(around.start - _REACH, 0)
        printed = around.page.text[low : around.end + _REACH]
        self.text = text = unaccented(printed)
        self.own = start, end = around.start - low, around.end - low
        found = around.content.mentions_in(around.page.number, low, low + len(text))
        figures = {(one.start - low, min(one.end - low, len(text))): one.kind for one in found}
        alike = [span for span in self._alike(figures) if span[1] < start or span[0] > end]
        masked = list(printed.replace(VALUE, " "))
        for spans, mark in ((figures, "0"), ((*alike, self.own), VALUE)):
            for a, b in spans:
                masked[a:b] = mark * (b - a)
        self.tokens = tokens_of("".join(masked))
        self._values = {token.start: token for token in self.tokens if not token.word}
        self._valued = {token.sentence for token in self._values.values()}
        key = key_of(text[start:end])
        others = (s for s in alike if s[0] in self._values and key_of(text[s[0] : s[1]]) != key)
        self.rivals = sorted(others, key=lambda span: abs(span[0] - start))[:_MOST_RIVALS]

    def _alike(self, figures: Mapping[Offsets, str]) -> list[Offsets]:
        """Where values of its sort stand: amounts, dates, codes or names."""
        text, kind, value = self.text, self.around.kind, self.around.value
        if kind != "text":
            spans = (span for span, its in figures.items() if its == kind or {its, kind} == _COUNTS)
            return [span for span in spans if not YEAR.fullmatch(text, *span)]
        if re.search(r"\d{3}", value) and not re.search("[a-z]{3}", value):
            typed = [span for span, its in figures.items() if its != "number"]
            codes = (found.span() for found in _CODE.finditer(text) if not YEAR.fullmatch(found[0]))
            return [(a, b) for a, b in codes if not any(a < d and c < b for c, d in typed)]
        return [found.span() for found in _NAME.finditer(text) if self._is_name(found)]

    def _is_name(self, found: re.Match[str]) -> bool:
        """Capitalised words that are no label. One alone must not open its sentence."""
        words, (start, end) = found[0].casefold().split(), found.span()
        unknown = sum(not any(senses_of(word.strip(".-"))) for word in words)
        alone = " " not in self.around.value and self.text[start - 2 : start].islower()
        named = unknown * 2 >= len(words) and (len(words) > 1 or alone)
        return named and not self.text.startswith(":", end)

    def surroundings(self, span: Offsets) -> Surroundings:
        around, place = self.around, (span[0] + self._low, span[1] + self._low)
        if span == self.own:
            return around
        return Surroundings(around.content, around.page, place, around.kind)

    def token(self, span: Offsets) -> Token:
        return self._values[span[0]]

    @cached_property
    def joined(self) -> list[tuple[Offsets, list[Token], str]]:
        """The rivals a few words away in its sentence, each with those words and their text."""
        joined = []
        for span in self.rivals[:2]:
            (_, start), (end, _) = sorted((span, self.own))
            words, gap = [t for t in self.tokens if start <= t.start < end], self.text[start:end]
            beside = self.token(span).sentence == self.token(self.own).sentence
            if beside and len(words) < 7 and "\t" not in gap:
                joined.append((span, words, gap))
        return joined

    @cached_property
    def inside(self) -> list[Token]:
        return tokens_of(self.around.value[:_REACH])

    @property
    def is_ordinary(self) -> bool:
        """Whether the value is all ordinary words, as `Full name of tenant` is."""
        return len(self.inside) > 1 and all(token.senses for token in self.inside)

    def zones(self, span: Offsets, around: Surroundings) -> Zones:
        value, zones = self.token(span), Zones(list)
        at = self.tokens.index(value)
        for side, tokens in (("before", self.tokens[:at][::-1]), ("after", self.tokens[at + 1 :])):
            lead = next((t for t in tokens if t.word), value) if side == "before" else value
            clause = lead.clause if lead.sentence == value.sentence else value.clause
            past = ended = False
            for token in tokens:
                if not token.word:  # a row's label belongs to each of its figures
                    gap = self.text[token.end : value.start]
                    past = past or not _CELLS_ONLY.fullmatch(gap)
                elif token.sentence == value.sentence:
                    own = token.clause == clause and not ended
                    zones[side, "past" if past else "clause" if own else "sentence"].append(token)
                    ended = ended or not _CLAUSE_ENDS.isdisjoint(token.senses)
                elif token.sentence in self._valued:
                    zones[side, "valued"].append(token)
                else:
                    near = abs(token.sentence - value.sentence) == 1
                    zones[side, "line" if near else "far"].append(token)
        heading = around.headings[0] or _column(around) or self._spaced_heading(value, around)
        heading = heading or ("" if around.labelled else around.above)
        if heading and len(around.left) > 1 and around.kind == "text":  # the rest are other columns
            low, high = span[0] - len(around.left[-1]), span[1] + len(around.right[0])
            for side in ("before", "after"):
                zones[side, "clause"] = [t for t in zones[side, "clause"] if low <= t.start < high]
        zones[HEADING] = tokens_of(heading)
        zones[BLOCK] = _block(around)
        if around.kind in ("boolean", "choice"):
            zones["inside", "clause"] = self.inside
        if not (heading or zones["before", "clause"]) and len(zones["before", "line"]) < 7:
            zones[HEADING] = zones["before", "line"]
        for side in ("before", "after"):
            near_words = zones[side, "clause"] or zones[side, "sentence"]
            zones[side, "word"] = [t for t in near_words if t.senses - LINKS or not t.senses][:1]
            zones[side, "next"] = zones[side, "clause"][:1]
        return zones

    def _spaced_heading(self, value: Token, around: Surroundings) -> str:
        """Its share of the words over a line of values that single blanks part."""
        low = self.text.rfind("\n", 0, value.start) + 1
        high = low + len(self.text[low:].partition("\n")[0])
        row = [token for token in self.tokens if low <= token.start < high]
        words = unaccented("".join(around.lines_above[:1])[-_REACH:]).split()
        share, rest = divmod(len(words), len(row))
        if len(row) < 2 or rest or share > 3 or any(token.word for token in row):
            return ""
        return " ".join(words[row.index(value) * share :][:share])


def _column(around: Surroundings) -> str:
    """The value's cell in a row of captions, up to four rows above it."""
    width, heading = len(around.left) + len(around.right) - 1, ""
    for line in around.lines_above[:4] if width > 1 else ():
        cells = CELLS.split(unaccented(line[-_REACH:]))
        if len(cells) != width:
            break
        figures = re.search(r"\d{3}|\d[.,]\d", YEAR.sub("", line))
        paired = width == 2 and around.labelled and around.kind != "text" and cells[0]
        if not (figures or paired) and all(map(_is_caption, filter(None, cells[1:]))):
            heading = cells[len(around.left) - 1]
    return heading


def _block(around: Surroundings) -> list[Token]:
    """The short title over the lines that the value stands among."""
    lines = takewhile(str.strip, around.lines_above[:6])
    titles = (unaccented(x).strip() for x in lines if len(x) < 50 and not re.search(r"\d{3}", x))
    title = next((x for x in titles if not re.search(r"[:\t]\s*\S", x) and _is_caption(x)), "")
    return tokens_of(title)


def _is_caption(cell: str) -> bool:
    return len(cell.split()) < 7 and any(token.senses - LINKS for token in tokens_of(cell))
