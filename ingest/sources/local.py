"""Finding the files under the paths given, each with its case and what its sidecar says."""

import os
import re
import stat
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.requests import Failure
from sourcemark.ingest.limits import is_litter
from sourcemark.ingest.sources import sidecars
from sourcemark.ingest.sources.sidecars import KEYS, SIDECAR, is_sidecar

_TOOL_FOLDERS = {".git", ".hg", ".svn", ".sourcemark"}


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file to read, or a place where files may be that could not be looked into."""

    location: str  # as the system names it
    path: str  # relative to the path given
    case: str
    locale: str | None = None
    url: str | None = None
    published: str | None = None
    problem: Failure | None = None  # why it cannot be read


def compile_case_pattern(pattern: str | None) -> re.Pattern[str] | None:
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
    warn: Callable[[str], None],
    may_be_lost: Callable[[str], bool] = lambda _: False,
) -> list[InputFile]:
    """Every file under the absolute `paths`, once, in a steady order.

    A path that cannot be listed is an error, unless it `may_be_lost`: then it gives no files.
    """
    pattern = compile_case_pattern(case_pattern)
    found: dict[str, InputFile] = {}
    own_keys: set[str] = set()
    beside = cache(_sidecars_in)
    for given in paths:
        root = Path(given)
        try:
            if stat.S_ISDIR(mode := root.stat().st_mode):
                os.scandir(root).close()
        except OSError as error:
            if may_be_lost(given):
                warn(f"{printable(given)}: {error.strerror}")
                continue
            raise ConfigError(f"{printable(given)}: {error.strerror}") from None
        if stat.S_ISDIR(mode):
            home, entries = root.name, _walk(given, leave_out, warn)
        elif is_sidecar(given) and root.name in beside(root.parent).values():
            continue  # a shell's * brings sidecars along
        else:
            name = beside(root.parent).get(root.name, root.name + SIDECAR)
            sidecar = str(root.parent / name) if os.path.lexists(root.parent / name) else None
            problem = None if stat.S_ISREG(mode) else _problem("it is not a regular file")
            home, entries = root.parent.name, iter([(given, root.name, sidecar, problem)])
        for location, relative, sidecar, problem in entries:
            path = printable(relative)
            case = _case(path, printable(home) or "/", pattern)
            source = InputFile(location, path, case, locale, problem=problem)
            if sidecar:
                source = _with_sidecar(source, sidecar, own_keys)
            found.setdefault(location, source)
    if own_keys:
        listed = ", ".join(ascii(key[:40]) for key in sorted(own_keys)[:10])
        warn(
            f"sidecars have keys that are not used: {listed}. Those used are {', '.join(KEYS)}; "
            'start a key of your own with "_"'
        )
    sources = list(found.values())
    return _told_apart(sources) if len(paths) > 1 else sources


def _problem(reason: str, cause: BaseException | None = None) -> Failure:
    denied = isinstance(cause, PermissionError)
    return Failure("permission" if denied else "validation", reason, False)


def _sidecars_in(folder: Path) -> dict[str, str]:
    try:
        return sidecars.pair(each.name for each in folder.iterdir())
    except OSError:  # a folder may let its files be opened and not be listed
        return {}


def _walk(
    root: str, leave_out: Collection[str], warn: Callable[[str], None]
) -> Iterator[tuple[str, str, str | None, Failure | None]]:
    """Each file's location, relative path, sidecar and problem."""
    folders: list[tuple[str, str, frozenset[tuple[int, int]]]] = [(root, "", frozenset())]
    while folders:
        folder, prefix, above = folders.pop()
        try:
            info = Path(folder).stat()
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            if not prefix:
                raise ConfigError(f"{printable(root)}: {error.strerror}") from None
            unlisted = _problem(f"the folder cannot be listed: {error.strerror}", error)
            yield folder, prefix, None, unlisted
            continue
        if (identity := (info.st_dev, info.st_ino)) in above:
            yield folder, prefix, None, _problem("a symbolic link loops back to a folder above it")
            continue
        inner, paired = [], sidecars.pair(entries)
        used = set(paired.values())
        for name, entry in sorted(entries.items()):
            if is_litter(name) or name in _TOOL_FOLDERS or entry.path in leave_out:
                continue
            problem = None
            try:
                if entry.is_dir():
                    inner.append((entry.path, f"{prefix}{name}/", above | {identity}))
                    continue
                if not entry.is_file():
                    entry.stat()
                    problem = _problem("it is not a regular file")
            except OSError as error:
                problem = _problem(f"the symbolic link leads nowhere: {error.strerror}", error)
            if not is_sidecar(name):
                sidecar = entries.get(paired.get(name, ""))
                yield entry.path, prefix + name, sidecar and sidecar.path, problem
            elif name not in used:
                warn(f"{printable(prefix + name)} is a sidecar with no file beside it")
        folders += reversed(inner)


def _case(path: str, home: str, pattern: re.Pattern[str] | None) -> str:
    if pattern and (match := pattern.search(path)):
        group: int | str = "case" if "case" in pattern.groupindex else min(pattern.groups, 1)
        if case := match[group]:
            return case
    first, slash, _ = path.partition("/")
    return first if slash else home


def _with_sidecar(source: InputFile, location: str, own_keys: set[str]) -> InputFile:
    """A bad sidecar makes its file unreadable: its case or locale would otherwise be a guess."""
    try:
        said, own = sidecars.read(source.location, location, source.locale)
    except sidecars.Unusable as error:
        why = f"its sidecar ({SIDECAR}) cannot be used: {printable(str(error))}"
        return replace(source, case=error.case or source.case, problem=_problem(why, error.cause))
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
    parts = printable(source.location).split(os.sep)  # noqa: PTH206
    return replace(source, path="/".join(parts[-source.path.count("/") - 2 :]))
