"""Dates that their place in a document explains, where no label settles the matter."""

import re
from itertools import product

from sourcemark.domain.values import Mention
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate, ranked
from sourcemark.extract.engines.rules.captions import lead
from sourcemark.extract.engines.rules.figures.labelled import key_of_mention, words_of_mention
from sourcemark.extract.engines.rules.texts.codes import date_after
from sourcemark.extract.engines.rules.weights import FLOOR
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.layout import Layout, Span
from sourcemark.normalize.candidates import iso_dates

# A preamble, with any cover note before it, ends within this many characters.
OPENING = 2500
# What stands before the date of a letter: nothing, or `Lille, le`.
PLACE = re.compile(r"(?:[A-Z][A-Za-z' -]{1,30}, (?:[A-Za-z]{1,3} )?)?")
_CLOCK = re.compile(r"\d[:hH]\d\d")


def lone_date(target: Target, layouts: list[Layout]) -> list[Candidate]:
    """The one full date on the first page that no words claim for something else."""
    layout = layouts[0]
    found: list[Candidate] = []
    for mention in layout.mentions(0, 4 * OPENING):
        if has_day(mention) and not is_claimed(target, layout, mention):
            value, cell = words_of_mention(layout, mention), layout.cell(mention.start)
            line = layout.line_at(cell.start)
            around = (max(line.start, value.start - 12), min(line.end, value.end + 12))
            headed = PLACE.fullmatch(layout.text, cell.start, value.start)
            score = FLOOR + weights.WITH_CLOCK * bool(_CLOCK.search(layout.text, *around))
            if headed and cell.end <= mention.end + 1 and (headed[0] or cell == line):
                score += weights.DATELINE
            quote, key = Span(mention.start, mention.end), key_of_mention(mention)
            why = "it has no label, but no other date is as likely to be meant"
            found.append(Candidate(layout, quote, value, key, score, doubt=why))
    values = ranked(found)
    return values[:1] if len(values) < 2 or values[0].score > values[1].score else []


def beside_rivals(target: Target, candidates: list[Candidate]) -> None:
    """`Order no. 12, dated 3 May`: a bare "date" may belong to what comes before it."""
    for one in candidates:
        if one.role not in (PhraseRole.SHORT, PhraseRole.HINT):
            continue
        layout, label = one.layout, one.label or one.quote
        line, cell = layout.line_at(label.start), layout.cell(label.start)
        words = target.roles.find(layout.text, max(line.start, label.start - 48), label.start)
        roles = (PhraseRole.RIVAL, PhraseRole.HINT, PhraseRole.LABEL)
        named = [word for word in words if word.meaning in roles]
        if named and named[-1].meaning is PhraseRole.RIVAL:
            runs_on = named[-1].start >= cell.start and layout.text[label.start].islower()
            one.score += weights.RUNS_ON_FROM_RIVAL if runs_on else weights.AFTER_RIVAL
            one.doubt = "it may be the date of what comes before it"


def in_mail_header(target: Target, candidates: list[Candidate]) -> None:
    """A mail's own date need not be that of the invoice that it speaks of."""
    for one in candidates if target.concept.follows else ():
        sent = one.layout.content.metadata.get("date", "")[:10]
        in_header = "\n\n" not in one.layout.text[: min(one.position, OPENING)]
        if one.role is PhraseRole.SHORT and one.key == sent and in_header:
            one.weaken(weights.MAIL_HEADER, "it is the date on which the mail was sent")


def beside_number(number: Candidate) -> list[Candidate]:
    """The date that a title gives with the document's number."""
    layout = number.layout
    if (mention := date_after(layout, number.value)) is None:
        return []
    quote, value = Span(number.quote.start, mention.end), words_of_mention(layout, mention)
    return [Candidate(layout, quote, value, key_of_mention(mention), FLOOR, doubt=number.doubt)]


def against_number(number: Candidate, candidates: list[Candidate]) -> None:
    """On a reprint, a bare "Date" is not the one that comes with the document's number."""
    for other, one in product(beside_number(number), candidates):
        if one.role is PhraseRole.SHORT and one.key != other.key:
            one.doubt = one.doubt or "the document's number comes with another date"


def has_day(mention: Mention) -> bool:
    return any(len(iso) >= len("2026-01-31") for iso in iso_dates(mention)[:1])


def is_claimed(target: Target, layout: Layout, mention: Mention) -> bool:
    """Whether it is in a sentence, or has a rival or another kind of date before or above it."""
    if layout.is_prose(mention.start) and layout.of(layout.cell(mention.start)).count(" ") > 8:
        return True
    line = layout.line_at(mention.start)
    before = layout.text[max(line.start, mention.start - 60) : mention.start].rstrip(" \t:-")
    caption = Span(mention.start, mention.start)
    if before and not before[-1].isdigit():
        end = max(line.start, mention.start - 60) + len(before)
        caption = Span(lead(layout, Span(end - 1, end)), end)
    elif not before or layout.cell(mention.start).start == mention.start:
        above = next(layout.column(layout.cell(mention.start), -1), None)
        if above and above.end - above.start < 32 and not any(map(str.isdigit, layout.of(above))):
            caption = above
    meanings = [word.meaning for word in target.roles.read(layout.text, *caption)]
    qualified = PhraseRole.SHORT in meanings and None in meanings
    return qualified or PhraseRole.RIVAL in meanings or PhraseRole.OTHER in meanings
