"""Text to dates, amounts and quantities."""

from sourcemark.domain.errors import Ambiguous
from sourcemark.domain.values import Date, Mention, Money, Number, Quantity
from sourcemark.normalize.mentions import find_mentions
from sourcemark.normalize.parsers import parse_date, parse_money, parse_number, parse_quantity

__all__ = [
    "Ambiguous",
    "Date",
    "Mention",
    "Money",
    "Number",
    "Quantity",
    "find_mentions",
    "parse_date",
    "parse_money",
    "parse_number",
    "parse_quantity",
]
