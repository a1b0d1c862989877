"""A value that the words round it deny, bound, suppose or put in the past."""

import re
from collections.abc import Iterator

from sourcemark.domain.spec import SUMMABLE, Field
from sourcemark.domain.values import Mention
from sourcemark.extract.labels.phrase_index import key_of, unaccented
from sourcemark.extract.labels.qualifiers import (
    BOUND_REASON,
    BOUNDS,
    asked_for,
    just_before,
    nearest,
    read_words,
    wording,
)
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.proof.objections.other_labels import names_field
from sourcemark.extract.proof.objections.surroundings import SENTENCE, YEAR, Surroundings

_FORMER = "it is given as an earlier value"
_RANGE = "it is one end of a range"
_JUDGED = ("boolean", "choice")
_ANY = (*SUMMABLE, *_JUDGED, "date", "text")
# Each kind of qualifier, the types that it bears on, and the reason that it gives.
_KINDS = {
    "denial": (_ANY, "the words round it deny it"),
    "upper": (SUMMABLE, BOUND_REASON),
    "lower": (SUMMABLE, BOUND_REASON),
    "rough": ((*SUMMABLE, "date"), BOUND_REASON),
    "latest": (("date",), "it is the latest date allowed, and may not be the date itself"),
    "earliest": (("date",), "it is the earliest date allowed, and may not be the date itself"),
    "former": (_ANY, _FORMER),
    "void": (_ANY, "the words after it withdraw or replace it"),
    "example": (_ANY, "it is given as an example"),
    "supposed": (_ANY, "it holds only under a condition"),
    "planned": (_ANY, "it is a plan or an estimate"),
    "others": (_ANY, "it is said of another party"),
    "part": (("money", "quantity"), "it is a rate, and may not be the whole"),
    "change": (SUMMABLE, "it is a difference, and may not be the figure itself"),
}
_MARKS = {"lower": re.compile(r"\+(?! ?[\dA-Z])"), "former": re.compile(" ?(?:->|→|=>)")}
_VALUE_FOLLOWS = {False: re.compile(r"\.? (?:\w+ )?\W?[A-Z]{0,3} ?\d"), True: re.compile(r"\.? \w")}
_NONE_OF = re.compile(r"\ANo (?:[a-z]+ ){1,3}of \Z")
_COMPARATIVE = re.compile(r"\((?:FY ?)?\d{4}: ?\Z|\d[.,]\d+\D{0,9} \(\Z")
# "Example:" is a heading, and "Example Ltd" a name.
_TITLE = re.compile(r"\W*([^\W\d]+)(?: \d)? ?(?::|- |\W*\Z)")
_UNTICKED = re.compile(r"(?:[☐□○◻]|\[ ?\]|\( \)) ?\Z")
_UNTICKED_LINE = re.compile(r" *(?:[☐□◻]|\[ ?\])[^☒☑✓✔\[]*")
_TICKED = re.compile(r"[^☒☑]{0,20}[☒☑] ?(\w+)")
_ANSWER = re.compile(r"[\w ]*[:?]+\s*(\w+)\W*\Z")
_NAME = re.compile(r"[A-Z][a-z]+ [A-Z][^:]*\Z")
_FORECAST = re.compile(r"\d{2} ?[EFBP]\b")


def by_words(field: Field, around: Surroundings, *, denials: bool) -> str | None:
    asked = asked_for(field) | (set() if denials else {"denial", "void"})
    if "latest" in asked and any("deadline" in word.meaning for word in around.lead[-1:]):
        asked |= {"denial", "supposed"}  # "if it is not paid by 3 May"
    if re.search(r"\([^()]*\d[^()]*\): ?\Z", around.before):
        asked |= {"example"}  # "Code (e.g. A12):" has had its example
    found = {
        *_of_field(field, around),
        *_leading(around),
        *_trailing(around),
        *_heading(around),
        *_whole_sentence(around, deadline="latest" in asked and field.type == "date"),
        *_remarks(around),
    } - asked
    reasons = (
        why for kind, (types, why) in _KINDS.items() if kind in found and field.type in types
    )
    return next(reasons, None)


def _of_field(field: Field, around: Surroundings) -> Iterator[str]:
    """`X is not the owner`, `the owner until 2024 was X`, and `X, now Y`."""
    if any("denial" in word.meaning for word in nearest(around.trail)[1:]):
        yield "denial" if names_field(field, around.after.partition(",")[0]) else ""
    said = {name for word in (*around.sentence, *around.trail) for name in word.meaning}
    if (
        {"past", "ended"} <= said
        and field.type != "date"
        and YEAR.search(around.before + around.after)
    ):
        yield "former"
    later = around.neighbours[1]
    if later and later.kind == field.type and not any("current" in w.meaning for w in around.lead):
        other = Surroundings(around.content, around.page, (later.start, later.end), around.kind)
        renewed = any("current" in word.meaning for word in other.lead)
        if renewed and (len(other.lead) == 1 or names_field(field, other.before[other.opening :])):
            yield "former"


