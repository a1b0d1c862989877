"""Counts and lists, written the same way wherever a person reads them."""

from collections.abc import Mapping, Sequence


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 case`, `1,200 cases`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tallied(counts: Mapping[str, int]) -> str:
    """`7 found, 1 not stated`, less whatever there is none of."""
    return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items() if n) or "none"


def few(items: Sequence[str], between: str = "; ", *, most: int = 5) -> str:
    """The first items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return between.join(items[:most]) + more


def title(name: str) -> str:
    """A field's name for a person to read."""
    words = name.replace("_", " ").replace(".", ", ")
    return words[:1].upper() + words[1:]
