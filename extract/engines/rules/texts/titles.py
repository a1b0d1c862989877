"""The number that a document's title line gives."""

import re
from itertools import islice

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.texts.codes import code_in, date_after, names_a_subject
from sourcemark.extract.engines.rules.texts.names import is_compound_title
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole
from sourcemark.extract.labels.vocabulary import concepts, lexicon, names_of
from sourcemark.extract.layout import REACH, Layout, Span

_WORD = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*")
_BRACKETED = re.compile(r"\([^()]*\)")
_PLAIN_WORDS = re.compile(r"[A-Za-z\s'/|–—-]*")
# A title line is within this many lines of the top, and has at most this many words of its own.
_TOP_LINES = 20
_MOST_WORDS = 5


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
        quote, key = Span(title.start, code.end), key_of(layout.of(code))
        found = Candidate(layout, quote, code, key, weights.TITLE_NUMBER_SCORE, PhraseRole.LABEL)
        cell = layout.cell(sign.start)
        if layout.text[max(title.end, cell.start) : sign.start].rstrip()[-1:].isalpha():
            if cell.start > title.start:  # `Invoice | Job no. 5`: the cell has its own caption
                return None
            found.score += weights.TITLE_NUMBER_APART
            found.doubt = "other words stand between the title and the number"
        return found
    return None


def _names_another(layout: Layout, title: Span, end: int) -> bool:
    """Whether the words up to `end` are more than a title, as `Invoice for order no. 5` is."""
    between = _BRACKETED.sub(" ", layout.text[title.end : end])
    if not _PLAIN_WORDS.fullmatch(between) or len(between.split()) > _MOST_WORDS:
        return True
    others = (name for rival in concepts()["invoice_number"].against for name in names_of(rival))
    rivals = lexicon("invoice_number.rivals", *others)
    caption = f"{layout.of(title)} {' '.join(between.split())} no"
    cited = lexicon(
        "kinds.invoice.titles", "kinds.invoice.others", "buyer.labels", "words.statutes"
    )
    return (
        any(rivals.find(caption, 0, len(caption)))
        or any(cited.find(between, 0, len(between)))
        or any(map(is_compound_title, between.split()))
        or names_a_subject(between)
    )
