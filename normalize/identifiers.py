"""Runs of digits that name something and state no value."""

import re

from sourcemark.normalize.passage import Passage

_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2}\b(?![.,]\d))?")
_INTERNATIONAL = re.compile(
    r"[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\) ?\d{1,4})?(?:[ .-]\d{1,8}){1,6}+(?![.,]\d)"
)
_NATIONAL = re.compile(r"0\d{1,4}(?:[ .]\d\d){4}(?!\d)|0\d{1,4}[ -]\d{3,4} \d{3,4}(?![\d.,])")
_AREA_CODE = re.compile(r"\d{2,5}\) ?\d{3,4}[ -]\d{4}(?!\d)")
_CARD = re.compile(r"\d{4}(?: \d{4}){3}(?![\d.,])")
_DUTCH_POSTCODE = re.compile(r"[1-9]\d{3} ?[A-Z]{2} {1,2}[A-Z][a-z]")
_PHONE_LABEL = re.compile(
    r"\b(?:tel|tel[ée]?[a-z]*|phone|fax|mobile?|gsm|siret|siren|ssn)(?: no)?[ .:]*\Z"
)
_DIGIT_GROUPS = re.compile(r"\d++(?:[ ./-]\d++){1,7}+")
_CHAIN = re.compile(r"[a-z0-9_]*+(?:[-/.,:'][0-9][a-z0-9_]*+)*+")
_RANGE = re.compile(r"([1-9]\d{0,8})-(?=([1-9]\d{0,8})(?![\d/-]))")
_FEWEST_PHONE_DIGITS = 8


def identifier_end(passage: Passage, position: int) -> int:
    """The end of the phone number, IBAN, card number or postcode here, or else 0."""
    folded, before = passage.folded, passage.at(position - 1)
    found = None
    if before == "+":
        found = _INTERNATIONAL.match(folded, position)
        if found and (
            sum(map(str.isdigit, found[0])) < _FEWEST_PHONE_DIGITS
            or passage.currencies.after(folded, found.end())
        ):
            found = None
    elif before == "(":
        found = _AREA_CODE.match(folded, position)
    elif before.isalpha():
        found = _IBAN.match(passage.text, max(0, position - 2))
    elif groups := _DIGIT_GROUPS.match(folded, position):
        labelled = _PHONE_LABEL.search(passage.behind(position, 20))
        found = (
            groups
            if labelled
            else _NATIONAL.match(folded, position) or _CARD.match(folded, position)
        )
    if (
        not found
        and passage.conventions.language == "nl"
        and _DUTCH_POSTCODE.match(passage.text, position)
    ):
        return position + 4
    return found.end() if found else 0


def chain_end(passage: Passage, position: int) -> int:
    """The end of digits that read as nothing, and of all that is joined to them."""
    folded = passage.folded
    joined = passage.at(position - 1).isalnum() or passage.at(position - 1) in "-/"
    if not joined and (span := _RANGE.match(folded, position)) and int(span[1]) < int(span[2]):
        after, lexicon = span.end(2), passage.lexicon
        word = folded[after : after + 12].split()[:1]
        if (
            folded[after : after + 1] in "%°.,"
            or passage.currencies.after(folded, after)
            or lexicon.units.after(folded, after)
            or lexicon.scales.after(folded, after)
            or (
                word
                and (
                    word[0] in lexicon.months
                    or word[0].rstrip(".,") in ("%", "kg", "km", "m", "cm", "mm")
                )
            )
        ) and not folded[after : after + 2].rstrip() in ("", ".", ","):
            return span.end()  # the upper end of "10-20 €" is read next
    chain = _CHAIN.match(folded, position)
    return max(chain.end() if chain else 0, position + 1)
