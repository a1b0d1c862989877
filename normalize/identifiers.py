"""Runs of digits that name something and state no value."""

import re

from sourcemark.normalize.passage import Passage

_IBAN = re.compile(r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2}\b(?![.,]\d))?")
_BRITISH_POSTCODE = re.compile(r"\d[A-Z\d]? \d[A-Z]{2}\b")
_DUTCH_POSTCODE = re.compile(r"[1-9]\d{3} ?[A-Z]{2} {1,2}[A-Z'][A-Za-z]")
_INTERNATIONAL = re.compile(
    r"[1-9]\d{0,2}(?:[ .-]?\(\d{1,4}\) ?\d{1,4})?(?>(?:[ .-]\d{1,8}){1,6})(?![.,]\d)"
    r"|[1-9]\d{9,13}\b(?![.,]\d)"
)
_AREA_CODE = re.compile(r"\d{2,5}\) ?\d{3,5}[ -]\d{4}(?!\d)")
_DIGIT_GROUPS = re.compile(r"\d++(?>(?:[ ./-]\d++){1,7})")
_UNLABELLED = re.compile(
    r"""0\d{1,4}(?:[ .]\d\d){4}(?!\d)          # a French telephone number
      | 0\d{1,4}[ -]\d{3,4}[ ]\d{3,4}(?![\d.,])  # a British one
      | \d{4}(?:[ ]\d{4}){3}(?![\d.,])           # a card
    """,
    re.VERBOSE,
)
_ADDRESS = re.compile(r"://|www\.|@[a-z]")
_NOT_SPACE = re.compile(r"\S*+")
_CHAIN = re.compile(r"[a-z0-9_]*+(?>(?:[-/.,:'^]-?[0-9][a-z0-9_]*+)*)")
_FEWEST_PHONE_DIGITS = 8


def identifier_end(passage: Passage, position: int) -> int:
    """The end of the phone number, IBAN, card number, postcode or address here, or else 0."""
    folded, before = passage.folded, passage.at(position - 1)
    if before == "+":
        return _international_end(passage, position)
    if before == "(":
        found = _AREA_CODE.match(folded, position)
    elif before.isalpha() or before in "/=_-?&":
        found = _inside_word(passage, position)
    elif found := _DIGIT_GROUPS.match(folded, position):
        if not passage.follows(position, "references", "grouped"):
            found = _UNLABELLED.match(folded, position)
    elif _DUTCH_POSTCODE.match(passage.text, position):
        in_address = passage.behind(position, 2) in ("", ", ") and not passage.wanted
        return position + 4 if in_address or passage.conventions.language == "nl" else 0
    return found.end() if found else 0


def _international_end(passage: Passage, position: int) -> int:
    found = _INTERNATIONAL.match(passage.folded, position)
    if not found or sum(map(str.isdigit, found[0])) < _FEWEST_PHONE_DIGITS:
        return 0
    return 0 if passage.lexicon.currencies.after(passage.folded, found.end()) else found.end()


def _inside_word(passage: Passage, position: int) -> re.Match[str] | None:
    behind = passage.behind(position, 200).rpartition(" ")[2].rpartition("\t")[2]
    if _ADDRESS.search(behind):
        return _NOT_SPACE.match(passage.folded, position)
    if not 0 < len(behind.lstrip("(")) <= 2 and not behind.endswith(":" + behind[-2:]):
        return None
    iban = _IBAN.match(passage.text, max(0, position - 2))
    lettered = passage.text[position - 1].isupper()
    return iban or (_BRITISH_POSTCODE.match(passage.text, position) if lettered else None)


def chain_end(passage: Passage, position: int) -> int:
    """The end of digits that read as nothing, and of all that is joined to them."""
    chain = _CHAIN.match(passage.folded, position)
    return max(chain.end() if chain else 0, position + 1)
