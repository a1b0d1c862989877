"""When an agreement was made, starts and ends, going by its preamble, term and signatures."""

import re
from dataclasses import replace
from itertools import pairwise

from sourcemark.domain.documents import CELL
from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate, ranked
from sourcemark.extract.engines.rules.figures.dates import OPENING, PLACE, has_day, is_claimed
from sourcemark.extract.engines.rules.figures.labelled import key_of_mention, words_of_mention
from sourcemark.extract.engines.rules.weights import FLOOR
from sourcemark.extract.labels.phrase_index import key_of, words_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, phrases, words_used
from sourcemark.extract.layout import REACH, Layout, Span

_BRACKETED = re.compile(r"\([^()]*\)")
# Signatures on one document are no more than a few.
_MOST_SIGNATURES = 6


def in_context(target: Target, candidates: list[Candidate]) -> list[Candidate]:
    """Drop what running text says of other things; of the rest, favour the first statement."""
    if not phrases(f"{target.concept.name}.context"):
        return candidates
    kept = []
    for one in candidates:
        layout, start = one.layout, one.quote.start
        opening = target.concept.opens and one.position < OPENING
        needs_subject = one.role is PhraseRole.HINT or (one.prose and not opening)
        heads_line = start == layout.cell(start).start and layout.text[start].isupper()
        plain = target.concept.signed and (opening or (heads_line and one.role is PhraseRole.LABEL))
        if needs_subject and not plain and not _speaks_of(target, layout, one.value.start):
            continue
        if one.prose and not plain and not _speaks_of(target, layout, one.value.start):
            one.doubt = one.doubt or "its sentence may be about something else"
        if one.prose and target.concept.bounds == "end" and _is_outlasted(target, one):
            one.doubt = one.doubt or "a later date follows, which may extend it"
        if target.concept.signed and (determiner := _cited_as(one)):
            if determiner == "words.indefinite":
                continue
            one.score, one.role = FLOOR, PhraseRole.FILLER
            one.doubt = "it may be the date of another document"
        kept.append(one)
    if target.concept.signed:
        signatures = [one for one in kept if one.role is PhraseRole.SHORT]
        signed = _last_signed(signatures)
        weak = (PhraseRole.SHORT, PhraseRole.HINT) if signed else (PhraseRole.SHORT,)
        kept = [one for one in kept if one.role not in weak] + signed
    for role in (PhraseRole.LABEL, PhraseRole.HINT):
        stated = [one for one in kept if one.role is role and one.score >= FLOOR]
        if stated and target.concept.opens:
            first = min(stated, key=lambda one: one.position)
            preamble = first.position < OPENING and role is PhraseRole.LABEL
            first.score += weights.FIRST_STATED + weights.IN_PREAMBLE * preamble
    return kept


def _is_outlasted(target: Target, one: Candidate) -> bool:
    """An amendment recites the old end before it gives the new one, in words of any sort."""
    dates = (m for m in one.layout.mentions(one.value.end, one.value.end + REACH) if has_day(m))
    later = (m for m in dates if str(key_of_mention(m)) > str(one.key))
    return any(_speaks_of(target, one.layout, mention.start) for mention in later)


def _speaks_of(target: Target, layout: Layout, at: int) -> bool:
    """Whether the sentence has so far named what the field is about."""
    start = layout.sentence(at).start
    if layout.says(start, at, f"{target.concept.name}.context"):
        return True
    subjects = set(words_of(target.field.name)) - words_used(target.concept.name)
    return not subjects.isdisjoint(words_of(layout.text[start:at]))


def _cited_as(one: Candidate) -> str | None:
    """`a proposal dated 3 May`: the list of the article, if it is not "this" that is dated."""
    layout, label = one.layout, one.label or one.quote
    if layout.key(label) not in phrases("agreement_date.citing"):
        return None
    before = layout.text[max(layout.sentence(label.start).start, label.start - 60) : label.start]
    if not before[-2:-1].isalpha() or not layout.text[label.start].islower():
        return None
    before = _BRACKETED.sub("", before)
    lists = ("words.this", "words.indefinite", "words.articles")
    determiners = [hit.meaning for hit in lexicon(*lists).find(before)]
    return determiners[-1] if determiners and determiners[-1] != "words.this" else None


