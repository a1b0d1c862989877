"""Listing and fetching the files at an fsspec URL, such as a bucket's."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import digest
from sourcemark.domain.stores import cause_of, holds_objects, open_store
from sourcemark.domain.urls import Url
from sourcemark.ingest.sources.inputs import (
    Listing,
    ListingEntry,
    RemoteFile,
    Warn,
    is_ignored,
    problem_of,
    with_sidecars,
)
from sourcemark.ingest.sources.sidecars import MAX_SIDECAR_BYTES, SIDECAR, Sidecar

# What the drivers call the things that a write changes.
_VERSIONS = ("etag", "generation", "lastmodified", "last_modified", "mtime", "modify", "created")
_AT_ONCE = 16

Info = dict[str, Any]


class Store:
    def __init__(self, url: Url) -> None:
        self._url = url
        with self._errors():
            self._files, path = open_store(url)
        self._root = path.rstrip("/") or path
        self._sizes: dict[str, int | None] = {}
        self.at_once = _AT_ONCE if self._files.async_impl else 1  # others are unsafe in threads

    def listing(
        self,
        leave_out: Collection[str],
        warn: Warn,
        expected: Collection[str],
        kept: Mapping[str, bytes],
    ) -> Listing:
        """Whole, or not at all. `expected` has earlier locations, and `kept` sidecars by stamp."""
        root = str(self._url)
        with self._errors():
            found = self._find()
            if single := list(found) == [self._root]:
                found = self._with_own_sidecar(found)
            prefix = self._root.rstrip("/") + "/" if self._root else ""
            if single:
                prefix = self._root[: self._root.rfind("/") + 1]
            infos = {name.removeprefix(prefix): info for name, info in found.items()}
            self._check_end(infos, () if single else expected, prefix)
        self._sizes = {info["name"]: info.get("size") for info in infos.values()}
        folders: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for relative in sorted(infos):
            *above, name = relative.split("/")
            ignored = not single and any(map(is_ignored, (*above, name)))
            if name and not ignored and f"{root}/{relative}" not in leave_out:
                folders[tuple(above)].append(name)
        pairs = [
            (within + name, sidecar and within + sidecar)
            for above, names in sorted(folders.items())
            for within in ["".join(f"{each}/" for each in above)]
            for name, sidecar in with_sidecars(names, within, warn)
        ]
        contents = self._sidecars({each: infos[each] for _, each in pairs if each}, kept)
        entries = []
        for relative, beside in pairs:
            info, sidecar, known = infos[relative], None, None
            if beside:
                data, stamp = contents[beside], self._stamp(infos[beside])
                sidecar = Sidecar(beside.rpartition("/")[2], partial(_raised, data))
                known = (stamp, data) if stamp and isinstance(data, bytes) else None
            problem = None if info["type"] == "file" else problem_of("it is not a regular file")
            file = RemoteFile(self, info["name"], info.get("size") or 0, self._stamp(info), known)
            location = root if single else f"{root}/{relative}"
            entries.append(ListingEntry(location, relative.lstrip("/"), sidecar, problem, file))
        return root.split("/")[-2 if single else -1], entries

    def fetch(self, name: str, target: Path) -> None:
        with self._errors():
            self._files.get_file(name, str(target))
            if self._sizes[name] not in (None, target.stat().st_size):
                raise ConnectionError("it changed after it was listed, or only part of it came")

    def close(self) -> None:
        """The driver hangs up when nothing refers to it."""

    def _find(self) -> dict[str, Info]:
        if holds_objects(self._files):
            every = self._files.find(self._root, detail=True)
            return {name: info for name, info in every.items() if info["type"] != "directory"}
        if self._root and (info := self._files.info(self._root))["type"] != "directory":
            return {self._root: info | {"name": self._root}}
        # Not with `find`, which passes in silence over a folder that it cannot list.
        found, folders = {}, [self._root]
        while folders:
            folder = folders.pop()
            for info in self._files.ls(folder, detail=True):
                if info["type"] != "directory":
                    found[info["name"]] = info
                elif info["name"].rstrip("/") != folder.rstrip("/"):
                    folders.append(info["name"])
        return found

    def _with_own_sidecar(self, found: dict[str, Info]) -> dict[str, Info]:
        if "?" in self._root:  # a signed link is good for one file
            return {self._root.partition("?")[0]: found[self._root]}
        sidecar = self._root + SIDECAR
        if holds_objects(self._files):
            folder, _, name = self._root.rpartition("/")
            near = self._files.find(folder, prefix=f"{name}.", detail=True)
            return found | {at: info for at, info in near.items() if at.lower() == sidecar.lower()}
        with suppress(FileNotFoundError):
            found[sidecar] = self._files.info(sidecar)
        return found

    def _check_end(self, listed: Collection[str], expected: Collection[str], prefix: str) -> None:
        """A server may end a listing early and not say so. Then what it left out still exists."""
        root = f"{self._url}/"
        names = (each.removeprefix(root) for each in expected if each.startswith(root))
        if gone := sorted(name for name in names if name not in listed):
            for name in {gone[0], gone[-1]}:
                # To those who may list only part of a bucket, a key that is gone is forbidden.
                with suppress(FileNotFoundError, PermissionError):
                    if self._files.info(prefix + name)["type"] == "file":
                        raise ConnectionError("the listing left out files that are still there")

    def _sidecars(
        self, infos: Mapping[str, Info], kept: Mapping[str, bytes]
    ) -> dict[str, bytes | OSError | None]:
        def content(info: Info) -> bytes | OSError | None:
            if info["type"] != "file" or (info.get("size") or 0) > MAX_SIDECAR_BYTES:
                return None
            if (stamp := self._stamp(info)) and stamp in kept:
                return kept[stamp]
            try:
                with self._errors():
                    return bytes(self._files.cat_file(info["name"]))
            except OSError as error:
                return error

        with ThreadPoolExecutor(self.at_once) as pool:
            return dict(zip(infos, pool.map(content, infos.values()), strict=True))

    def _stamp(self, info: Info) -> str | None:
        versions = sorted(str(v) for key, v in info.items() if v and key.lower() in _VERSIONS)
        return digest(str(self._url), info["name"], info["size"], versions) if versions else None

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """Each driver has exceptions of its own, and any may quote a secret."""
        try:
            yield
        except ConfigError:
            raise
        except Exception as error:
            plain = isinstance(error, FileNotFoundError | PermissionError)
            kind = type(error) if plain else ConnectionError
            raise kind(0, cause_of(error, self._url)) from None


def _raised(content: bytes | OSError | None) -> bytes | None:
    if isinstance(content, OSError):
        raise content
    return content
