"""Weighing the pointers for one value into one finding."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

from sourcemark.domain.findings import CONFIDENCES, Answer, Citation, Finding, Pointer
from sourcemark.domain.spec import Field
from sourcemark.domain.values import Value
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes import FIELD_TYPES
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue, Unproved
from sourcemark.extract.proof.objections import objection
from sourcemark.extract.proof.objections.spaced_columns import with_columns
from sourcemark.extract.proof.pictures import with_seen
from sourcemark.extract.proof.places import Place
from sourcemark.extract.proof.rivals import governing_rival, usual_rival
from sourcemark.extract.quotes import Searchable, escape
from sourcemark.normalize.typography import evened

# A quote such as "1" can stand in thousands of places; nobody chooses among more than this.
MAX_CANDIDATES = 20
# A quote that stands in more places than this has no one set of words round it.
_MOST_WEIGHED = 100

_FIGURE_OR_WORD = re.compile(r"\d(?s:.*\d)?|[^\W\d]+|\S")


@dataclass(frozen=True, slots=True)
class Evidence:
    """What the document says where one pointer points. With no statement, `fault` says why."""

    pointer: Pointer
    answer: Answer
    statements: Sequence[tuple[Place, StatedValue]] = ()
    fault: str | None = None
    place: Place | None = None  # a real quote that does not state the value


def examine(
    content: Content,
    field: Field,
    pointer: Pointer,
    answer: Answer,
    places: Sequence[Place],
    peers: tuple[Field, ...] = (),
) -> Evidence:
    """Read the pointer's value at each of the places where its quote stands.

    Given `peers`, the fields asked for with it, the words round a model's quote are weighed too.
    """
    if not places:
        fault = "is not in the document" if pointer.quote.strip() else "is empty"
        return Evidence(pointer, answer, fault=f"the quote {fault}")
    if not pointer.value.strip():
        why = pointer.start is not None and pointer.note  # the rules say why they have none
        return Evidence(pointer, answer, fault=why or "the value is empty", place=places[0])
    if pointer.pieces and not FIELD_TYPES[field.type].allowed and not _in_pieces(field, pointer):
        fault = "the value's words are not in the quote"
        return Evidence(pointer, answer, fault=fault, place=places[0])
    statements, faults = [], []
    placed, pieced = pointer.start is not None, bool(pointer.pieces)
    for place in places:
        page = content.page(place.page)
        claim = LocatedPointer(page, place.start, place.end, pointer.value, placed, pieced)
        try:
            read = FIELD_TYPES[field.type].read(content, field, claim)
        except Unproved as error:
            faults.append(str(error))
            continue
        weighed = peers and not claim.placed and len(places) * len(read) <= _MOST_WEIGHED
        for each in read:
            if weighed and each.span and "." not in field.name:
                claim = claim._replace(page=with_columns(content, page, each.span[0], peers))
            stated = _doubted(each, field, claim, pointer)
            if weighed and stated.confidence != "to_verify" and len(stated.values) == 1:
                reason = objection(content, field, peers, claim, stated)
                stated = stated.capped("to_verify", reason) if reason else stated
            statements.append((place, stated))
    if statements:
        return Evidence(pointer, answer, statements)
    return Evidence(pointer, answer, fault=faults[0], place=places[0])


def _in_pieces(field: Field, pointer: Pointer) -> bool:
    """A figure's currency, unit or scale may be anywhere in another piece, such as a header."""
    wanted = [pointer.value] if field.type == "text" else _FIGURE_OR_WORD.findall(pointer.value)
    quote = Searchable(pointer.quote)
    return all(quote.find(escape(words)) for words in wanted)


def _doubted(
    statement: StatedValue, field: Field, claim: LocatedPointer, pointer: Pointer
) -> StatedValue:
    statement = statement.capped(pointer.ceiling, pointer.note)
    if claim.page.read_by_ocr(*(statement.span or (claim.start, claim.end))):
        statement = statement.capped("to_verify", "it was read by OCR")
    if statement.span:
        rival = governing_rival(field, claim.page.text, statement.span[0])
        # The rules engine has weighed the usual rivals already, with more of the page in view.
        if not rival and not claim.placed:
            rival = usual_rival(field, claim.page.text, statement.span[0])
        if rival:
            statement = statement.capped("to_verify", f'it stands under the rival label "{rival}"')
    return statement


