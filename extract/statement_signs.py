"""What a minus means: money paid out on an account's statement, and often paid in on a card's."""

from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

# On a card, this many rows with a minus may all be refunds and payments, however few the charges.
_MOST_REFUNDS = 4


class Signed(NamedTuple):
    written: Decimal
    implied: int  # 1 if its row's words say that it was paid in, -1 if out, or else 0


def orientation(rows: Sequence[Signed], *, card: bool, account: bool) -> int:
    """1 if a lone column's minus is money paid out, -1 if paid in, and 0 if too little shows it.

    `card` and `account` are what the rest of the statement shows it to be.
    """
    minuses = sum(row.written < 0 for row in rows)
    votes = [row.written * row.implied for row in rows]
    agree, differ = sum(vote > 0 for vote in votes), sum(vote < 0 for vote in votes)
    mostly_minus = 2 * minuses > len(rows)
    if card and differ > agree:
        # A charge's reversal has its words and the other sign, so a few may disagree.
        return -1 if 4 * agree < differ and not mostly_minus else 0
    if account and not card and 2 * (differ - agree) <= len(rows):
        return 1
    if minuses and agree > 2 * differ:
        return 1
    # A business may be paid more often than it pays, but a card has few refunds for its charges.
    if not (card or differ) and minuses > _MOST_REFUNDS and 3 * minuses >= len(rows):
        return 1
    return int(mostly_minus and not differ and (not card or minuses > _MOST_REFUNDS))


def column_sides(figures: Sequence[Decimal], side: int, *, card: bool) -> list[int]:
    """The side of each figure that a heading or a mark puts on this side, or 0 if it is in doubt.

    Among plain figures, one with a minus is a reversal. A card's credits may all have one.
    """
    minuses, plain = sum(one < 0 for one in figures), sum(one > 0 for one in figures)
    if minuses < plain:
        return [-side if one < 0 else side for one in figures]
    if minuses == plain:
        return [0 if one < 0 else side for one in figures]
    usual = side if side < 0 or card else 0
    return [0 if one > 0 else usual for one in figures]
