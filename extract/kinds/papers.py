"""Whether the words at a place are an identity paper's, or those of another paper that expires."""

import re
from functools import cache

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of, unaccented
from sourcemark.normalize.lexicon.languages import table

# A longer line is a sentence, which may speak of a paper without being its title.
LONGEST_TITLE = 90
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


def is_identity(content: Content, page: int, end: int) -> bool | None:
    """Whether the value that ends there is an identity paper's; None if nothing says."""
    text = content.page(page).text
    earlier = f"{content.page(page - 1).text}\n" if page - 1 in content.by_number else ""
    *above, line = (earlier + text[:end])[-_REACH:].split("\n")  # a card's front has its title
    if named := _papers(_CLAUSE.sub("", line)):
        return None if len(set(named)) > 1 else named[0] == "identity"
    seen: list[str] = []
    some_card = table("papers")["some_card"]
    for each in reversed([*above, line]):
        if is_identity_title(each):
            return None if "other" in seen else True
        named = _papers(each)
        if "other" in named and len(each) <= LONGEST_TITLE and not _ENTRY.search(each):
            return None if "identity" in named or _ZONE.search(text) else False
        if not (named or _ENTRY.search(each)) and re.search(some_card, unaccented(each)):
            return True if _ZONE.search(text) else None
        seen += named
    kinds = {*seen, *_kinds(text)} | ({"identity"} if _ZONE.search(text) else set())
    if "other" in kinds:
        return None if "identity" in kinds else False
    return True if kinds else None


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
