"""A code such as an invoice number or an IBAN: after its label, or in a document's title line."""

import re
from itertools import islice

from sourcemark.domain.values import Mention
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import Caption, weigh
from sourcemark.extract.engines.rules.texts.names import is_compound_title
from sourcemark.extract.engines.rules.texts.party_blocks import has_value, is_heading, lines_from
from sourcemark.extract.labels.phrase_index import key_of, words_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import concepts, lexicon, names_of, phrases, says
from sourcemark.extract.layout import REACH, Layout, Span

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
_WORD = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*")
_BRACKETED = re.compile(r"\([^()]*\)")
_PLAIN_WORDS = re.compile(r"[A-Za-z\s'/|–—-]*")
# A title line is within this many lines of the top, and has at most this many words of its own.
_TOP_LINES = 20
_MOST_WORDS = 5


def cites_law(layout: Layout, label: Span) -> bool:
    """Whether a bare "no." is part of a citation: `§ 4 Nr. 10a`, `art. 6 n° 2`, `loi n° 92`."""
    if layout.key(label) not in phrases("words.numbered"):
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
    text, end = layout.text, min(layout.line_at(label.end - 1).end, label.end + 120)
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
    hinted = caption.role is PhraseRole.HINT and start == layout.cell(start).start
    if hinted and date_after(layout, value):
        if _names_a_subject(text[start : label.start]):
            return None
        found.score = weights.HINTED_TITLE_SCORE
    elif caption.before and caption.role < PhraseRole.LABEL:
        return None
    elif caption.role is not PhraseRole.LABEL and layout.is_prose(label.start):
        found.weaken(weights.IN_SENTENCE, "a sentence mentions it")
    elif in_passing and label.start > layout.cell(label.start).start and not path:
        found.weaken(weights.IN_PASSING, "a sentence mentions it")
    return found


def _names_a_subject(words: str) -> bool:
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
        linked = key_of(between) in phrases("words.dated")
        if mention.kind == "date" and linked and "\n" not in between.removesuffix("\n"):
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
    goes_on = re.match(r",\d\d\b| ?%", layout.text[stop : stop + 4])
    return None if goes_on or re.fullmatch(r"\d+[.,]\d\d", code[0]) else Span(at, stop)


def fills(layout: Layout, cell: Span) -> bool:
    """Whether a code is all there is to a cell, as the `1450` of `1450 Market Street` is not."""
    code = code_in(layout, cell)
    rest = layout.text[code.end : cell.end] if code else ""
    return not rest.strip()[:1].isalpha() or any(layout.mentions(cell.end - len(rest), cell.end))


def title_number(layout: Layout) -> Candidate | None:
    """The number in a line such as `Insurer's invoice (575)  No. 12 dated 3 May 2026`."""
    for row in islice(filter(layout.cells, range(layout.line_count)), _TOP_LINES):
        start = layout.cells(row)[0].start
        line = Span(start, min(layout.line(row).end, start + REACH))
        if (title := _opening_title(layout, line)) and (number := _number(layout, title, line)):
            return number
    return None


def _opening_title(layout: Layout, line: Span) -> Span | None:
    hit = next(lexicon("kinds.invoice.titles").find(layout.text, *line), None)
    if hit and hit.start == line.start:
        return Span(hit.start, hit.end)
    word = _WORD.match(layout.text, *line)
    return Span(*word.span()) if word and is_compound_title(word[0]) else None


def _number(layout: Layout, title: Span, line: Span) -> Candidate | None:
    for sign in lexicon("words.numbered").find(layout.text, title.end, line.end):
        code = code_in(layout, Span(sign.end, line.end))
        if not code or not date_after(layout, code) or _names_another(layout, title, sign.start):
            continue
        quote, key = Span(title.start, code.end), layout.key(code)
        found = Candidate(layout, quote, code, key, weights.TITLE_NUMBER_SCORE, PhraseRole.LABEL)
        cell = layout.cell(sign.start)
        if layout.text[max(title.end, cell.start) : sign.start].rstrip()[-1:].isalpha():
            if cell.start > title.start:  # `Invoice | Job no. 5`: the cell has its own caption
                return None
            why = "other words stand between the title and the number"
            found.weaken(weights.TITLE_NUMBER_APART, why)
        return found
    return None


def _names_another(layout: Layout, title: Span, end: int) -> bool:
    """Whether the words up to `end` are more than a title, as `Invoice for order no. 5` is."""
    between = _BRACKETED.sub(" ", layout.text[title.end : end])
    if not _PLAIN_WORDS.fullmatch(between) or len(between.split()) > _MOST_WORDS:
        return True
    others = (name for rival in concepts()["invoice_number"].against for name in names_of(rival))
    caption = f"{layout.of(title)} {' '.join(between.split())} no"
    cited = ("kinds.invoice.titles", "kinds.invoice.others", "buyer.labels", "words.statutes")
    return (
        says(caption, "invoice_number.rivals", *others)
        or says(between, *cited)
        or any(map(is_compound_title, between.split()))
        or _names_a_subject(between)
    )
