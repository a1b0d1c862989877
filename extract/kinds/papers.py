"""Whether the words at a place are an identity paper's, or those of another paper that expires."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented
from sourcemark.normalize.lexicon.languages import table

# A longer line is a sentence, which may speak of a paper without being its title.
LONGEST_TITLE = 90
# No paper's title stands further above its date than this, in characters and in lines about papers.
_REACH, _MOST_LINES = 20_000, 200
# Words further back on a date's own line are another sentence's.
_CLAUSE_REACH = 500
# The first line of a passport's or an identity card's machine-readable zone.
_ZONE = re.compile(r"^(P[A-Z<]|I[A-Z<])[A-Z<]{3}[A-Z0-9<]{20,}<<$", re.MULTILINE)
# An entry such as "Passport no. X123" is about the holder, on whatever paper it stands.
_ENTRY = re.compile(r"\d{3}|:\s*\w")
_CLAUSE = re.compile(r"\A.*(?:;|\||\w{4}\. (?=[A-Z]))")


@cache
def _tables() -> tuple[re.Pattern[str], PhraseIndex[str]]:
    data = table("papers")
    kinds = ("personal", "identity", "other")
    phrases = {key_of(phrase): kind for kind in kinds for phrase in data[kind].split(",")}
    return re.compile(data["fields"]), PhraseIndex(phrases)


def is_of_identity_paper(field: Field) -> bool:
    """Each document may then speak of another paper, and of another person."""
    return field.type == "date" and bool(_tables()[0].fullmatch(field.name))


def is_identity(content: Content, page: int, end: int) -> bool | None:
    """Whether the value that ends there is an identity paper's; None if nothing says."""
    text = content.page(page).text
    line = text[max(end - _CLAUSE_REACH, 0) : end].rpartition("\n")[2]
    if named := _papers(_CLAUSE.sub("", line)):
        return None if len(set(named)) > 1 else named[0] == "identity"
    lines, kinds, zoned = _signs(text)
    last = bisect_left(lines, end - len(line), key=lambda each: each.end)
    above = [each for each in lines[max(last - _MOST_LINES, 0) : last] if each.end > end - _REACH]
    if page - 1 in content.by_number:  # a card's front has its title
        front = content.page(page - 1).text
        floor = len(front) + end - _REACH
        above[:0] = (each for each in _signs(front).lines[-_MOST_LINES:] if each.end > floor)
    seen: list[str] = []
    for each in reversed([*above, _read_line(line, end)]):
        if each.title == "identity":
            return None if "other" in seen else True
        if each.title == "other":
            return None if "identity" in each.named or zoned else False
        if each.title:
            return True if zoned else None
        seen += each.named
    kinds = {*seen, *kinds} | ({"identity"} if zoned else set())
    if "other" in kinds:
        return None if "identity" in kinds else False
    return True if kinds else None


class _PaperLine(NamedTuple):
    end: int
    named: list[str]  # the papers that it speaks of
    title: Literal["identity", "other", "some_card"] | None


class _PaperSigns(NamedTuple):
    lines: list[_PaperLine]  # those that speak of a paper
    kinds: set[str]
    zoned: bool


@lru_cache(4)  # asked for each date on a page
def _signs(text: str) -> _PaperSigns:
    lines = (_read_line(line[0], line.end()) for line in re.finditer(".+", text))
    telling = [line for line in lines if line.named or line.title]
    return _PaperSigns(telling, set(_kinds(text)), bool(_ZONE.search(text)))


def _read_line(line: str, end: int) -> _PaperLine:
    named, entry = _papers(line), _ENTRY.search(line)
    if is_identity_title(line):
        return _PaperLine(end, named, "identity")
    if "other" in named and len(line) <= LONGEST_TITLE and not entry:
        return _PaperLine(end, named, "other")
    card = not (named or entry) and re.search(table("papers")["some_card"], unaccented(line))
    return _PaperLine(end, named, "some_card" if card else None)


def is_identity_title(line: str) -> bool:
    """Whether the line says little but an identity paper's name, in one language or several."""
    if len(line) > LONGEST_TITLE or _ENTRY.search(line):
        return False
    hits = list(_tables()[1].find(unaccented(line), 0, len(line)))
    named = sum(len(key_of(line[hit.start : hit.end])) for hit in hits)
    return {hit.meaning for hit in hits} == {"identity"} and named >= 0.8 * len(key_of(line))


def _kinds(text: str) -> list[str]:
    text = unaccented(text)
    compounds = ["other"] * bool(re.search(table("papers")["other_in_compounds"], text))
    return [hit.meaning for hit in _tables()[1].find(text)] + compounds


def _papers(line: str) -> list[str]:
    return [kind for kind in _kinds(line) if kind != "personal"]
