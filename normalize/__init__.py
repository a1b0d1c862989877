"""Text to dates, amounts and quantities."""

from sourcemark.normalize.errors import Ambiguous
from sourcemark.normalize.mentions import find_mentions
from sourcemark.normalize.parsers import parse_date, parse_money, parse_number, parse_quantity
from sourcemark.normalize.values import Date, Mention, Money, Number, Quantity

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
