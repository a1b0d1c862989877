"""A text that is not the sort of thing asked for: a street for a name, or a town for a law."""

import re
from functools import cache

from sourcemark.domain.spec import Field
from sourcemark.extract.content import Content
from sourcemark.extract.labels.phrase_index import key_of, words_of
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases, says
from sourcemark.extract.proof.objections.other_labels import names_field
from sourcemark.extract.proof.objections.roles import role_of
from sourcemark.extract.proof.objections.senses import tokens_of
from sourcemark.extract.proof.objections.surroundings import REACH, Surroundings, folded_pages
from sourcemark.normalize.lexicon.languages import LANGUAGES, cldr

# A law's place stands this near the word for law, in characters, and in words that are no links.
_LAW_REACH, _LAW_WORDS = 120, 3
# A longer value is a clause, and a word that stands more often than this is no place.
_LONGEST_PLACE, _MOST_REPEATS = 60, 200
_FULL_STOP = re.compile(r"[a-z]{3}[.;]\s")
_PHONE = re.compile(r"\(\d{2,4}\) ?\Z")


def misfit(field: Field, around: Surroundings) -> str | None:
    shape = concept_of(field, column=False).shape or ("name" if role_of(field) else None)
    if names_field(field, around.before[-40:]) and around.captioned:
        return None
    if shape == "jurisdiction" and not (_is_a_law(around.content, around.value) or _may_be(around)):
        return "the document nowhere gives it as a law"
    if shape in ("name", "identifier") and _in_address(around, named=shape == "name"):
        return "it seems to be part of an address"
    if shape == "identifier" and _PHONE.search(around.left[-1]):
        return "it seems to be part of a telephone number"
    return None


def _in_address(around: Surroundings, *, named: bool) -> bool:
    """The street of `12 Mill Road` or `Via Roma 4`, or its number."""
    streets = phrases("words.streets")
    if not named:
        street = words_of(around.right[0].partition(",")[0])[:4]
        opens = around.value.isdigit() and not around.left[-1].strip()
        return opens and not streets.isdisjoint(street)
    words = [key_of(word) for word in around.value.split()]
    if not phrases("words.legal_forms", "words.trades").isdisjoint(words):
        return False
    numbered = re.search(r"\d\w?,? ?(?:\w\.? )?\Z", around.left[-1]) or re.match(
        r"\.?,? \d", around.right[0]
    )
    return bool(numbered) and len(words) > 1 and not streets.isdisjoint((words[0], words[-1]))


def _is_a_law(content: Content, value: str) -> bool:
    """Whether it stands anywhere as in `the laws of Ohio`, but not of where a firm was formed."""
    words = words_of(value)
    if len(value) > _LONGEST_PLACE or not phrases("words.law").isdisjoint(words):
        return True
    if phrases("words.polities", "names.polities").issuperset(words):
        return False
    pattern = re.compile(r"(?i)\b" + r"\W*".join(map(re.escape, words)) + r"\b")
    for text in content.derived(folded_pages):
        for _, found in zip(range(_MOST_REPEATS), pattern.finditer(text), strict=False):
            before = _FULL_STOP.split(text[max(found.start() - _LAW_REACH, 0) : found.start()])[-1]
            after = text[found.end() : found.end() + 30]
            if any(t.senses & {"law"} for t in tokens_of(re.split(r"[.,;]", after)[0])[:2]):
                return True
            if _follows_law(before):
                return True
    return False


def _may_be(around: Surroundings) -> bool:
    """Whether it is a state or a country with law spoken of near it, which the scorer weighs."""
    beside = (*tokens_of(around.before)[-3:], *tokens_of(around.after.partition(",")[0])[:1])
    if any(token.senses & {"court", "form", "company", "founded"} for token in beside):
        return False
    near = around.page.text[max(around.start - REACH, 0) : around.end + REACH]
    return any("law" in t.senses for t in tokens_of(near)) and key_of(around.value) in _places()


@cache
def _places() -> frozenset[str]:
    countries = (name for code in LANGUAGES for name in cldr(code).territories.values())
    return phrases("words.places").union(map(key_of, countries))


def _follows_law(before: str) -> bool:
    laws = list(lexicon("words.law", "words.law_of", *names_of("governing_law")).find(before))
    if not laws:
        return False
    gap, lead = before[laws[-1].end :], before[: laws[-1].start]
    links = phrases("words.polities", "words.filler", "names.polities")
    others = [word for word in words_of(gap) if word not in links]
    court = any("court" in token.senses for token in tokens_of(gap))
    formed = says(lead[-40:], "governing_law.rivals") and not says(lead, "governing_law.labels")
    return len(others) <= _LAW_WORDS and not court and not formed
