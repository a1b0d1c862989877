"""The exceptions that callers catch."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class ConfigError(ValueError):
    """A locale, spec, path, setting or option is wrong. The message says what to do."""


class Ambiguous(ValueError):
    """The text has more than one reading, and nothing settles which is meant."""

    def __init__(self, message: str, candidates: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def suggest(word: str, known: Collection[str]) -> str:
    """End a message about a wrong word: the nearest right one, then all of them."""
    near = get_close_matches(word.lower(), known, n=1)
    guess = f'did you mean "{near[0]}"? Choose' if near else "choose"
    return f"{guess} from {', '.join(known)}"