def _leading(around: Surroundings) -> Iterator[str]:
    before = around.before
    close = just_before(before, around.lead)
    yield from close - {"denial", "supposed"}
    for word in around.lead:
        kinds = set(word.meaning)
        if before.startswith("-", word.end) or ")" in before[word.end :]:  # "non-refundable"
            kinds -= {"denial", "supposed"}
        if " " in before[word.start : word.end]:  # "capital in excess of par"
            kinds -= BOUNDS
        yield from () if word.start and _NAME.match(before, word.start) else kinds  # "Old Street"
    yield from around.kinds & ({"example", "supposed"} if around.kind in SUMMABLE else {"example"})
    if _NONE_OF.search(before):
        yield "denial"
    if around.kind in _JUDGED and _UNTICKED.search(around.left[-1]):
        yield "denial"
    if _UNTICKED_LINE.fullmatch("\t".join(around.left)):
        yield "denial"


def _trailing(around: Surroundings) -> Iterator[str]:
    """What the words after it say: those next to it, and those that a verb says of it."""
    after, close, verb = around.after, nearest(around.trail), False
    yield from (kind for kind, mark in _MARKS.items() if mark.match(after))
    for word in around.trail:
        kinds = {name.removesuffix("_after") for name in word.meaning if name.endswith("_after")}
        kinds |= word.meaning & {"planned", "example"}
        if _VALUE_FOLLOWS[around.kind == "text"].match(after, word.end):  # "(formerly Alder Ltd)"
            active = not verb and re.match(r"\w+ [A-Z]", after[word.start :])
            kinds &= set() if active else {"void", "supposed"}  # "Ann replaced Tom"
        if around.kind in _JUDGED:
            yield from kinds | (word.meaning & {"denial"} if word in close else set())
        elif word in close:
            yield from kinds - ({"supposed"} if around.kind in ("date", "text") else set())
        elif around.kind == "number" and word in around.trail[:2] and kinds & BOUNDS:
            yield from kinds  # "200 staff or more"
        elif verb and not re.search(r"[,\d]", re.sub(r"\A, [^,\d]+,", "", after[: word.start])):
            # "It was above the forecast" is no forecast.
            predicate = "verbs" in around.trail[around.trail.index(word) - 1].meaning
            yield from kinds & ({"void", "planned"} if predicate else {"void"})
        verb = verb or "verbs" in word.meaning
    right = ":".join(around.right)
    reply = around.kind in _JUDGED and (_ANSWER.match(right) or _TICKED.match(right))
    if reply and key_of(reply[1]) in phrases("words.no"):
        yield "denial"


def _whole_sentence(around: Surroundings, *, deadline: bool) -> Iterator[str]:
    """`Last year, …`, `… is added if …`, and a denial that stands apart from its verb."""
    opening = read_words(around.before[: around.before.find(",") + 1])
    later = [word.meaning for word in around.trail if "," not in around.after[1 : word.start]]
    if around.kind in SUMMABLE:
        plain = len(opening) < 7 and not re.search(r"[\d:]", around.before)
        for word in opening if plain and not around.kinds & {"contrast", "current"} else ():
            yield from word.meaning & {"former", "planned", "others"}
        for at in (at for at, meaning in enumerate(later) if "denial" in meaning):
            verbs = later[0 if at > len(later) - 3 else at : at + 4]  # or before a last "nicht an"
            yield from ("void" for meaning in verbs if "charging" in meaning)
    if around.kind in (*SUMMABLE, "date") and not deadline:
        meanings = (*(word.meaning for word in opening[:1]), *later)
        yield from ("supposed" for meaning in meanings if "condition" in meaning)


def _remarks(around: Surroundings) -> Iterator[str]:
    """A status in its row, or a later sentence that points back at it."""
    rest = around.value[-3:] + unaccented(around.page.text[around.end : around.end + 400])
    later = (read_words(sentence.partition(",")[0]) for sentence in SENTENCE.split(rest)[1:3])
    remarks = [words for words in later if any("back" in word.meaning for word in words[:4])]
    for words in (*remarks, *(w for w in map(read_words, around.right[1:]) if len(w) == 1)):
        kinds = {name.removesuffix("_after") for word in words for name in word.meaning}
        if not kinds & {"supposed", "future", "contrast", "upper", "lower", "change"}:
            yield from kinds & {"void", "planned", "example"}


