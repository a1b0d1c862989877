"""Which party a name is, where only a verb says so: `X leases to Y`, or `Y is paid by X`."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import Hit, PhraseIndex, key_of
from sourcemark.extract.labels.qualifiers import wording
from sourcemark.extract.labels.vocabulary import lexicon, list_names, phrases, says
from sourcemark.extract.proof.objections.senses import tokens_of
from sourcemark.extract.proof.objections.surroundings import Surroundings

OTHER_PARTY = "the sentence's verb makes it the other party"

_ASIDE = re.compile(r"\([^()]*\)")
_APPOSITION = re.compile(r"\A ?,[^;:]*?,(?= [a-z])")
_NAME_FOLLOWS = re.compile(r" (?:[a-z]{1,5} )?[A-Z]")
_WHO = re.compile(r"(?i)\b(?:who|that|which|wer|qui|quien|que|chi|che|wie|die|quem)\b")
_ANOTHER = frozenset({"instead", "former", "replace", "other", "last_year", "agent", "next"})
_MARKS = frozenset({"by", "from", "to", "at"})
_GRAMMAR = (
    *_MARKS,
    "agent",
    "onward",
    "back",
    "titles",
    "auxiliaries",
    "passive",
    "final",
    "clauses",
)


class PartyRole(NamedTuple):
    deal: str
    gives: bool


class _SmallWord(NamedTuple):
    start: int
    end: int
    uses: frozenset[str]  # the lists of `_GRAMMAR` that hold it


@cache
def _grammar() -> PhraseIndex[frozenset[str]]:
    lists = {name: phrases(f"deal.{name}") for name in _GRAMMAR}
    keys = frozenset[str]().union(*lists.values())
    return PhraseIndex({key: frozenset(n for n in lists if key in lists[n]) for key in keys})


def _words(text: str) -> list[_SmallWord]:
    return [
        _SmallWord(a, b, uses or frozenset()) for a, b, uses in _grammar().read(text, 0, len(text))
    ]


def _lists(*sorts: str) -> tuple[str, ...]:
    return tuple(name for name in list_names("deals.") if name.endswith(sorts))


@lru_cache(maxsize=512)
def role_of(field: Field) -> PartyRole | None:
    """The party that a field asks for, by a noun such as `tenant` or by `who pays`."""
    name, described, _ = wording(field)
    asked = tokens_of(f"{name} {described.partition(';')[0]}")
    nouns = lexicon(*_lists("giver", "taker"))
    first = (t for t in asked if t.start < len(name) or not any(nouns.find(name)))
    details = {key_of(sense) for token in first for sense in token.senses}
    if field.type != "text" or details & phrases("deal.details"):
        return None
    for said in (name, described):
        for hit in nouns.find(said):
            return PartyRole(hit.meaning.split(".")[1], hit.meaning.endswith("giver"))
    for hit in lexicon(*_lists("gives", "takes")).find(described):
        words = _words(described[: hit.start])
        if passive := bool(words) and "passive" in words[-1].uses:
            words.pop()
        if words and _WHO.fullmatch(described, *words[-1][:2]):
            return PartyRole(hit.meaning.split(".")[1], hit.meaning.endswith("gives") != passive)
    return None


def has_role(field: Field, around: Surroundings) -> bool | None:
    """Whether its sentence makes it the party asked for, or the other. None if it does not say."""
    if not (role := role_of(field)) or (around.captioned and around.labelled):
        return None
    lead = around.before if around.labelled else around.left[-1]
    before, after = (_ASIDE.sub("", words) for words in (lead, around.after))
    after = _APPOSITION.sub("", after.lstrip("."))
    gives = _gives(role.deal, before, after)
    priced = says(before + after, "deal.pays") and not says(before + after, "deal.no_price")
    if gives is None and priced and role.deal in phrases("deal.bought"):
        pays = _gives("payment", before, after)
        gives = None if pays is None else not pays
    if gives is None:
        return None
    if gives == role.gives:  # but the field, or the sentence, may be about another such party
        said = tokens_of(f"{before} {after} {wording(field)[0]}")
        return None if any(token.senses & _ANOTHER for token in said) else True
    own = f"deals.{role.deal}.{'giver' if role.gives else 'taker'}"
    named = says(around.before[-25:], own) or says(around.after[:40].partition(")")[0], own)
    return None if named else False


def _gives(deal: str, before: str, after: str) -> bool | None:
    """Whether the name between these words is the deal's giver."""
    sentence, at = f"{before}X{after}", len(before)
    granted = ("grants",) if says(sentence, f"deals.{deal}.granted") else ()
    lists = (f"deals.{deal}.{sort}" for sort in ("either", "gives", "takes", *granted))
    verbs = [hit for hit in lexicon(*lists).find(sentence) if _is_verb(sentence, hit.start)]
    earlier, later = [v for v in verbs if v.end <= at], [v for v in verbs if v.start > at]
    lead = _words(before)
    while lead and "titles" in lead[-1].uses:
        lead.pop()
    mark = lead[-1].uses if lead else frozenset()
    if later and not mark & _MARKS and _is_subject(before, lead, sentence[at + 1 : later[0].start]):
        subject = _subject_gives(deal, sentence, later[0]) if _has_name(after) else None
        return None if subject is None else subject != _is_passive(sentence, later[0])
    verb = next(iter(earlier[::-1] or later), None)
    if not verb or re.search(r"[;:]", sentence[verb.end : at]):
        return None
    passive, subject = _is_passive(sentence, verb), _subject_gives(deal, sentence, verb)
    if "at" in mark:
        return True if deal in phrases("deal.held") and (passive or not subject) else None
    if "by" in mark:
        return subject if passive or before.endswith(" by ") else None
    if "from" in mark:  # a thing is bought "von" its buyer too
        unclear = passive and not subject and "agent" in mark
        return None if unclear or (subject is not False and not passive) else True
    if subject is None or "to" in mark:
        return None if subject is None else not subject
    if passive or not (lead and lead[-1].end == verb.end):
        return None
    if _has_name(before[: verb.start]):
        return not subject
    # "Hiermit verkauft X an Y" has its subject after the verb.
    return subject if any(word.uses & _MARKS for word in _words(after)[:1]) else None


