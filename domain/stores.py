"""Opening the store that an fsspec URL names, to read from it or to write to it."""

from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import Url

_EXTRAS = {"s3": "s3", "s3a": "s3", "gs": "gcs", "gcs": "gcs", "sftp": "sftp", "ssh": "sftp"}
_EXTRAS |= {"az": "azure", "abfs": "azure", "abfss": "azure"}


def open_store(url: Url) -> tuple[Any, str]:
    """A file system that remembers no earlier listing, and the URL's path in it."""
    import fsspec

    url.check()
    if url.scheme not in fsspec.available_protocols():
        raise ConfigError(
            f"{url}: {url.scheme}:// is not known; files may be at s3://, gs://, az:// or sftp://, "
            "mail at imaps://, and results may go to sqlite:// or postgresql:// too"
        )
    try:
        files, path = fsspec.url_to_fs(url.whole, skip_instance_cache=True)
    except ImportError as error:
        if extra := _EXTRAS.get(url.scheme):
            remedy = f"install the `{extra}` extra, as in pip install 'sourcemark[{extra}]'"
        else:
            remedy = url.without_secrets(error)
        raise ConfigError(f"{url}: its driver is not installed; {remedy}") from None
    return files, path


def holds_objects(files: Any) -> bool:
    """Whether it has keys and no folders: one request lists them all, and a write is whole."""
    protocols = [files.protocol] if isinstance(files.protocol, str) else files.protocol
    return not {"s3", "gs", "abfs"}.isdisjoint(protocols)


def cause_of(error: Exception, url: Url) -> str:
    if isinstance(error, FileNotFoundError):
        return "it does not exist"
    return url.without_secrets(getattr(error, "strerror", None) or error) or type(error).__name__
