"""One table of a spec's TOML, read with errors that say where and what to do."""

from collections.abc import Collection, Sequence
from typing import Any

from sourcemark.domain.errors import ConfigError, suggest


class Section:
    """`subject` names the table in messages, as in `kyc.toml: field "dob"`."""

    def __init__(self, entries: object, subject: str, keys: Sequence[str]) -> None:
        self.subject = subject
        if not isinstance(entries, dict):
            raise self.error(f"must be a table, with keys from {', '.join(keys)}")
        self.entries: dict[str, Any] = entries
        for key in entries:
            if key not in keys:
                raise self.error(f'has an unknown key "{key}"; {suggest(key, keys)}')

    def error(self, problem: str) -> ConfigError:
        return ConfigError(f"{self.subject} {problem}")

    def spelling(self, *keys: str) -> str:
        """Whichever of these names for one key is used, or else the first."""
        used = [key for key in keys if key in self.entries]
        if len(used) > 1:
            raise self.error(f'has both "{used[0]}" and "{used[1]}", which mean the same; keep one')
        return used[0] if used else keys[0]

    def text(self, key: str) -> str | None:
        value = self.entries.get(key)
        if value is not None and not isinstance(value, str):
            raise self.error(f'needs text in quotes for "{key}", as in {key} = "…"')
        return (value or "").strip() or None

    def required(self, key: str) -> str:
        value = self.text(key)
        if value is None:
            raise self.error(f'has no {key}; add {key} = "…"')
        return value

    def one_of(self, key: str, allowed: Collection[str]) -> str | None:
        value = self.text(key)
        if value is not None and value.lower() not in allowed:
            raise self.error(f'has {key} "{value}"; {suggest(value, allowed)}')
        return value and value.lower()

    def flag(self, key: str) -> bool:
        value = self.entries.get(key, False)
        if not isinstance(value, bool):
            raise self.error(f'needs true or false, without quotes, for "{key}"')
        return value

    def words(self, key: str) -> tuple[str, ...]:
        return self.as_words(self.entries.get(key, []), key)

    def as_words(self, value: object, key: str) -> tuple[str, ...]:
        """A list of texts, where one text alone is a list of one."""
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(i, str) and i.strip() for i in items):
            raise self.error(f'needs a list of texts, none empty, for "{key}", as in ["a", "b"]')
        return tuple(item.strip() for item in items)
