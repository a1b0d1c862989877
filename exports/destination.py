"""Where an export goes: a file on disk, a file in a store, or a database."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.stores import cause_of, holds_objects, open_store
from sourcemark.domain.urls import Url, as_path, is_url
from sourcemark.exports.atomic import replacing, writable

Destination = Path | Url


def ending_of(out: Destination) -> str:
    return PurePosixPath(str(out).partition("::")[0]).suffix.lower()


def name_of(out: Destination) -> str:
    """As a run stores it: the same from any folder, and with no secret."""
    return str(out) if isinstance(out, Url) else os.path.abspath(out)  # noqa: PTH100


def file_at(out: str | os.PathLike[str], suffixes: Collection[str]) -> Destination:
    """The file that a user named, refused now rather than after the work is paid for."""
    if not is_url(given := as_path(os.fspath(out))):
        return writable(given, suffixes)
    if ending_of(url := Url(given)) not in suffixes:
        raise ConfigError(
            f"{url}: a file's name must end in one of {', '.join(suffixes)}, "
            "and a database's URL must start with sqlite:// or postgresql://"
        )
    with _errors(url):
        files, path = open_store(url)
        if holds_objects(files):
            with suppress(PermissionError):  # a key may write to a bucket that it cannot list
                files.info(path.partition("/")[0])
    return url


@contextmanager
def draft_of(out: Destination) -> Iterator[Path]:
    """A private file, which takes the destination's place if the block ends well."""
    if isinstance(out, Path):
        with replacing(out) as draft:
            yield draft
        return
    with tempfile.TemporaryDirectory() as folder:
        yield (draft := Path(folder, "draft"))
        with _errors(out):
            files, path = open_store(out)
            if holds_objects(files):
                files.put_file(str(draft), path)
            else:  # so that no reader sees half of it
                files.put_file(str(draft), f"{path}.part")
                files.mv(f"{path}.part", path)


@contextmanager
def _errors(url: Url) -> Iterator[None]:
    try:
        yield
    except ConfigError:
        raise
    except Exception as error:  # each driver has its own
        raise ConfigError(f"{url} cannot be written: {cause_of(error, url)}") from None
