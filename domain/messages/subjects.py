"""What a request is about, apart from how Sourcemark words it. Pure.

A paid reply is found again by these names, so changing one makes every user pay again.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from typing import Any

from sourcemark.domain.keys import digest
from sourcemark.domain.spec import Spec

# The keys of a spec or a field that no model is shown. Any other counts, once it is set.
_UNSHOWN = (
    "labels",
    "rivals",
    "scope",
    "prefer",
    "period",
    "unit",
    "sum_of",
    "negative",
    "like",
    "requires",
    "second_approval",
)


@lru_cache(8)
def asked_by(spec: Spec) -> str:
    """A hash of what the spec asks of a model."""

    def shown(entries: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in sorted(entries) if value and key not in _UNSHOWN}

    return digest(
        asdict(replace(spec, name="", kind="", checks=(), verdict=None), dict_factory=shown)
    )


def subject(
    asked: str,
    pages: Iterable[tuple[int, str]],
    *,
    endpoint: str,
    model: str,
    effort: str | None,
    locale: str | None,
    complained: bool,
) -> str:
    """These pages' text put to this model: at first, or `complained` of a reply to them."""
    return digest(asked, list(pages), endpoint, model, effort, locale, complained)[:32]


def narrowed(whole: str, fields: Iterable[str]) -> str:
    """The subject of a request for only some fields. With none, it is for them all."""
    return " ".join([whole, *sorted(digest(name)[:8] for name in fields)])


def whole_of(subject: str) -> str:
    return subject.partition(" ")[0]


def covers(earlier: str, wanted: str) -> bool:
    """Whether a request on the earlier subject asked all that the wanted one does."""
    (whole, *had), (same, *needed) = earlier.split(" "), wanted.split(" ")
    return whole == same and (not had or (bool(needed) and set(needed) <= set(had)))


def background(metadata: Mapping[str, str], pictures: Iterable[str] = ()) -> str:
    """A hash of what the file says of itself, and of the pictures that go with the text.

    A reply serves another file only if this is the same, as two forms may differ by a tick.
    """
    return digest([metadata.get(key) or None for key in METADATA], *pictures)[:16]


# Only what a file says of itself, so that a new name, place or reader changes no request.
METADATA = (
    *("title", "author", "created", "modified", "published", "url", "language"),
    *("subject", "from", "to", "cc", "date"),
)
