"""Where a code such as an invoice number or an IBAN starts and ends."""

import re
from itertools import islice

from sourcemark.domain.values import Mention
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import Caption, weigh
from sourcemark.extract.engines.rules.texts.party_blocks import has_value, is_heading, lines_from
from sourcemark.extract.labels.phrase_index import key_of, words_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, names_of, phrases
from sourcemark.extract.layout import Layout, Span

# A code has a digit. Its parts may be spaced: `FT 2026/14`, `552 100 554`, `FR76 3000 4000`.
_CODE = re.compile(
    r"(?:[A-Z]{1,4} (?:- )?(?=[A-Z]{0,2}\d))?(?=[\w./-]{0,30}\d)\w(?:[\w./-]*\w)?"
    r"(?: [/-] \d[\w/-]*\b(?![.,]\d))*"
)
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: (?=[A-Z]*\d)[A-Z\d]{1,3})?\b")
_CODE_GROUP = re.compile(r" (?=[A-Z]{0,4}\d)[A-Z\d]{1,5}(?![\w/:%-]|[.,]\d)")
_CODE_GAP = re.compile(r"(?:[\s:=#.°º)\"-]|\([^()]{1,20}\))*")
# What may part "no." from the start of a citation: `§ 4 (2) no.`, `Regulation (EU) no.`.
_SUBDIVISIONS = r"(?:,? ?\(\w{1,4}\))*,?[ \n]?\Z"
_CLAUSE = re.compile(r"\.? ?\d+ ?(?:[a-z]|bis|ter)?(?:[.-]\d+)*\.?o?" + _SUBDIVISIONS, re.I)
_STATUTE = re.compile(r"\.?" + _SUBDIVISIONS)
_CITATION_LENGTH = 48


def cites_law(layout: Layout, label: Span) -> bool:
    """Whether a bare "no." is part of a citation: `§ 4 Nr. 10a`, `art. 6 n° 2`, `loi n° 92`."""
    if key_of(layout.of(label)) not in phrases("words.numbered"):
        return False
    text, start, end = layout.text, max(0, label.start - _CITATION_LENGTH), label.start
    clauses = [hit.end for hit in lexicon("words.provisions").find(text, start, end)]
    clauses += [at + 1 for at in range(start, end) if text[at] == "§"]
    statutes = lexicon("words.statutes").find(text, max(start, layout.cell(end).start), end)
    return any(_CLAUSE.match(text, at, end) for at in clauses) or any(
        _STATUTE.match(text, hit.end, end) for hit in statutes
    )


def labelled_code(target: Target, layout: Layout, start: int, label: Span) -> Candidate | None:
    """The code after a label, with nothing but filler between."""
    text, end = layout.text, min(layout.line(layout.row(label.end - 1)).end, label.end + 120)
    path = layout.path(label.start)
    at = path.end if path else label.end
    fillers = {
        word.start: word.end
        for word in target.roles.read(text, label.start, end)
        if word.meaning is not None and word.meaning not in (PhraseRole.RIVAL, PhraseRole.OTHER)
    }
    at = max(at, fillers.get(label.start, 0))
    while True:
        at = layout.skip(_CODE_GAP, at, end)
        word_end = fillers.get(at)
        spaced = word_end and not re.match(r"[\w/-]|\.\w\D", text[word_end : word_end + 3])
        numbered = word_end and key_of(text[at:word_end]) in phrases("words.numbered")
        if not word_end or not (spaced or (numbered and text[word_end - 1] in "o#")):
            break
        if not numbered and text[at:word_end].isupper() and text[word_end + 1 :][:1].isdigit():
            break
        at = word_end
    value = code_at(layout, at, end)
    caption = value and weigh(target, layout, start, label, at)
    if not value or not caption or caption.after or _belongs_elsewhere(target, layout, caption):
        return None
    found = caption.candidate(layout, start, value)
    in_passing = text[label.start].islower() or (
        text[start : label.end].isupper() and layout.is_prose(label.start)
    )
    if (
        caption.role is PhraseRole.HINT
        and start == layout.cell(start).start
        and date_after(layout, value)
    ):
        if names_a_subject(text[start : label.start]):
            return None
        found.score = weights.HINTED_TITLE_SCORE
    elif caption.before and caption.role < PhraseRole.LABEL:
        return None
    elif caption.role is not PhraseRole.LABEL and layout.is_prose(label.start):
        found.score += weights.IN_SENTENCE
        found.doubt = "a sentence mentions it"
    elif in_passing and label.start > layout.cell(label.start).start and not path:
        found.score += weights.IN_PASSING
    return found


