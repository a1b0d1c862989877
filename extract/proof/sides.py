"""The sign that a bank statement gives an amount by its column, or by a mark such as DR."""

import re
from dataclasses import replace
from functools import lru_cache

from sourcemark.domain.spec import Field
from sourcemark.domain.values import Mention, Money, Parsed
from sourcemark.extract.content import Content
from sourcemark.extract.labels.targets import concept_of
from sourcemark.extract.statements import BALANCES, is_signed, marked, statement_of


@lru_cache(maxsize=512)
def is_balance(field: Field) -> bool:
    return concept_of(field, column=False).name in BALANCES


def with_side(content: Content, field: Field, page: int, mention: Mention) -> Mention:
    """The mention as the account's holder sees it: what is paid out or overdrawn is negative."""
    if field.type != "money" or not ((moves := is_signed(field)) or is_balance(field)):
        return mention
    statement = statement_of(content)
    figures = content.mentions_in(page, mention.start, mention.end)
    place = (page, figures[0].start if figures else mention.start)
    if side := statement.sides.get(place) or marked(statement.layouts[page], mention):

        def signed(value: Parsed) -> Parsed:
            if not isinstance(value, Money):
                return value
            return replace(value, amount=abs(value.amount) * side or abs(value.amount))

        mention = replace(
            mention,
            value=mention.value and signed(mention.value),
            candidates=tuple(dict.fromkeys(map(signed, mention.candidates))),
            note=mention.note if mention.candidates else f"a {'debit' if side < 0 else 'credit'}",
            # On its own, the normaliser cannot know whose books a debit or a credit is in.
            doubt=None if re.search("debit|credit", mention.doubt or "") else mention.doubt,
        )
    return replace(mention, doubt=statement.doubts.get(place, mention.doubt)) if moves else mention