def _has_name(words: str) -> bool:
    capitals = (t for t in tokens_of(words) if words[t.start].isupper() and t.word[1:])
    plain = phrases("deal.auxiliaries", "deal.titles")
    return any(t.senses <= {"form", "bank"} and t.word not in plain for t in capitals)


def _is_verb(sentence: str, start: int) -> bool:
    """`the lease` and `Purchase Agreement` are none."""
    words = _words(sentence[:start])[-1:]
    article = any(key_of(sentence[a:b]) in phrases("deal.articles") for a, b, _ in words)
    return not article and (not start or sentence[start].islower() or sentence.isupper())


def _is_subject(before: str, lead: list[_SmallWord], gap: str) -> bool:
    """Whether a name opens its clause, with only auxiliaries in the gap up to the verb."""
    parted = not lead or "clauses" in lead[-1].uses or "," in before[lead[-1].end :]
    between = _words(gap)
    final = bool(between) and "final" in between[0].uses
    helping = all(word.uses & {"auxiliaries", "passive"} for word in between)
    return (parted or not _has_name(before)) and (final or helping)


def _is_passive(sentence: str, verb: Hit[str]) -> bool:
    words = _words(sentence[: verb.start])
    far = any(word.uses >= {"passive", "final"} for word in words)
    return far or any("passive" in word.uses for word in words[-2:])


def _subject_gives(deal: str, sentence: str, verb: Hit[str]) -> bool | None:
    """Whether the one who does it is the giver. A verb such as "rents" needs a `to` or a `from`."""
    rest = sentence[verb.end :]
    marked = (word for word in _words(rest) if _NAME_FOLLOWS.match(rest, word.end))
    marks = frozenset[str]().union(*(word.uses for word in marked))
    if verb.meaning.endswith("either"):
        return True if "onward" in marks else False if "back" in marks else None
    if verb.meaning.endswith("takes"):
        return False
    # One insures a thing with the insurer.
    turned = "at" in marks and deal in phrases("deal.held") and not _is_passive(sentence, verb)
    return None if turned else True
