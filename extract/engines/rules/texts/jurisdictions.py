"""The place in a phrase such as `the laws of the State of Ohio` or `le droit français`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import weigh
from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon, phrases
from sourcemark.extract.layout import Layout, Span

_CAPITALISED = re.compile(r"\s*((?:(?:of|de|do) )?[A-Z][A-Za-z'-]+)")
_CAPTION_END = re.compile(r" *(?::\s*|\t)")
_NOT_PLACES = ("words.clause_words", "words.law", "words.polities", "words.filler")
# The few words of the same clause that stand just before a place in the text, or just after it.
_LEAD = re.compile(r"(?:[\w']+\s+){0,3}\Z")
_TRAIL = re.compile(r"(?:\s+[\w']+){0,3}")


def jurisdictions(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """The place whose law a label's sentence names, or that a form gives after the label."""
    caption = weigh(target, layout, label.start, label, label.end)
    if caption is None:
        return []
    text, sentence = layout.text, layout.sentence(label.end)

    def candidate(words: Span, place: Span) -> Candidate:
        quote = Span(min(label.start, words.start), max(label.end, words.end))
        return replace(caption.candidate(layout, quote.start, place), quote=quote)

    if separator := _CAPTION_END.match(text, label.end):
        cell = layout.cell(separator.end())
        place = _after(layout, separator.end(), cell.end, named=True)
        if place and cell.end - place.end < 24 and not any(_laws(target, layout, cell)):
            return [candidate(place, place)]

    # The label's own sentence decides, so all the labels in one sentence agree.
    named = [
        pair for pair in _laws(target, layout, sentence) if not _denied(layout, label, pair[0])
    ]
    # "The laws of the United States and of Kentucky": federal law applies in any case.
    local = [pair for pair in named if layout.key(pair[1]) not in phrases("words.federations")]
    if not named:
        return []
    words, place = (local or named)[0]
    found = candidate(words, place)
    if len({layout.key(other) for _, other in local}) > 1:
        found.doubt = "its sentence names another law too"
    if layout.says(sentence.start, layout.skip(_TRAIL, found.quote.end, sentence.end), "words.not"):
        found.doubt = "its sentence denies something"
    if not layout.says(*sentence, f"{target.concept.name}.context"):
        why = "its sentence may be about something other than this document"
        found.weaken(weights.OTHER_SUBJECT, why)
    found.score += weights.LAW_BEFORE_LABEL * (words.end <= label.start)
    found.score += 0 if local else weights.FEDERAL_LAW
    return [found]


def _denied(layout: Layout, label: Span, law: Span) -> bool:
    """`shall not be governed by the laws of Ohio`, or `Swiss law does not apply`."""
    text = layout.text
    leads = (_LEAD.search(text, max(0, start - 40), start) for start in (label.start, law.start))
    clause = layout.sentence(label.start).start, layout.skip(_TRAIL, law.end, law.end + 40)
    plainly = any(lead and layout.says(*lead.span(), "words.not") for lead in leads)
    return plainly or layout.says(*clause, "governing_law.denials")


def _laws(target: Target, layout: Layout, span: Span) -> Iterator[tuple[Span, Span]]:
    """Each phrase that names a place's law, and the place in it."""
    text = layout.text
    for law in lexicon("words.law_of", "words.law").find(text, *span):
        place = _after(layout, law.end, span.end, named=law.meaning == "words.law_of")
        place = place or _before(layout, law.start)
        near = target.roles.find(text, max(span.start, law.start - 40), law.start)
        if place and not any(word.meaning is PhraseRole.RIVAL for word in near):
            yield Span(min(law.start, place.start), max(law.end, place.end)), place


def _after(layout: Layout, at: int, end: int, *, named: bool) -> Span | None:
    """A place from the table; or, where the words call for a name, the capitalised ones."""
    text = layout.text
    end = max(at, min(end + 40, at + 120, len(text)))
    for hit in lexicon("words.places", "words.polities").find(text, at, end):
        if text[at : hit.start].strip(" \n'"):
            break
        if hit.meaning == "words.places":
            return Span(hit.start, hit.end)
        at = hit.end
    words: list[Span] = []
    while named and len(words) < 4 and (word := _CAPITALISED.match(text, at, end)):
        if key_of(word[1].split()[-1]) in phrases(*_NOT_PLACES):
            break
        if words and "\n" in word[0] and not layout.is_prose(word.start(1)):
            break
        words.append(Span(*word.span(1)))
        at = word.end()
    return Span(words[0].start, words[-1].end) if words else None


def _before(layout: Layout, law: int) -> Span | None:
    """`English law`, or `New York law`."""
    text, low = layout.text, max(0, law - 40)
    places = list(lexicon("words.places").find(text, low, law))
    if places and not text[places[-1].end : law].strip():
        return Span(places[-1].start, places[-1].end)
    found = re.compile(r"\b[a-z]+,?\s((?:[A-Z][a-z]+\s){1,3})\Z").search(text, low, law)
    if found and text[law].islower() and key_of(found[1].split()[-1]) not in phrases(*_NOT_PLACES):
        return Span(found.start(1), found.end(1) - 1)
    return None
