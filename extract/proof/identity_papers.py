"""Whether a date is that of an identity paper, and not of another paper that expires."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Value
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented
from sourcemark.extract.proof.evidence import Evidence, settle
from sourcemark.normalize.lexicon.languages import table

# A longer line is a sentence, which may speak of a paper without being its title.
_LONGEST_TITLE = 90
# No paper's title stands further above its date than this.
_REACH = 20_000
# The first line of a passport's or an identity card's machine-readable zone.
_ZONE = re.compile(r"^(P[A-Z<]|I[A-Z<])[A-Z<]{3}[A-Z0-9<]{20,}<<$", re.MULTILINE)
# An entry such as "Passport no. X123" is about the holder, on whatever paper it stands.
_ENTRY = re.compile(r"\d{3}|:\s*\w")
_CLAUSE = re.compile(r".*(?:;|\||\w{4}\. (?=[A-Z]))")


@cache
def _tables() -> tuple[re.Pattern[str], PhraseIndex[str]]:
    data = table("papers")
    kinds = ("personal", "identity", "other")
    phrases = {key_of(phrase): kind for kind in kinds for phrase in data[kind].split(",")}
    return re.compile(data["fields"]), PhraseIndex(phrases)


def is_of_identity_paper(field: Field) -> bool:
    """Each document may then speak of another paper, and of another person."""
    return field.type == "date" and bool(_tables()[0].fullmatch(field.name))


def expiry(
    content: Content, field: Field, evidence: Sequence[Evidence], silence: Finding
) -> Finding:
    """The finding from the places on an identity paper. Where that is in doubt, a person picks."""
    by_paper: dict[bool | None, list[Evidence]] = {True: [], None: [], False: []}
    for piece in evidence:
        for place, statement in piece.statements:
            end = statement.span[1] if statement.span else place.end
            own = replace(piece, statements=[(place, statement)])
            by_paper[_is_identity(content, place.page, end)].append(own)
    unproved = [piece for piece in evidence if not piece.statements]
    if by_paper[True] or not any(by_paper.values()):
        found = settle(content, field, by_paper[True] + by_paper[None] + unproved)
        others = _other_expiries(content, field, found) if found.status == "found" else ()
        reason = "the file holds another identity paper, with another date"
        return _in_doubt(found, reason, others) if others else found
    # A file may hold an identity paper beside the other paper that was pointed at.
    lines = (line for page in content.pages for line in page.text.split("\n"))
    if not (by_paper[None] or unproved or any(map(_is_identity_title, lines))):
        return replace(silence, reason=silence.reason or "its date is not an identity paper's")
    found = settle(content, field, by_paper[None] or by_paper[False])
    return _in_doubt(found, "nothing shows that this date is an identity paper's")


def _in_doubt(found: Finding, reason: str, others: Sequence[Value] = ()) -> Finding:
    unsettled = replace(found, status="ambiguous", value=None, confidence=None, reason=reason)
    return replace(unsettled, candidates=tuple(dict.fromkeys((*found.readings, *others))))


def _other_expiries(content: Content, field: Field, found: Finding) -> list[Date]:
    """Dates that nobody pointed at, under the same words as the one found or under a label."""
    dates = [
        (page.number, each.end, _caption(page.text, each.start), (each.value, *each.candidates))
        for page in content.pages
        for each in content.mentions(page.number)
        if each.kind == "date"
    ]
    cited = found.citation or Citation(0, None, None, "")
    ends = range((cited.start or 0) + 1, (cited.end or 0) + 1)
    captions = {key_of(label) for label in field.labels} | {
        caption
        for page, end, caption, values in dates
        if page == cited.page and end in ends and found.value in values
    }
    return [
        value
        for page, end, caption, values in dates
        if caption and caption in captions and found.value not in values
        if _is_identity(content, page, end)
        for value in values
        if isinstance(value, Date)
    ]


def _caption(text: str, start: int) -> str:
    """The words before a date on its line, or those above a date that stands alone."""
    *above, before = text[max(start - 2 * _LONGEST_TITLE, 0) : start].split("\n")
    if not before.strip() and above and "\t" not in above[-1] and not re.search(r"\d", above[-1]):
        before = above[-1]
    return key_of(before)


def _is_identity(content: Content, page: int, end: int) -> bool | None:
    """Whether the value that ends there is an identity paper's; None if nothing says."""
    text = content.page(page).text
    earlier = "".join(f"{each.text}\n" for each in content.pages if each.number == page - 1)
    *above, line = (earlier + text[:end])[-_REACH:].split("\n")  # a card's front has its title
    if named := _papers(_CLAUSE.sub("", line)):
        return None if len(set(named)) > 1 else named[0] == "identity"
    seen: list[str] = []
    some_card = table("papers")["some_card"]
    for each in reversed([*above, line]):
        if _is_identity_title(each):
            return None if "other" in seen else True
        named = _papers(each)
        if "other" in named and len(each) <= _LONGEST_TITLE and not _ENTRY.search(each):
            return None if "identity" in named or _ZONE.search(text) else False
        if not (named or _ENTRY.search(each)) and re.search(some_card, unaccented(each)):
            return True if _ZONE.search(text) else None
        seen += named
    kinds = {*seen, *_kinds(text)} | ({"identity"} if _ZONE.search(text) else set())
    if "other" in kinds:
        return None if "identity" in kinds else False
    return True if kinds else None


def _is_identity_title(line: str) -> bool:
    """Whether the line says little but an identity paper's name, in one language or several."""
    if len(line) > _LONGEST_TITLE or _ENTRY.search(line):
        return False
    hits = list(_tables()[1].find(unaccented(line), 0, len(line)))
    named = sum(len(key_of(line[hit.start : hit.end])) for hit in hits)
    return {hit.meaning for hit in hits} == {"identity"} and named >= 0.8 * len(key_of(line))


def _kinds(text: str) -> list[str]:
    text = unaccented(text)
    compounds = ["other"] * bool(re.search(table("papers")["other_in_compounds"], text))
    return [hit.meaning for hit in _tables()[1].find(text, 0, len(text))] + compounds


def _papers(line: str) -> list[str]:
    return [kind for kind in _kinds(line) if kind != "personal"]
