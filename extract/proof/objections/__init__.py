"""Why a value that the document does state may not answer its field."""

from collections.abc import Hashable

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue
from sourcemark.extract.proof.objections import other_labels, qualified, texts
from sourcemark.extract.proof.objections.surroundings import Surroundings


def objection(
    content: Content,
    field: Field,
    peers: tuple[Field, ...],
    claim: LocatedPointer,
    statement: StatedValue,
) -> str | None:
    """The first reason to doubt it, which holds none of the document's text."""
    span = statement.span or (claim.start, claim.end)
    value: Hashable = next(iter(statement.values.values()))
    if field.type == "text" and (
        reason := texts.misshapen(field, claim.page.text, span, str(value))
    ):
        return reason
    if isinstance(value, Date) and texts.NO_DATES.match(value.iso):
        return texts.PLACEHOLDER
    if "." in field.name:  # an item's own words are full of "up to" and "old"
        return None
    denials = True
    if field.type in ("boolean", "choice") and not statement.span:
        if reason := texts.contradicted(field, claim.page.text[slice(*span)], value):
            return reason
        span, denials = texts.judged_word(field, claim.page.text, span, value)
    around = Surroundings(content, claim.page, span, field.type)
    return (
        qualified.by_words(field, around, denials=denials)
        or qualified.by_neighbours(field, around)
        or qualified.by_year(field, around)
        or other_labels.other_side(field, around)
        or other_labels.other_label(field, peers, around)
        or other_labels.better_caption(field, around)
    )
