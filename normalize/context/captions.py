"""Read a table's captions: what a label measures, and what a scale heading covers."""

import re
from functools import cache, lru_cache
from typing import Literal, NamedTuple, get_args

from sourcemark.normalize.context.scale_headings import ScaleHeading
from sourcemark.normalize.lexicon.folds import Index
from sourcemark.normalize.lexicon.heading_words import any_of, names_currency
from sourcemark.normalize.lexicon.languages import in_any_language, table

Subject = Literal["amount", "shares", "per_share", "ratio", "count", "note"]

_SUBJECTS: tuple[Subject, ...] = get_args(Subject)
# "($0.40 per share)" and "1,000 shares" describe a row of money, and are not what it lists.
_ASIDE = re.compile(
    r"(?:[$€£] ?\d[\d.,]*|\d[.,]\d+p?|\d+(?:p| cents))\)?,?(?: [a-z]+){0,2}? (?:per|je|par) [a-z ]+"
    r"|(?<![\d.,])\d[\d.,]* (?:[a-z]+ )?shares[a-z ]*|(?<=[a-z]) ?\((?:\d|[a-w]|note \d+)\)"
    r"|, per [a-z ]*share(?: of)? [$€£] ?\d[\d.,]*"
    r"|shares outstanding(?=[:, -]+\d{1,3}[.,]\d)|, except.*"
)


@cache
def wording(key: str) -> re.Pattern[str]:
    """One list in data/languages/statements.toml, as a pattern for whole words."""
    choices = "|".join(table("statements")[key].values()).replace("\n", "")
    return re.compile(rf"(?:(?<![a-z])|(?![a-z]))(?:{choices})(?:(?![a-z])|(?<![a-z]))")


def says(key: str, folded: str) -> bool:
    """Whether some folded words hold one of a list in data/languages/statements.toml."""
    return wording(key).search(folded) is not None


@lru_cache(maxsize=1024)
def subject_of(label: str) -> Subject | None:
    """What the figures under a folded label measure, if it says."""
    plain = _ASIDE.sub("", label).strip(" :*-.")
    return next((subject for subject in _SUBJECTS if says(subject, plain)), None)


class StatedScale(NamedTuple):
    """A heading with all that its clause says."""

    words: str
    power: int
    sure: bool = True
    shares: int | None = None  # the power for numbers of shares, if it speaks of them
    of_money: bool = False  # it names a currency
    excepted: tuple[frozenset[str], ...] = ()  # the stems of each other thing that it excepts
    clause: str = ""  # as written, which may name its currency
    guessed: bool = False  # it only looks like a heading


def stems(folded: str) -> frozenset[str]:
    """The words that may name an exception, without a plural's ending."""
    found = re.findall(r"[a-z]{3,}", wording("filler").sub("", folded))
    return frozenset(word.removesuffix("s") for word in found)


def scale_of(page: Index, start: int, end: int, headings: list[ScaleHeading]) -> StatedScale:
    """What a clause such as "(dollars in millions, shares in thousands)" says."""
    folded, main, shares, rest = page.folded, None, None, ""
    start = max(start, folded.rfind("(", start, headings[0].start + 1), headings[0].start - 60)
    clause = page.text[start : min(end, headings[-1].end + 60)].partition(")")[0]
    for heading in headings:
        lead = wording("per_share").sub("", folded[start : heading.start]).replace("unit:", "")
        counted = re.match(r" (?:of |de |d')?([a-z]+)", folded[heading.end : end])
        if says("share", lead) or (counted and says("share", counted[1])):
            shares = heading.power
            lead = lead.rpartition(")")[2]  # "USD ($) shares in Thousands" leaves the dollars out
            if not (names_currency(lead) or re.search(r" and (?:[a-z]+ )?shares? ", lead)):
                start = heading.end
                continue
        if main:
            rest += lead
        main, start = main or heading, heading.end
    main = main or headings[0]._replace(sure=False)
    rest += folded[start:end].partition(")")[0]
    excepts = re.search(rf"{any_of(in_any_language('money', 'except'))}\b", rest)
    listed = re.split(r",| and | or ", rest[excepts.start() :]) if excepts else []
    excepted = tuple(filter(None, (stems(part) for part in listed if not subject_of(part))))
    rest = wording("per_share").sub("", rest.replace("share and per", "shares, per"))
    if shares is None and excepts and says("share", rest):
        shares = 0
    money = main.has_currency or names_currency(folded[max(0, main.start - 20) : main.start])
    return StatedScale(
        main.words, main.power, main.sure, shares, money, excepted, clause, main.guessed
    )
