"""The exceptions that callers catch."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class ConfigError(ValueError):
    """A locale, spec, path, setting or option is wrong. The message says what to do."""

    def __init__(self, *args: object, option: str | None = None) -> None:
        super().__init__(*args)
        self.option = option  # the one at fault, by its name in Python, so that a form can name it


class MissingKey(ConfigError):
    """Nothing can be sent until the environment's `variable` holds a key."""

    def __init__(self, message: str, variable: str = "ANTHROPIC_API_KEY") -> None:
        super().__init__(message)
        self.variable = variable


@contextmanager
def about(option: str) -> Iterator[None]:
    """A ConfigError in this block is that option's fault, unless it names another."""
    try:
        yield
    except ConfigError as error:
        error.option = error.option or option
        raise


class Ambiguous(ValueError):
    """The text has more than one reading, and nothing settles which is meant."""

    def __init__(self, message: str, candidates: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def nearest(word: str, known: Iterable[str], most: int = 1) -> list[str]:
    """The known words that a wrong one most resembles, letter case aside."""
    by_folded = {each.casefold(): each for each in known}
    return [by_folded[each] for each in get_close_matches(word.casefold(), by_folded, most)]


def did_you_mean(near: Sequence[str]) -> str:
    """End a message with the first of these words, if there is one."""
    return f'; did you mean "{near[0]}"?' if near else ""


def suggest(word: str, known: Collection[str]) -> str:
    """End a message about a wrong word: the nearest right one, then all of them."""
    guess = did_you_mean(nearest(word, known)).removeprefix("; ")
    return f"{guess + ' Choose' if guess else 'choose'} from {', '.join(known)}"
