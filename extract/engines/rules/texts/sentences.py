"""The names and choices that running text gives for a label."""

import re
from dataclasses import replace

from sourcemark.extract.engines.rules import weights
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import Caption, weigh
from sourcemark.extract.engines.rules.texts.check_boxes import judge
from sourcemark.extract.engines.rules.texts.names import trim_name
from sourcemark.extract.labels.targets import PhraseRole, Target
from sourcemark.extract.labels.vocabulary import lexicon
from sourcemark.extract.layout import REACH, Layout, Span

LIST_BREAK = re.compile(r" ?;\s?|,\s(?![A-Z][\w.]{0,4}(?:[,;]|\Z))| (?:and|et|und) ")
# Capitalised words. A full stop between two of them follows an initial or a title.
_PROPER = re.compile(
    r"[\s:*]*([A-Z][\w'-]*"
    r"(?:(?:(?<![a-z]{3})\.)?\s(?:& |(?:de|du|da|van|von|der|of) )*[A-Z][\w'-]*)*"
    r"(?:,? (?:Inc|Ltd|LLC|Corp)\b\.?)?)"
)
_RUNS_ON = re.compile(r"\s[a-z]")
_LAST_BRACKET = re.compile(r".*\)", re.DOTALL)


def in_sentence(target: Target, layout: Layout, start: int, label: Span) -> list[Candidate]:
    """`The beneficial owner is Ada Okafor`: a name or a choice after a label and a verb."""
    sentence = layout.sentence(label.end)
    words = target.roles.read(layout.text, label.end, min(sentence.end, label.end + 48))
    verb = next(lexicon("words.is").find(layout.text, label.end, sentence.end), None)
    if not verb or any(w.meaning is not PhraseRole.FILLER for w in words if w.start < verb.start):
        return []
    caption = weigh(target, layout, start, label, verb.start)
    if caption is None or caption.role is PhraseRole.HINT or verb.start > label.end + 40:
        return []
    place = Span(verb.end, sentence.end)
    if target.field.type != "text":
        answers = judge(target.field, layout, place)
        return [_mentioned(layout, label, value, caption, choice) for value, choice in answers]
    found = []
    while name := _PROPER.match(layout.text, *place):
        more = LIST_BREAK.match(layout.text, name.end())
        # "The Tenant is Responsible for": one capital word within a sentence names nobody.
        if more or " " in name[1] or not _RUNS_ON.match(layout.text, name.end()):
            found.append(_mentioned(layout, label, trim_name(layout, Span(*name.span(1))), caption))
        if not more or not target.field.many:
            break
        place = Span(more.end(), place.end)
    return found


def defined_party(target: Target, layout: Layout, label: Span) -> list[Candidate]:
    """`between Birch Realty LLC, of Leeds (the "Landlord")`: the name that a term stands for."""
    text, low = layout.text, max(0, label.start - REACH)
    bracket = text.rfind("(", low, label.start)
    earlier = _LAST_BRACKET.match(text, low, max(low, bracket))
    low = earlier.end() if earlier else low
    openers = list(lexicon("words.between").find(text, low, max(low, bracket)))
    if not openers and earlier:
        openers = list(lexicon("words.and").find(text, low, low + 8))
    name = _PROPER.match(text, openers[-1].end, bracket) if openers else None
    caption = weigh(target, layout, label.start, label, label.end)
    if not name or not caption or caption.role is not PhraseRole.LABEL:
        return []
    if any(lexicon("words.and").find(text, name.end(), min(bracket, name.end() + 6))):
        return []
    found = _mentioned(layout, label, Span(*name.span(1)), caption)
    found.quote = Span(name.start(1), text.index(")", label.end) + 1)
    return [found]


def _mentioned(
    layout: Layout, label: Span, value: Span, caption: Caption, choice: str | None = None
) -> Candidate:
    found = replace(caption.candidate(layout, label.start, value, choice), prose=True)
    found.weaken(weights.IN_SENTENCE, "a sentence mentions it")
    return found