def period_ends(target: Target, layouts: list[Layout], others: list[Candidate]) -> list[Candidate]:
    """`The term runs from 1 May 2026 to 30 April 2027`: the end of it that the field is."""
    if not target.concept.bounds or any(one.score > PhraseRole.HINT for one in others):
        return []
    for layout in layouts:
        dates = [one for one in layout.mentions(0, len(layout.text)) if one.kind == "date"]
        for first, last in pairwise(dates):
            between = layout.text[first.end : min(last.start, first.end + 32)]
            dashed = between.strip() in ("-", "–", "—")
            if not (dashed or key_of(between) in phrases("words.until")) or CELL in between:
                continue
            start = layout.sentence(first.start).start
            if not layout.is_prose(first.start):
                start = max(start, layout.line_at(first.start).start)
            subjects = f"{target.concept.name}.periods"
            named = list(lexicon(subjects).find(layout.text, start, first.start))
            if named and has_day(first) and has_day(last):
                mention = first if target.concept.bounds == "start" else last
                quote, key = Span(named[-1].start, last.end), key_of_mention(mention)
                why = f"it is the {target.concept.bounds} of a period that the document gives"
                value = words_of_mention(layout, mention)
                return [Candidate(layout, quote, value, key, PhraseRole.SHORT, doubt=why)]
    return []


def preamble_date(target: Target, layout: Layout) -> list[Candidate]:
    """The first date, if it fills a line, or ends the long sentence that says who made this."""
    dates = (one for one in layout.mentions(0, OPENING) if has_day(one))
    if (mention := next(dates, None)) is None:
        return []
    text, line = layout.text, layout.line_at(mention.start)
    if text[line.start : mention.start].strip() or text[mention.end : line.end].strip(" .\r"):
        made = list(lexicon("agreement_date.making").find(text, 0, mention.start))
        if not made or layout.says(0, mention.start, "agreement_date.recitals"):
            return []
        parties = text.rfind(")", made[-1].end, mention.start)
        words = target.roles.read(text, max(parties, made[-1].end), mention.start)
        if parties < 0 or any(word.meaning is not PhraseRole.FILLER for word in words):
            return []
    elif is_claimed(target, layout, mention):
        return []
    value, why = words_of_mention(layout, mention), "it has no label, but it opens the document"
    return [Candidate(layout, value, value, key_of_mention(mention), FLOOR, doubt=why)]


def dateline(layouts: list[Layout]) -> list[Candidate]:
    """`Milano, 10 aprile 2026`: a place and a date that fill a line of the first or last page."""
    found = []
    for layout in dict.fromkeys((layouts[0], layouts[-1])):
        for mention in layout.mentions(0, len(layout.text)):
            if not has_day(mention):
                continue
            cell = layout.cell(mention.start)
            place = PLACE.fullmatch(layout.text, cell.start, mention.start)
            if place and place[0] and cell.end <= mention.end + 1:
                value, key = words_of_mention(layout, mention), key_of_mention(mention)
                quote, why = Span(cell.start, mention.end), "it follows the name of a place"
                found.append(Candidate(layout, quote, value, key, FLOOR, doubt=why))
    return found if len(ranked(found)) == 1 else []


def _last_signed(signatures: list[Candidate]) -> list[Candidate]:
    dated = [one for one in ranked(signatures) if isinstance(one.key, str)]
    if not dated or len(dated) > _MOST_SIGNATURES:
        return []
    last = max(dated, key=lambda one: str(one.key))
    why = "it is the last date beside a signature"
    return [replace(last, score=weights.SIGNED_SCORE, doubt=why)]


def stand_in(target: Target, other: list[Candidate], layouts: list[Layout]) -> list[Candidate]:
    """Another field's date, where the document has no term of its own for this one."""
    name = target.concept.name
    if len(other) != 1:
        return []
    refers_back = [
        layout.says(*layout.sentence(term.start), f"{name}.refers_back")
        for layout in layouts
        for term in lexicon(f"{name}.terms").find(layout.text)
    ]
    if refers_back and not any(refers_back):
        return []
    instead = (target.concept.otherwise or "").replace("_", " ")
    return [replace(other[0], doubt=f"it is the {instead}, and the document gives no other")]
