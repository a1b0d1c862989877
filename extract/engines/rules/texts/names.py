"""Telling a business's name from other words."""

import re

from sourcemark.extract.labels.phrase_index import key_of
from sourcemark.extract.labels.vocabulary import every_label, lexicon, phrases
from sourcemark.extract.layout import Layout, Span
from sourcemark.normalize.context.scale_headings import states_units
from sourcemark.normalize.lexicon.folds import index_of

_AFTER_NAME = re.compile(
    r" ?[(\[][^()]*\d|\s[-–—•·●|]\s|,\s(?![A-Z][\w.]{0,4}(?:,|\Z))|,\Z|\s\d{5}"
)
_NOT_A_NAME = re.compile(r"[@:]|\d{4}|\d[.,/]\d|\.(?:com|net|org)\b(?! )", re.I)
_MORE_NAMES = re.compile(r", [A-Z][^\d,]*(?:,|\Z)")
_YEAR_WITHIN = re.compile(r" \(?(?:19|20)\d\d\)? (?=[A-Z])")
LONGEST = 80
_TITLES = tuple(f"kinds.{kind}.titles" for kind in ("invoice", "receipt"))


def trim_name(layout: Layout, span: Span) -> Span:
    """A name without the address or the registration number that follows it."""
    for found in _AFTER_NAME.finditer(layout.text, *span):
        name = Span(span.start, found.start())
        # "Marks, Patel and Partners" and "Acme (1998) Ltd" go on past what would end another.
        surname = layout.of(name).isalpha() and _MORE_NAMES.match(layout.text, name.end, span.end)
        dated = _YEAR_WITHIN.match(layout.text, name.end, span.end)
        if not (surname or dated):
            return name
    return span


def legal_form(layout: Layout, span: Span) -> int | None:
    """Where the name's legal form ends, if it has one at either end."""
    for form in reversed(list(lexicon("words.legal_forms").find(layout.text, *span))):
        words = layout.text[form.start : form.end]
        whole = not layout.text[form.start - 1 : form.start].isalnum() or form.start == span.start
        following = layout.text[form.end : form.end + 1]
        if whole and not following.isalnum() and (following == "." or not words.islower()):
            if form.start > span.start:
                return form.end + (following == ".")
            if words.isupper() and len(words) > 2 and form.end < span.end:
                return span.end
    return None


def is_compound_title(word: str) -> bool:
    """Whether it ends in a title word, as `Warenrechnung` and `voorschotfactuur` do."""
    key = key_of(word)
    endings, lookalikes = phrases("kinds.invoice.endings"), phrases("kinds.invoice.lookalikes")
    return key.endswith(tuple(endings)) and not key.endswith(tuple(lookalikes))


def _is_title(words: str) -> bool:
    titles = phrases(*_TITLES, "kinds.invoice.others")
    return key_of(words) in titles or any(map(is_compound_title, words.split()))


def is_name(layout: Layout, span: Span, *, labelled: bool = False, formal: bool = False) -> bool:
    """Whether these words could name a party. Under a label, almost any words could."""
    words = _YEAR_WITHIN.sub(" ", layout.of(span)) if labelled else layout.of(span)
    letters = sum(map(str.isalpha, words[:LONGEST]))
    if len(words) > LONGEST or letters < max(2, len(words) / 2) or _NOT_A_NAME.search(words):
        return False
    if legal_form(layout, span):
        return True
    if formal or key_of(words) in every_label() or _is_title(words):
        return False
    if labelled:
        return not (words[0].isdigit() and layout.says(*span, "words.streets"))
    if states_units(index_of(layout.page.text), *span):
        return False
    other = lexicon("words.streets", "words.not_names", *_TITLES).find(layout.text, *span)
    numbered = any(map(str.isdigit, words))
    return letters > 3 and not (any(other) or numbered or words.islower() or words.endswith("."))
