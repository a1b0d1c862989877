"""Telling a folder or a case that has gone missing from files that were deleted, moved or replaced.

It compares two lists in the ledger and looks at no file, so a listing from anywhere will do.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache

from sourcemark.domain.documents import printable, slashed
from sourcemark.ledger.database import Db
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.files.absences import AbsentFile, is_stray
from sourcemark.pipeline.options import absolute

# A folder is as good as empty once it has lost this many files for each that is left.
_NEARLY_ALL = 10

Group = tuple[str, str]  # "folder" and its location, or "case" and its name


class Expected:
    """What the last run over each of these paths found or missed, under whatever settings."""

    def __init__(self, db: Db, roots: Collection[str]) -> None:
        self._roots = set(roots)
        self._folders = cache(self._up_to_root)
        self._files: dict[str, AbsentFile] = {}
        self._missed: set[str] = set()
        for run_id, own in runs.last_over(db, roots).items():
            missed = absences.absent(db, run_id)
            self._missed |= missed.keys()
            for location, file in (missed | absences.listed(db, run_id)).items():
                if not own.isdisjoint(self._places(location)) and self._counts(location):
                    self._files[location] = file
        # A dangling link is listed as a file, but stands for the folder that it was.
        for folder in {place for at in self._files for place in self._folders(_folder_of(at))}:
            self._files.pop(folder, None)

    def _counts(self, location: str) -> bool:
        """Not a stray, nor in a hidden folder such as the bin."""
        return not any(map(is_stray, (location, *self._places(location)[1:])))

    def _up_to_root(self, folder: str) -> tuple[str, ...]:
        """The folder and those above it, as far as they are part of the input."""
        above = self._folders(_folder_of(folder)) if folder else ()
        if folder + os.sep in self._roots:  # the top of a disk, or of a share
            return (*above, folder + os.sep)
        return (*above, folder) if above or folder in self._roots else ()

    def _places(self, location: str) -> tuple[str, ...]:
        folders = self._folders(_folder_of(location))
        return (*folders, location) if location in self._roots else folders

    def _groups(self, file: AbsentFile) -> Iterator[Group]:
        yield "case", file.case
        yield from (("folder", place) for place in self._places(file.location))

    def absent(self, found: Mapping[str, AbsentFile]) -> list[AbsentFile]:
        """The expected files that are not among those found, unless their going is ordinary."""
        if self._files.keys() <= found.keys():
            return []
        found = {at: file for at, file in found.items() if at in self._files or self._counts(at)}
        contents = {(each.case, each.sha256) for each in found.values() if each.sha256}
        new = [file for at, file in found.items() if at not in self._files]
        unclaimed = Counter(each.sha256 for each in new if each.sha256)
        known = {each.sha256 for each in self._files.values()}
        tallies: dict[Group, _Tally] = defaultdict(_Tally)
        gone = []
        for file in self._files.values():
            if file.location in found:
                fate = "stayed"
            elif (file.case, file.sha256) in contents:
                fate = "stayed"
                unclaimed[file.sha256] -= 1
            elif unclaimed[file.sha256] > 0:
                fate = "moved"
                unclaimed[file.sha256] -= 1
            else:
                fate = "gone"
                gone.append(file)
            for group in self._groups(file):
                tallies[group][fate] += 1
                tallies[group]["missed"] += fate == "gone" and file.location in self._missed
                tallies[group]["back"] += fate == "stayed" and file.location in self._missed
        for file in new:
            if file.readable and file.sha256 not in known:
                for group in self._groups(file):
                    tallies[group]["new"] += 1
        return [file for file in gone if self._is_absent(file, tallies)]

    def _is_absent(self, file: AbsentFile, tallies: Mapping[Group, "_Tally"]) -> bool:
        case, *folders = (tallies[group] for group in self._groups(file))
        if file.location in self._missed:
            # New files do not make up for it. It is an ordinary deletion once all else is back.
            return not (case["missed"] == 1 and case["back"])
        if any(each.emptied and each["gone"] > 1 for each in (case, *folders)):
            return True
        # One file is an ordinary deletion, unless a client's folder or a path given went with it.
        return folders[0].emptied or (case.emptied and folders[-1].emptied)


class _Tally(Counter[str]):
    """What became of a folder's files, or a case's."""

    @property
    def emptied(self) -> bool:
        # A form that every client has can look moved, and a note can look like a replacement.
        return self["gone"] >= max(1, _NEARLY_ALL * self["stayed"], self["moved"], 2 * self["new"])


def account(
    db: Db, run_id: int, expected: Expected, removed: Sequence[str], warn: Callable[[str], None]
) -> None:
    """Record what the run lacks. `removed` names what is gone on purpose."""
    absent = expected.absent(absences.listed(db, run_id))
    named: dict[str, set[AbsentFile]] = defaultdict(set)
    for place, files in absences.by_place(absent).items() if removed else ():
        for file in files:
            for name in (place.rstrip("/"), file.case, *_above(file.path), *_above(file.location)):
                named[name].add(file)
    confirmed: set[AbsentFile] = set()
    for number, given in enumerate(removed, 1):
        files_named = named[printable(given).rstrip("/")] or named[printable(absolute(given)[0])]
        confirmed |= files_named
        if not files_named:  # the name is not repeated, since a warning can end up in a log
            warn(f"removal {number} of {len(removed)} to confirm names nothing that is missing")
    absences.note(db, run_id, absent, confirmed)


def _folder_of(location: str) -> str:
    return location[: max(slashed(location).rfind("/"), 0)]


def _above(path: str) -> Iterator[str]:
    while path:
        yield path
        path = _folder_of(path)
