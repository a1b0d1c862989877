"""Reading a choice or a yes-or-no answer from words and check boxes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from sourcemark.domain.spec import Field
from sourcemark.extract.engines.rules.candidates import Candidate
from sourcemark.extract.engines.rules.captions import weigh
from sourcemark.extract.labels.phrase_index import PhraseIndex, key_of
from sourcemark.extract.labels.targets import Target
from sourcemark.extract.labels.vocabulary import phrases
from sourcemark.extract.layout import Layout, Span

_BOX = re.compile(r"(?P<ticked>[☒☑✓✔✅■●◉]|\[[xX✓]\]|\([xX]\))|[☐□○◯]|\[ ?\]|\( \)")
_ENDS_ANSWER = re.compile(r" ?(?:\Z|[\t.,;|(–—-])|  ")


@lru_cache(maxsize=256)
def _answers(field: Field) -> PhraseIndex[str]:
    if field.type == "boolean":
        yes, no = phrases("words.yes"), phrases("words.no")
        return PhraseIndex(dict.fromkeys(yes, "true") | dict.fromkeys(no, "false"))
    spellings = ((word, c.name) for c in field.choices for word in (c.name, *c.spellings))
    return PhraseIndex({key_of(word): name for word, name in spellings})


def judge(field: Field, layout: Layout, place: Span) -> Iterator[tuple[Span, str]]:
    """The answers given in a place: those that are ticked, or the one that it opens with."""
    text = layout.text
    answers = list(_answers(field).find(text, *place))
    boxes = list(_BOX.finditer(text, *place))
    if boxes and answers:
        # Boxes come before their answers, unless an answer comes first.
        leading = boxes[0].start() < answers[0].start
        for box in filter(lambda box: box["ticked"], boxes):
            for answer in answers:
                low, high = (box.end(), answer.start) if leading else (answer.end, box.start())
                if low <= high and not text[low:high].strip():
                    span = Span(min(box.start(), answer.start), max(box.end(), answer.end))
                    yield span, answer.meaning
    elif len(boxes) == 1 and field.type == "boolean":
        if boxes[0].start() == place.start:
            yield Span(*boxes[0].span()), "true" if boxes[0]["ticked"] else "false"
    elif answers and not any(map(str.isalnum, text[place.start : answers[0].start])):
        cell_end = layout.cell(answers[0].start).end
        given = [answer for answer in answers if answer.start < cell_end]
        first = given[0]
        # "Yes / No" is a question still, and "No. 5" and "A company" are no answers.
        unanswered = len(given) > 1 and given[1].start - first.end < 5
        brief = field.type == "boolean" or first.end - first.start < 3
        numbered = text[first.end : first.end + 3].strip(". ")[:1].isdigit()
        if brief and (numbered or not _ENDS_ANSWER.match(text, first.end, place.end)):
            return
        for answer in given if field.many else [] if unanswered else [first]:
            yield Span(answer.start, answer.end), answer.meaning


def ticked_label(target: Target, layout: Layout, label: Span) -> Candidate | None:
    """`☒ Politically exposed`: a box that belongs to the label itself."""
    text = layout.text
    line = layout.line_at(label.start)
    low, high = max(line.start, label.start - 60), min(line.end, label.end + 60)
    before = list(_BOX.finditer(text, low, label.start))
    if before and (not text[line.start : before[0].start()].strip(" \t-*") or len(before) == 1):
        box, end = before[-1], min(high, layout.cell(label.start).end)
        following = _BOX.search(text, label.end, end)
        start, end = box.end(), following.start() if following else end
        quote = Span(box.start(), label.end)
    elif len(after := list(_BOX.finditer(text, label.end, high))) == 1:
        box = after[0]
        if text[label.end : box.start()].strip(" \t:?") or text[box.end() : high].strip():
            return None
        start, end, quote = label.start, label.end, Span(label.start, box.end())
    else:
        return None
    caption = weigh(target, layout, start, label, end)
    negated = any(key_of(word) in phrases("words.not") for word in text[start:end].split())
    if caption is None or negated:
        return None
    judged = "true" if box["ticked"] else "false"
    return replace(caption.candidate(layout, start, Span(*box.span()), judged), quote=quote)
