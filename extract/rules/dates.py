"""Dates that their place in a document explains, where no label settles the matter."""

import re
from dataclasses import replace

from sourcemark.extract.rules.candidates import FLOOR, Candidate, ranked
from sourcemark.extract.rules.captions import lead
from sourcemark.extract.rules.figures import key_of_mention, words_of_mention
from sourcemark.extract.rules.layout import Layout, Span
from sourcemark.extract.rules.targets import Role, Target
from sourcemark.extract.rules.vocabulary import lexicon
from sourcemark.normalize.values import Date, Mention

# A preamble, with any cover note before it, ends within this many characters.
_OPENING = 2500
# What stands before the date of a letter: nothing, or `Lille, le`.
_PLACE = re.compile(r"(?:[A-Z][A-Za-z' -]{1,30}, (?:[A-Za-z]{1,3} )?)?")
_CLOCK = re.compile(r"\d[:hH]\d\d")
# Signatures on one document are no more than a few.
_MOST_SIGNATURES = 6


def in_context(target: Target, candidates: list[Candidate]) -> list[Candidate]:
    """Drop what running text says of other things; of the rest, favour the first statement."""
    about = lexicon(f"{target.concept.name}.context")
    if not about.meanings:
        return candidates
    kept = []
    for one in candidates:
        layout, start = one.layout, one.quote.start
        opening = target.concept.opens and one.position < _OPENING
        needs_subject = one.role is Role.HINT or (one.prose and not opening)
        heads_line = start == layout.cell(start).start and layout.text[start].isupper()
        if needs_subject and not (heads_line and one.role is Role.LABEL and target.concept.signed):
            subject = about.find(
                layout.text, layout.sentence(one.value.start).start, one.value.start
            )
            if not any(subject) and not (opening and target.concept.signed):
                continue
        kept.append(one)
    if target.concept.signed:
        signatures = [one for one in kept if one.role is Role.SHORT]
        signed = _last_signed(signatures)
        weak = (Role.SHORT, Role.HINT) if signed else (Role.SHORT,)
        kept = [one for one in kept if one.role not in weak] + signed
    for role in (Role.LABEL, Role.HINT):
        stated = [one for one in kept if one.role is role and one.score >= FLOOR]
        if stated and target.concept.opens:
            first = min(stated, key=lambda one: one.position)
            first.score += 2 + 2 * (first.position < _OPENING and role is Role.LABEL)
    return kept


def _last_signed(signatures: list[Candidate]) -> list[Candidate]:
    dated = [one for one in ranked(signatures) if isinstance(one.key, str)]
    if not dated or len(dated) > _MOST_SIGNATURES:
        return []
    last = max(dated, key=lambda one: str(one.key))
    return [replace(last, score=FLOOR + 1, doubt="it is the last date beside a signature")]


def lone_date(target: Target, layouts: list[Layout]) -> list[Candidate]:
    """The one full date on the first page that no words claim for something else."""
    layout = layouts[0]
    found: list[Candidate] = []
    for mention in layout.mentions(0, 4 * _OPENING):
        if mention.kind == "date" and _has_day(mention) and not _claimed(target, layout, mention):
            value, cell = words_of_mention(layout, mention), layout.cell(mention.start)
            line = layout.line(layout.row(cell.start))
            around = (max(line.start, value.start - 12), min(line.end, value.end + 12))
            headed = _PLACE.fullmatch(layout.text, cell.start, value.start)
            score = FLOOR + bool(_CLOCK.search(layout.text, *around))
            score += bool(headed and cell.end <= mention.end + 1 and (headed[0] or cell == line))
            quote, key = Span(mention.start, mention.end), key_of_mention(mention)
            why = "it has no label, but no other date is as likely to be meant"
            found.append(Candidate(layout, quote, value, key, score, doubt=why))
    values = ranked(found)
    return values[:1] if len(values) < 2 or values[0].score > values[1].score else []


def beside_rivals(target: Target, candidates: list[Candidate]) -> None:
    """`Order no. 12, dated 3 May`: a bare "date" may belong to what comes before it."""
    for one in candidates:
        if one.role is not Role.SHORT:
            continue
        layout, label = one.layout, one.label or one.quote
        line, cell = layout.line(layout.row(label.start)), layout.cell(label.start)
        words = target.roles.find(layout.text, max(line.start, label.start - 48), label.start)
        named = [word for word in words if word.meaning in (Role.RIVAL, Role.HINT, Role.LABEL)]
        if named and named[-1].meaning is Role.RIVAL:
            runs_on = named[-1].start >= cell.start and layout.text[label.start].islower()
            one.score -= 6 if runs_on else 1.5
            one.doubt = "it may be the date of what comes before it"


def _has_day(mention: Mention) -> bool:
    value = mention.value or next(iter(mention.candidates), None)
    return isinstance(value, Date) and len(value.iso) >= len("2026-01-31")


def _claimed(target: Target, layout: Layout, mention: Mention) -> bool:
    """Whether it is in a sentence, or has a rival or another kind of date before or above it."""
    if layout.is_prose(mention.start) and layout.of(layout.cell(mention.start)).count(" ") > 8:
        return True
    line = layout.line(layout.row(mention.start))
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
    qualified = Role.SHORT in meanings and None in meanings
    return qualified or Role.RIVAL in meanings or Role.OTHER in meanings


def stand_in(target: Target, other: list[Candidate], layouts: list[Layout]) -> list[Candidate]:
    """Another field's date, where the document has no term of its own for this one."""
    name = target.concept.name
    spoken = any(
        any(lexicon(f"{name}.terms").find(layout.text, 0, len(layout.text))) for layout in layouts
    )
    refers_back = spoken and any(
        any(lexicon(f"{name}.refers_back").find(layout.text, *layout.sentence(term.start)))
        for layout in layouts
        for term in lexicon(f"{name}.terms").find(layout.text, 0, len(layout.text))
    )
    if len(other) != 1 or (spoken and not refers_back):
        return []
    instead = (target.concept.otherwise or "").replace("_", " ")
    return [replace(other[0], doubt=f"it is the {instead}, and the document gives no other")]
