"""Text that is a placeholder or two columns, and the word that a judgement rests on."""

import re
from collections.abc import Hashable
from itertools import pairwise

from sourcemark.domain.spec import Field
from sourcemark.extract.labels.phrase_index import key_of, unaccented, words_of
from sourcemark.extract.labels.qualifiers import read_words, wording
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.labels.vocabulary import every_label, lexicon, phrases
from sourcemark.extract.proof.objections.other_labels import label_keys
from sourcemark.extract.proof.objections.roles import role_of
from sourcemark.extract.proof.objections.senses import in_groups, tokens_of
from sourcemark.extract.proof.objections.surroundings import CELLS, REACH
from sourcemark.extract.quotes import Offsets

PLACEHOLDER = "it looks like a template's placeholder"
# What databases and spreadsheets print for "no date" and for "never".
NO_DATES = re.compile(r"(?:0001|1753|1800|190[01])-01-01|1899-12-3[01]|2[0-9]99-12-31|[3-9]\d{3}-")
_BLANK = re.compile(
    r"(?i)(?<![a-z])x{4,}|\Ax{3}\Z|\A[$%]\{?[a-z_]+[}%]\Z|\b(?:xx+\W){2}|_{3,}|#{3,}|-x{3}\b|@(?:example|domain|test)\."
    # A series may start at zero, as INV-0000 does. A country's tax or account number may not.
    r"|\A[\W0]*0{4}[\W0]*\Z|\A0{7,}[a-z]\Z|\A[a-z]{2}(?: ?0){9,}\Z"
)
_BRACKETED = re.compile(r"(?:\[|\{|<<?|«(?=\S))[^\d@\]}>]+[\]}>»]")
_REST_OF_NAME = re.compile(r"(?: [A-Z][\w.]*){1,3}(?![\w:])")
_NEXT_VALUE = re.compile(r" ?: ?\S")
_CAPTIONS = re.compile(r"[^\W\d]+\.?(?: [^\W\d]+\.?){1,5}")
_WORD = re.compile(r"[^\W\d_]{4,}")


def misshapen(field: Field, text: str, span: Offsets, value: str) -> str | None:
    start, end = span
    words = unaccented(value)
    if (
        key_of(value) in phrases("around.placeholders")
        or _BLANK.search(value)
        or any(lexicon("around.stand_ins").find(words, 0, min(len(words), REACH)))
        or any(
            hit.start < 2
            for hit in lexicon("around.prompts").find(words, 0, min(len(words), 40))
            if " " in words
        )
        or _BRACKETED.fullmatch(value)
        or _BRACKETED.fullmatch(text, max(start - 1, 0), end + 1)
    ):
        return PLACEHOLDER
    # A block that was read down its column has its neighbour's words in its span, but not in it.
    written = text[start:end]
    if key_of(written) == key_of(value) and any(
        CELLS.search(x.strip()) for x in written.split("\n")
    ):
        return "it runs across two columns"
    if has_second_caption(field, text, span):
        return "it may run across two columns"
    shape = concept_of(field, column=False).shape
    if shape in ("name", "identifier") and re.search(r"[a-z]{2} ?: \S", value):
        return "it runs on into another label"
    if _ends_in_label(text, span, coded=shape == "identifier"):
        return "it runs on into another label"
    if (shape == "name" or role_of(field)) and _holds_two_names(value):
        return "it runs across two names"
    rest = _REST_OF_NAME.match(text, end) if shape == "name" else None
    forms = phrases("words.legal_forms")
    if rest and forms.isdisjoint(map(key_of, value.split())):
        return "the name goes on after it" if key_of(rest[0].split()[-1]) in forms else None
    return None


def _ends_in_label(text: str, span: Offsets, *, coded: bool) -> bool:
    """`Town: Leeds Postcode` before a colon and a value, or `F-118 Date` before a date."""
    start, end = span
    *rest, last = text[start:end].split()
    if not rest or not last[0].isupper():
        return False
    if _NEXT_VALUE.match(text, end):
        return text[max(start - 3, 0) : start].rstrip().endswith(":")
    return coded and len(last) > 3 and key_of(last) in every_label() and rest[-1][-1].isdigit()


