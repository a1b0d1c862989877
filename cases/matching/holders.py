"""Whose an identity paper is, by its labels or its machine-readable zone."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sourcemark.domain.cases import CaseDocument, CaseFinding
from sourcemark.domain.values import canonical
from sourcemark.normalize import names, parse_date
from sourcemark.normalize.lexicon.languages import table

_ZONE = re.compile(r"^P[A-Z<][A-Z<]{3}([A-Z]+(?:<[A-Z]+)*<<[A-Z]+(?:<[A-Z]+)*)<*$", re.MULTILINE)


class Holder(NamedTuple):
    name: str
    born: str | None

    def is_same(self, other: "Holder") -> bool:
        births = {self.born, other.born} - {None}
        return len(births) < 2 and bool(names.person(self.name) & names.person(other.name))


@cache
def _entry(part: str) -> re.Pattern[str]:
    """A label, perhaps numbered and in several languages, and the value beside or under it."""
    label = "|".join(map(re.escape, table("papers")["holder"][part].split(", ")))
    translated = r"(?:\(s\))?(?: ?/[^:\t\n]{1,60})?(?: ?\(\d+\))?"
    start, value = r"(?:^|\t)(?:\d\.)? *", r" *(?:[:\t]\s*|\n|  +)([^\t\n:]+)(?=\t|$)"
    return re.compile(f"{start}(?:{label}){translated}{value}", re.IGNORECASE | re.MULTILINE)


def holder_of(source: CaseDocument, known: Collection[str] = ()) -> Holder | None:
    """None if it names no holder, or several. A line with no label counts if it is `known`."""
    text = "\n".join(page.text for page in source.pages())
    surnames, given, whole, births = (
        {each.strip().upper() for each in _entry(part).findall(text)}
        for part in ("surname", "given", "name", "born")
    )
    stated = {each.replace("<", " ") for each in _ZONE.findall(text)}
    if not stated and (whole or (surnames and given)):  # "name" is whichever of the two is left
        firsts = given or (whole if surnames else [""])
        stated = {f"{first} {last}" for first in firsts for last in surnames or whole}
    if not stated:
        wanted = {each for name in known for each in names.person(name)}
        stated = {
            line for line in text.split("\n") if len(line) < 80 and names.person(line) & wanted
        }
    if len(stated) != 1 or len(births) > 1 or len(words := stated.pop().split()) < 2:
        return None
    born = min(births, default=None)
    with suppress(ValueError):
        born = born and parse_date(born).iso
    return Holder(" ".join(words), born)


def unrenewed(expiries: Sequence[CaseFinding]) -> list[CaseFinding]:
    """These dates, less those of papers whose holder has a later one."""
    latest: dict[object, list[Holder]] = {}
    kept = []
    for each in sorted(expiries, key=lambda each: canonical(each.current.value), reverse=True):
        holder = holder_of(each.document) if each.current.value and len(expiries) > 1 else None
        keys = names.person(holder.name) if holder else ()
        if not (holder and any(holder.is_same(p) for key in keys for p in latest.get(key, ()))):
            kept.append(each)
            for key in keys:
                latest.setdefault(key, []).extend(filter(None, [holder]))
    return kept
