"""Downloading only those remote files, and sidecars, that the workspace does not have."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import orjson

from sourcemark.exports.atomic import replacing
from sourcemark.ingest.limits import MAX_FILE_BYTES
from sourcemark.ingest.sources.downloads import Downloads
from sourcemark.ingest.sources.inputs import InputFile
from sourcemark.ledger.originals import Originals, sha256_of

# Erasure removes whatever has a name like this. It is only a cache.
_SIDECARS = ".download-sidecars"


def hashes(
    sources: Sequence[InputFile],
    downloads: Downloads,
    known: Mapping[str, tuple[str, str]],
    hashed: dict[str, tuple[str, str]],
) -> dict[str, str | OSError]:
    """By location, but for files past the limit. Those newly stamped are added to `hashed`."""
    found: dict[str, str | OSError] = {}
    changed = []
    for source in sources:
        if source.remote and not source.problem and source.remote.size <= MAX_FILE_BYTES:
            stamp, sha256 = known.get(source.location, ("", ""))
            if stamp == source.remote.stamp:
                found[source.location] = sha256
            else:
                changed.append(source)
    for source, error in downloads.fetch(changed):
        if error:
            found[source.location] = error
            continue
        found[source.location] = sha256 = sha256_of(downloads.place(source))
        if source.remote and source.remote.stamp:
            hashed[source.location] = source.remote.stamp, sha256
    return found


def on_disk(
    wanted: Iterable[tuple[InputFile, str]], downloads: Downloads, originals: Originals
) -> dict[str, OSError]:
    """Give each remote file of that hash a copy to read. Says which could not be fetched."""
    lacking = []
    for source, sha256 in wanted:
        if source.remote and not downloads.place(source).exists():
            if originals.has(sha256):
                shutil.copyfile(originals.path(sha256), downloads.place(source))
            else:
                lacking.append(source)
    return {source.location: error for source, error in downloads.fetch(lacking) if error}


def kept_sidecars(workspace: Path) -> dict[str, bytes]:
    """Their contents, by stamp."""
    try:
        kept = orjson.loads((workspace / _SIDECARS).read_bytes())
    except (OSError, ValueError):
        return {}
    return {stamp: content.encode("latin-1") for stamp, content in kept.items()}


def keep_sidecars(workspace: Path, admitted: Sequence[InputFile]) -> None:
    own = dict(each.remote.sidecar for each in admitted if each.remote and each.remote.sidecar)
    if own and not own.keys() <= (kept := kept_sidecars(workspace)).keys():
        with replacing(workspace / _SIDECARS) as draft:
            every = {stamp: content.decode("latin-1") for stamp, content in (kept | own).items()}
            draft.write_bytes(orjson.dumps(every))