def _holds_two_names(value: str) -> bool:
    """`Acme Ltd Bolt Ltd`, with no word such as "and" to join them."""
    words = value.split()
    forms = [key_of(word) in phrases("words.legal_forms") for word in words]
    return any(
        forms[at] and not forms[at + 1] and forms[-1] and words[at + 1].istitle()
        for at in range(1, len(words) - 2)
        if key_of(words[at]) not in phrases("names.inner_forms") and words[at][-1] != ","
    )


def has_second_caption(field: Field, text: str, span: Offsets) -> bool:
    """Whether it is a whole line under its own label and then another, as in `Name Occupation`."""
    start, end = span
    *_, above, rest = ["", "", *text[max(start - REACH, 0) : start].split("\n")]
    whole = not rest and not text[end : end + 1].strip("\n") and " " in text[start:end]
    if not (whole and _CAPTIONS.fullmatch(above)) or key_of(above) in label_keys(field):
        return False
    parts = ((above[: gap.start()], above[gap.end() :]) for gap in re.finditer(" ", above))
    return any(
        key_of(own) in label_keys(field)
        and other[0].isupper()
        and key_of(other) in every_label() - phrases("words.general", "words.not_names")
        and not any(t.senses & in_groups("party", "paper", "vague") for t in tokens_of(other))
        for own, other in parts
    )


def under_two_captions(text: str, span: Offsets) -> str | None:
    """A whole line under `Invoice no. Order no.` or `Seller Buyer`, where no gap shows columns."""
    start, end = span
    *_, above, rest = ["", "", *text[max(start - REACH, 0) : start].split("\n")]
    whole = not rest and not text[end : end + 1].strip("\n") and " " in text[start:end]
    tokens = tokens_of(above) if whole and _CAPTIONS.fullmatch(above) else []
    for last, token in pairwise(tokens):
        opens = above[token.start].isupper() and not last.senses & in_groups("grammar")
        more = len(tokens) > 2 or not (token.senses | last.senses) & in_groups("vague")
        if opens and more and not above.isupper() and any(each.senses for each in tokens):
            return "it may run across two columns"
    return None


def judged_word(field: Field, text: str, quote: Offsets, value: Hashable) -> tuple[Offsets, bool]:
    """The word of the quote that names a choice or a fact, and whether a denial counts against it.

    "No longer trading" rightly gives `closed`, so with no such word only the rest is weighed.
    """
    stems = _stems(field, value)
    start, end = quote[0], min(quote[1], quote[0] + 2 * REACH)
    words = list(_WORD.finditer(text, start, end))
    named = [word for word in words if key_of(word[0])[:5] in stems]
    if value is True and not named:
        clause = re.compile(r"[^,;.\n]*").match(text, start, end)
        named = [word for word in words if clause and word.end() <= clause.end()][-1:]
    return (named[0].span() if named else quote), value is not False


def contradicted(field: Field, quote: str, value: Hashable) -> str | None:
    """`unaudited` for true, or a plain `were audited` for false."""
    quote, stems = unaccented(quote[: 2 * REACH]), _stems(field, value)
    words = words_of(quote)
    plain = [at for at, word in enumerate(words) if word[:5] in stems]
    prefixes = phrases("around.negating")
    negated = any(w.startswith(p) and w[len(p) :][:5] in stems for w in words for p in prefixes)
    if value is False:
        denied = any("denial" in word.meaning for word in read_words(quote))
        bare = not (denied or negated or phrases("words.no").intersection(words))
        opposed = (
            bare and plain[-1:] == [len(words) - 1] and words[-2:][0] in phrases("around.verbs")
        )
    else:
        opposed = negated and not plain
    return "the quote seems to say the opposite" if opposed else None


def _stems(field: Field, value: Hashable) -> set[str]:
    spellings = [s for c in field.choices if c.name == value for s in (c.name, *c.spellings)]
    said = " ".join(spellings or wording(field)[::2])
    return {
        word[:5] for word in words_of(said) if len(word) > 3 and word not in phrases("words.filler")
    }