def settle(content: Content, field: Field, evidence: Sequence[Evidence]) -> Finding:
    """The one finding that some evidence, at least one piece, comes to."""
    unproved = [piece.pointer for piece in evidence if not piece.statements]
    return with_seen(content, field, _of_the_text(content, field, evidence), unproved)


def ambiguous(finding: Finding, reason: str, *candidates: Value) -> Finding:
    """The finding at the same place, with these values to choose from in place of its own."""
    unsettled = replace(finding, status="ambiguous", value=None, confidence=None, reason=reason)
    return replace(unsettled, candidates=tuple(dict.fromkeys(candidates)))


def _of_the_text(content: Content, field: Field, evidence: Sequence[Evidence]) -> Finding:
    stated = [(piece, *pair) for piece in evidence for pair in piece.statements]
    if not stated:
        piece = next((piece for piece in evidence if piece.place), evidence[0])
        finding = Finding(field.name, "unverified", reason=piece.fault)
        return _cited(content, finding, piece, piece.place)

    implied = {statement.implies for _, _, statement in stated}
    values: dict[Hashable, Value] = {}
    for _, _, statement in stated:
        values |= {key: value for key, value in statement.values.items() if key not in implied}
    plain = [one for one in stated if len(one[2].values) == 1 and one[2].values.keys() - implied]
    if plain:
        # Of places that agree, the best is cited; min() keeps the first among equals.
        piece, place, best = min(plain, key=lambda item: CONFIDENCES.index(item[2].confidence))
        ((key, value),) = best.values.items()
        if all(key in other.values or best.implies in other.values for _, _, other in stated):
            best = _beside_the_rest(best, evidence)
            finding = Finding(field.name, "found", value=value, confidence=best.confidence)
            return _cited(content, replace(finding, reason=best.reason), piece, place, best)

    piece, place, first = stated[0]
    if values.keys() == first.values.keys():
        reason = first.reason
    elif sum(bool(piece.statements) for piece in evidence) > 1:
        reason = "the places pointed at state different values"
    else:
        reason = "the words occur more than once, with different values"
    if len(values) > MAX_CANDIDATES:
        reason = f"{reason}; these are the first {MAX_CANDIDATES} of {len(values)}"
    candidates = tuple(values.values())[:MAX_CANDIDATES]
    finding = Finding(field.name, "ambiguous", reason=reason, candidates=candidates)
    return _cited(content, finding, piece, place, first)


def _beside_the_rest(best: StatedValue, evidence: Sequence[Evidence]) -> StatedValue:
    """Lower a value's confidence for pointers that neither confirm nor contradict it."""
    if len(evidence) > 1:
        proved = {evened(piece.pointer.value) for piece in evidence if piece.statements}
        if any(evened(piece.pointer.value) not in proved for piece in evidence):
            best = best.capped("to_verify", "another value was claimed, which could not be proved")
    if any(len(other.values) > 1 for piece in evidence for _, other in piece.statements):
        best = best.capped("inferred", "another place pointed at is ambiguous, and may differ")
    return best


def _cited(
    content: Content,
    finding: Finding,
    piece: Evidence,
    place: Place | None,
    statement: StatedValue | None = None,
) -> Finding:
    answer = piece.answer
    finding = replace(finding, answered_by=answer.answered_by, custom_id=answer.custom_id)
    if place is None:
        return finding
    text = content.page(place.page).text
    start, end, written = place.start, place.end, None
    if statement and statement.span:
        # A quote that stops inside the mention is widened, so that it shows the whole value.
        low, high = statement.span
        start, end, written = min(start, low), max(end, high), text[low:high]
        if piece.pointer.pieces and text.count(written, start, end) > 1:
            start, end = low, high  # or the citation would not say which is meant
    citation = Citation(place.page, start, end, text[start:end], written)
    return replace(finding, citation=citation, basis=statement.basis if statement else None)
