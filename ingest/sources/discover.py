"""Finding the files under the paths given, each with its case and what its sidecar says."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

from sourcemark.domain.documents import printable, slashed
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import Url, is_url
from sourcemark.ingest.sources import local, sidecars
from sourcemark.ingest.sources.imap import Mailbox
from sourcemark.ingest.sources.inputs import InputFile, Listing, ListingEntry, Warn, problem_of
from sourcemark.ingest.sources.sidecars import KEYS, SIDECAR, Sidecar
from sourcemark.ingest.sources.stores import Store


def compile_case_pattern(pattern: str | None) -> re.Pattern[str] | None:
    if pattern and printable(pattern) != pattern:
        raise ConfigError("--case-pattern has a byte that is not UTF-8; match it with .+")
    try:
        return re.compile(pattern) if pattern else None
    except re.error as error:
        raise ConfigError(f"--case-pattern is not a regular expression: {error}") from None


def discover(
    paths: Sequence[str],
    *,
    locale: str | None = None,
    case_pattern: str | None = None,
    leave_out: Collection[str] = (),
    warn: Warn,
    may_be_lost: Callable[[str], bool] = lambda _: False,
    read_before: Callable[[str], Collection[str] | None] = lambda _: None,
    kept_sidecars: Callable[[], Mapping[str, bytes]] = dict,
) -> list[InputFile]:
    """Every file under the absolute `paths` and the URLs, once, in a steady order.

    A path that cannot be listed is an error, unless it `may_be_lost`: then it gives no files.
    `read_before` gives the locations last found at a URL, or None if it is new.
    """
    pattern = compile_case_pattern(case_pattern)
    found: dict[str, InputFile] = {}
    own_keys: set[str] = set()
    beside = cache(local.sidecars_in)
    for given in paths:
        if is_url(given):
            url = Url(given)
            home, entries = _listing(url, leave_out, warn, read_before(str(url)), kept_sidecars())
        else:
            try:
                home, entries = local.listing(given, leave_out, warn, beside)
            except OSError as error:
                if not may_be_lost(given):
                    raise ConfigError(f"{printable(given)}: {error.strerror}") from None
                warn(f"{printable(given)}: {error.strerror}")
                continue
        for location, relative, sidecar, problem, remote in entries:
            path = printable(relative)
            case = _case(path, printable(home) or "/", pattern)
            source = InputFile(location, path, case, locale, problem=problem, remote=remote)
            if sidecar:
                source = _with_sidecar(source, relative.rpartition("/")[2], sidecar, own_keys)
            found.setdefault(location, source)
    if own_keys:
        listed = ", ".join(ascii(key[:40]) for key in sorted(own_keys)[:10])
        warn(
            f"sidecars have keys that are not used: {listed}. Those used are {', '.join(KEYS)}; "
            'start a key of your own with "_"'
        )
    sources = list(found.values())
    return _told_apart(sources) if len(paths) > 1 else sources


def _listing(
    url: Url,
    leave_out: Collection[str],
    warn: Warn,
    expected: Collection[str] | None,
    kept: Mapping[str, bytes],
) -> Listing:
    """One that fails stands as an unreadable file, so that the run says why it lacks the rest."""
    try:
        if url.scheme in ("imap", "imaps"):
            return Mailbox(url).listing()
        return Store(url).listing(leave_out, warn, expected or (), kept)
    except OSError as error:
        if expected is None and not isinstance(error, ConnectionError):
            raise ConfigError(f"{url}: {error.strerror}") from None
        problem = problem_of(f"it cannot be listed: {error.strerror}", error)
        *_, above, name = str(url).split("/")
        is_file = str(url) in (expected or ()) and "." in name
        return above if is_file else name, [ListingEntry(str(url), name, None, problem)]


def _case(path: str, home: str, pattern: re.Pattern[str] | None) -> str:
    if pattern and (match := pattern.search(path)):
        group: int | str = "case" if "case" in pattern.groupindex else min(pattern.groups, 1)
        if case := match[group]:
            return case
    first, slash, _ = path.partition("/")
    return first if slash else home


def _with_sidecar(source: InputFile, name: str, sidecar: Sidecar, own_keys: set[str]) -> InputFile:
    """A bad sidecar makes its file unreadable: its case or locale would otherwise be a guess."""
    try:
        said, own = sidecars.read(name, sidecar, source.locale)
    except sidecars.Unusable as error:
        why = f"its sidecar ({SIDECAR}) cannot be used: {printable(str(error))}"
        return replace(source, case=error.case or source.case, problem=problem_of(why, error.cause))
    own_keys.update(own)
    return replace(source, problem=source.problem, **said)


def _told_apart(sources: list[InputFile]) -> list[InputFile]:
    """Where two paths hold files of the same name, keep as many folders as tell them apart."""
    while clashes := {path for path, n in Counter(s.path for s in sources).items() if n > 1}:
        longer = [_one_folder_more(each) if each.path in clashes else each for each in sources]
        if longer == sources:
            break
        sources = longer
    return sources


def _one_folder_more(source: InputFile) -> InputFile:
    parts = slashed(printable(source.location)).split("/")
    return replace(source, path="/".join(parts[-source.path.count("/") - 2 :]))