def _heading(around: Surroundings) -> Iterator[str]:
    for word in read_words(around.headings[0]):
        kinds = {name.removesuffix("_after") for name in word.meaning}
        yield from kinds & {"former", "planned", "upper", "lower", "others", "example"}
    block = next((x for x in around.lines_above[:4] if not re.search(r":\s*\S|\t", x[:80])), "")
    # "Previous employer" heads a block, and "Old Mill Bakery" an invoice.
    for word in read_words(unaccented(block))[:1] if around.captioned and len(block) < 40 else ():
        if not re.match(r" [A-Z][^:]*\Z", block[word.end :]):
            yield from word.meaning & {"former", "example", "others"}
    for line in (around.before, around.after, *around.lines_above[:3]):
        title = _TITLE.match(line[:80])
        if title and key_of(title[1]) in phrases("around.example_head"):
            yield "example"


def by_neighbours(field: Field, around: Surroundings) -> str | None:
    """One end of `between X and Y`, or the X of `changed from X to Y`."""
    asked, text = asked_for(field), around.page.text
    opened = bool(around.sentence) and "start" in around.sentence[-1].meaning
    earlier, later = around.neighbours

    def joint(other: Mention | None) -> frozenset[str]:
        if other is None or (other.kind != "date" == field.type and other is later):
            return frozenset()
        gap = unaccented(text[min(other.end, around.end) : max(other.start, around.start)])
        gap = re.sub(r" \w\w \d{4}(?= )", "", gap)  # "from 3 in 2024 to 4"
        if re.fullmatch(r"[-–—]" if other.kind != field.type else " ?[-–—] ?", gap):
            return frozenset({"end"})
        words = read_words(gap) if len(gap) < 16 and not re.search(r"[\t\n:,(]", gap) else []
        names = words[0].meaning if words and nearest(words[1:]) == words[1:] else frozenset()
        paired = "between" in around.kinds and ("and" in names or gap == " e ")
        return frozenset({"end"}) if paired else names

    onward = joint(later)
    if field.type == "text":
        changed = "changing" in around.kinds and any("new" in word.meaning for word in around.trail)
    else:
        changed = "new" in onward and ("changing" in around.kinds or "end" not in onward)
    gap = read_words(unaccented(text[around.end : later.start])) if later else []
    moved = 0 < len(gap) < 7 and "changing" in nearest(gap)[-1].meaning
    if (opened and changed) or (moved and "new" in gap[-1].meaning):  # "X will go up to Y"
        return None if "former" in asked else _FORMER
    first, last = ("earliest", "latest") if field.type == "date" else ("lower", "upper")
    if field.range:
        other_end = "end" in (onward if field.range == "end" else joint(earlier))
        return "it is the other end of the range" if other_end else None
    if "end" in onward and first not in asked:
        return _RANGE
    if "end" in joint(earlier) and "changing" not in around.kinds and last not in asked:
        return _RANGE
    return None


def by_year(field: Field, around: Surroundings) -> str | None:
    """A figure for one year, beside the figure for a later year or for the year asked for."""
    if field.type not in SUMMABLE:
        return None
    heading, headings = around.headings
    if not YEAR.search(heading):
        if not YEAR.search(heading := _clause(around)):
            return None
        spans = [(one.start, one.end) for one in around.neighbours if one]
        others = [Surroundings(around.content, around.page, s, around.kind) for s in spans]
        headings = list(map(_clause, others))
    own = max(YEAR.findall(heading))
    years = {max(YEAR.findall(each), default="") for each in headings if not _is_plan(each)}
    said = " ".join(wording(field))
    if "former" in asked_for(field):
        return None
    if wanted := set(YEAR.findall(said)):
        # A fiscal year may be named for the calendar year after its first quarters.
        fiscal = re.search(r"(?i)\bfy|fiscal", said) and str(int(own) + 1) in wanted
        other = own not in wanted and wanted & years and not fiscal
        return "it is the figure for another year" if other else None
    if _FORECAST.search(heading) and "planned" not in asked_for(field):
        return _KINDS["planned"][1]
    earlier = own < max(years, default="") or _COMPARATIVE.search(around.before)
    return "it is the figure for an earlier year" if earlier else None


def _clause(around: Surroundings) -> str:
    """The words that may give a figure's year: those after it first."""
    year = re.match(r" ?\(?(?:[^\W\d]+ ){0,2}\d{4}\b", around.after)
    lead = around.before[around.opening :]
    opener = re.match(r"\w+ \d{4},", around.before)
    return f"{YEAR.sub('', lead)} {year[0]}" if year else f"{opener[0] if opener else ''} {lead}"


def _is_plan(words: str) -> bool:
    planned = any("planned" in word.meaning for word in read_words(words))
    return planned or bool(_FORECAST.search(words))
