"""A file's sidecar: which file of its folder that is, and what it says."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from operator import ne
from typing import Any, NamedTuple

from sourcemark.domain.errors import did_you_mean
from sourcemark.normalize import parse_date
from sourcemark.normalize.context.conventions import check_locale

SIDECAR = ".meta.json"
KEYS = ("case", "locale", "published", "url")
# A sidecar holds four short strings.
MAX_SIDECAR_BYTES = 1024 * 1024
_OTHER_WORDS = {"lang": "locale", "language": "locale", "link": "url", "publication": "published"}
# The right ending, and those that people write for it.
_NAMED = re.compile(r"(?s)(.+)[._-]meta(?:data)?(?:[._-]?js[on]{0,2})?(?:\.txt|\.json)?")


class Sidecar(NamedTuple):
    name: str
    content: Callable[[], bytes | None]  # None unless it is a small file


class Unusable(Exception):
    """`case` is the one that the sidecar gives nonetheless, which then lacks a document."""

    def __init__(self, why: ValueError, case: str | None) -> None:
        super().__init__(str(why))
        self.cause = why.__cause__
        self.case = case


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SIDECAR)


def pair(names: Iterable[str]) -> dict[str, str]:
    """For each of a folder's files, its sidecar's name, or that of a file that looks like one."""
    every = set(names)
    meant = {_folded(name): name for name in sorted(every) if "meta" in name.lower()}
    near = {found[1]: name for key, name in meant.items() if (found := _NAMED.fullmatch(key))}
    if not near:
        return {}
    present, paired = set(map(_folded, every)), {}
    for name in every:
        key = _folded(name)
        stem = key.rpartition(".")[0]
        if name + SIDECAR in every:
            paired[name] = name + SIDECAR
        elif other := meant.get(key + SIDECAR):
            if other[: -len(SIDECAR)] == name or other[: -len(SIDECAR)] not in every:
                paired[name] = other
        elif other := near.get(key) or (None if stem in present else near.get(stem)):
            paired[name] = other
    return paired


def read(file: str, sidecar: Sidecar, locale: str | None) -> tuple[dict[str, Any], list[str]]:
    """The values that it gives for the file of that name, and its user's own keys."""
    said: dict[str, str] = {}
    try:
        return said, _read_into(said, file, sidecar, locale)
    except ValueError as error:
        raise Unusable(error, said.get("case")) from None


def _read_into(said: dict[str, str], file: str, sidecar: Sidecar, locale: str | None) -> list[str]:
    right = file + SIDECAR
    if _folded(sidecar.name) != _folded(right):
        try:
            meant = any(key.strip().lower() in KEYS for key in _entries(sidecar))
        except ValueError as error:
            meant = is_sidecar(sidecar.name) or isinstance(error.__cause__, ConnectionError)
        if meant:
            raise ValueError(f'it is named "{sidecar.name}"{did_you_mean([right])}')
        return []
    entries, own = _entries(sidecar), []
    given = {key.strip().lower() for key in entries}
    for written, value in sorted(entries.items(), key=lambda e: e[0].strip().lower() != "case"):
        if (key := written.strip().lower()) in KEYS:
            if (text := _text(value, key)) and said.setdefault(key, text) != text:
                raise ValueError(f'it gives "{key}" twice, letter case aside; keep one')
        elif not key.startswith(("_", "$")):
            if near := next((e for e in KEYS if e not in given and _is_like(key, e)), None):
                advice = f'{did_you_mean([near])} Start a key of your own with "_"'
                raise ValueError(f"it has the unknown key {json.dumps(written[:80])}{advice}")
            own.append(written)
    if "locale" in said:
        locale = said["locale"] = check_locale(said["locale"])
    if "published" in said and not re.fullmatch(r"\d{4}", said["published"]):
        said["published"] = parse_date(said["published"], locale=locale).iso
    return own


def _entries(sidecar: Sidecar) -> dict[str, Any]:
    try:
        if (content := sidecar.content()) is None:
            raise ValueError("it is not a small file")
        entries = json.loads(content)
    except (OSError, RecursionError) as error:
        raise ValueError(getattr(error, "strerror", error)) from error
    if not isinstance(entries, dict):
        raise ValueError("it must be a JSON object")
    return entries


def _is_like(written: str, key: str) -> bool:
    """A slip of the keyboard, another word for the key, or a longer name such as `case_id`."""
    if key in (_OTHER_WORDS.get(word, word) for word in re.split(r"[\W_]+|id$", written)):
        return True
    slip = len(written) == len(key) and sum(map(ne, written, key)) == 1
    alike = SequenceMatcher(None, written[:40], key).ratio() >= 0.7
    return slip or alike or sorted(written) == sorted(key)


def _text(value: object, key: str) -> str | None:
    if value is None:
        return None
    if type(value) not in (str, int) or re.search(r"[\0\ud800-\udfff]", str(value)):
        raise ValueError(f'"{key}" must be text')
    return str(value).strip() or None
