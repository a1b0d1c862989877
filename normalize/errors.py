"""The exceptions that callers catch."""

from collections.abc import Iterable


class ConfigError(ValueError):
    """A locale, spec, path, setting or option is wrong. The message says what to do."""


class Ambiguous(ValueError):
    """The text has more than one reading, and nothing settles which is meant."""

    def __init__(self, message: str, candidates: Iterable[object] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)
