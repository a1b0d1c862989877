"""A value on a form whose own label, elsewhere on the page, has another value."""

import re
from collections.abc import Iterator

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date, Mention
from sourcemark.extract.labels.phrase_index import key_of, unaccented, words_of
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.variants import bare_nouns
from sourcemark.extract.labels.vocabulary import every_label, phrases
from sourcemark.extract.proof.objections.captions import terms_of, wanted_by
from sourcemark.extract.proof.objections.other_labels import NEARBY, label_keys, names_field
from sourcemark.extract.proof.objections.senses import in_groups, tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS, Surroundings

# A cell with more words than this is a sentence, whose wording the scorer weighs.
_MOST_WORDS = 7


def labelled_elsewhere(field: Field, around: Surroundings) -> str | None:
    cell = f"{around.left[-1]}{around.value}{around.right[0]}"
    if field.many or len(cell.split()) > _MOST_WORDS + len(around.value.split()):
        return None
    if field.type not in ("text", "date") or _may_be_its_own(field, around):
        return None
    values = list(_labelled(field, around))
    if values and not any(_holds(around, start, end) for start, end in values):
        return "the field's own label has another value"
    return None


def _may_be_its_own(field: Field, around: Surroundings) -> bool:
    """Whether its caption has a word of the field's, or says that it replaces another."""
    caption = f"{around.before}; {around.above}; {around.after}"
    terms = terms_of(tokens_of(caption))
    own = wanted_by(field).terms - in_groups("vague", "denial")  # "no" is a number here
    in_row = not label_keys(field).isdisjoint(map(key_of, around.right[1:2]))
    in_row = in_row and not re.search(r"\d|:", "".join(around.right[1:3]))
    return (
        in_row
        or names_field(field, caption)
        or bool(terms & (own | in_groups("current", "change")))
    )


def _labelled(field: Field, around: Surroundings) -> Iterator[tuple[int, int]]:
    """Where a value of its type follows a cell that is just its label, or stands under one."""
    text, shape = around.page.text, concept_of(field, column=False).shape
    keys = (label_keys(field) | (bare_nouns(field) if shape else set())) - phrases("words.general")
    low = text.rfind("\n", 0, max(around.start - NEARBY, 0)) + 1
    low = max(low, around.start - 2 * NEARBY)
    rows = []
    for line in re.finditer(r"[^\n]+", text[low : around.end + NEARBY]):
        edges = [0, *(at for gap in CELLS.finditer(line[0]) for at in gap.span()), len(line[0])]
        at = [low + line.start() + edge for edge in edges]
        rows.append(list(zip(at[::2], at[1::2], strict=True)))
    for row, below in zip(rows, [*rows[1:], []], strict=True):
        for index, (start, end) in enumerate(row):
            label, colon, rest = text[start:end].partition(":")
            if key_of(label) not in keys or start < around.start < end:
                continue
            beside = [(a, b) for a, b in row[index + 1 :] if a < b][:1]
            under = below[index : index + 1] if len(below) == len(row) > 1 and not colon else []
            spans = [(end - len(rest), end)] if rest.strip() else beside + under
            fitting = [span for span in spans if _is_value(field, shape, around, *span)]
            yield from fitting[:1]


def _is_value(field: Field, shape: str | None, around: Surroundings, start: int, end: int) -> bool:
    words = around.page.text[start:end].strip()
    if field.type == "date":
        found = around.content.mentions_in(around.page.number, start, end)
        return any(one.kind == "date" for one in found)
    if words.endswith(":") or key_of(words) in every_label() | phrases("words.blank"):
        return False
    coded = bool(re.search(r"\d{3}", around.value))
    ordinary = all(token.senses for token in tokens_of(words))
    if shape == "identifier" or (coded and not shape):
        return bool(re.search(r"\d{3}", words))
    return not ordinary and bool(re.match(r"[A-Z][^\W\d]{2}", unaccented(words)))


def _holds(around: Surroundings, start: int, end: int) -> bool:
    """Whether the labelled value is this one, however it is written."""
    if around.kind == "text":
        own, other = key_of(around.value), key_of(around.page.text[start:end])
        words = set(words_of(around.value)) - phrases("words.legal_forms", "words.filler")
        shared = words.intersection(words_of(around.page.text[start:end]))
        return own in other or other in own or len(shared) * 2 > len(words)
    content, page = around.content, around.page.number
    read = content.read_at("date", page, around.start, around.end)
    days = _days(content.mentions_in(page, start, end))
    return not read or not days.isdisjoint(_days([read]))


def _days(mentions: list[Mention]) -> set[str]:
    return {v.iso[:10] for one in mentions for v in one.readings if isinstance(v, Date)}