def names_a_subject(words: str) -> bool:
    """Whether they name something with a number of its own, such as a policy or a project."""
    subjects = tuple(phrases("kinds.invoice.subjects"))
    return any(word.endswith(subjects) for word in words_of(words))


def _belongs_elsewhere(target: Target, layout: Layout, caption: Caption) -> bool:
    """Whether it follows a caption such as `Replaces:`, or is a bare "number" under a party."""
    cell = layout.cell(caption.start)
    ahead = Span(max(cell.start, caption.start - 32), caption.start)
    words = target.roles.read(layout.text, *ahead)
    if layout.of(ahead).rstrip().endswith(":") and words and words[-1].meaning is PhraseRole.RIVAL:
        return True
    return numbers_a_party(layout, caption)


def numbers_a_party(layout: Layout, caption: Caption) -> bool:
    """Whether it is a bare "number" under a party's heading."""
    cell = layout.cell(caption.start)
    parties = (*names_of("seller"), *names_of("buyer"))
    above = islice(lines_from(layout, cell, -1), 2) if caption.role is PhraseRole.HINT else ()
    return any(is_heading(layout, one, *parties) and not has_value(layout, one) for one in above)


def date_after(layout: Layout, code: Span) -> Mention | None:
    """The date in `no. 7 dated 3 May 2026`."""
    for mention in layout.mentions(code.end, code.end + 20)[:1]:
        between = layout.text[code.end : mention.start]
        if (
            mention.kind == "date"
            and "\n" not in between.removesuffix("\n")
            and key_of(between) in phrases("words.dated")
        ):
            return mention
    return None


def code_in(layout: Layout, place: Span) -> Span | None:
    """The code that a place opens with, after any punctuation."""
    return code_at(layout, layout.skip(_CODE_GAP, *place), place.end)


def code_at(layout: Layout, at: int, end: int) -> Span | None:
    if iban := _IBAN.match(layout.text, at, end):
        return Span(*iban.span())
    code = _CODE.match(layout.text, at, end)
    if code is None:
        return None
    stop = code.end()
    if len(code[0].split()[-1]) <= 4:
        while group := _CODE_GROUP.match(layout.text, stop, end):
            stop = group.end()
    for mention in layout.mentions(max(0, at - 4), stop):
        whole = mention.start <= at and mention.end >= stop
        dated = mention.kind == "date" and not re.fullmatch(r"\d{4}[-/]\d+|\d+[-/]\d{4}", code[0])
        if whole and (dated or mention.kind == "money"):
            return None
        if dated and mention.start > code.end():
            stop = mention.start - 1
    if re.fullmatch(r"\d+[.,]\d\d", code[0]) or re.match(
        r",\d\d\b| ?%", layout.text[stop : stop + 4]
    ):
        return None
    return Span(at, stop)


def fills(layout: Layout, cell: Span) -> bool:
    """Whether a code is all there is to a cell, as the `1450` of `1450 Market Street` is not."""
    code = code_in(layout, cell)
    rest = layout.text[code.end : cell.end] if code else ""
    return not rest.strip()[:1].isalpha() or any(layout.mentions(cell.end - len(rest), cell.end))
