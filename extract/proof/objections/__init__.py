"""Why a value that the document does state may not answer its field."""

from collections.abc import Hashable

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Date
from sourcemark.extract.content import Content
from sourcemark.extract.proof.fieldtypes.stated import LocatedPointer, StatedValue
from sourcemark.extract.proof.objections import (
    form_fields,
    misfits,
    other_labels,
    qualified,
    roles,
    suspicion,
    texts,
)
from sourcemark.extract.proof.objections.surroundings import Surroundings


def objection(
    content: Content,
    field: Field,
    peers: tuple[Field, ...],
    claim: LocatedPointer,
    statement: StatedValue,
) -> str | None:
    """The reason to doubt it, which holds none of the document's text."""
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
    denials, listed = True, None
    if field.type in ("boolean", "choice") and not statement.span:
        listed = texts.contradicted(field, claim.page.text[slice(*span)], value)
        span, denials = texts.judged_word(field, claim.page.text, span, value)
    around = Surroundings(content, claim.page, span, field.type)
    role = roles.has_role(field, around)
    if role is False:
        return roles.OTHER_PARTY
    if field.type == "text" and (reason := misfits.misfit(field, around)):
        return reason
    if reason := None if role else form_fields.labelled_elsewhere(field, around):
        return reason
    listed = (
        listed
        or (texts.under_two_captions(claim.page.text, span) if field.type == "text" else None)
        or qualified.by_words(field, around, denials=denials)
        or qualified.by_neighbours(field, around)
        or qualified.by_year(field, around)
        or other_labels.other_side(field, around)
        or other_labels.other_label(field, peers, around)
        or other_labels.better_caption(field, around)
    )
    return suspicion.upheld(field, peers, around, listed, is_false=value is False, cast=bool(role))
