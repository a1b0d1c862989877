"""A starter workspace: commented settings, a spec and its policy."""

from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template

import orjson

from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.pipeline.settings import FILE

INBOX = "inbox"
SPEC = "spec.toml"


def start(workspace: Path) -> dict[Path, bool]:
    """Write the files that are not there yet. Gives each, and whether it was written."""
    # Absolute, so that a night is the same wherever `serve` is started.
    places = {"inbox": _quoted(Path(INBOX)), "spec": _quoted(workspace / SPEC)}
    written = {}
    try:
        workspace.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in (FILE, SPEC, "policy.md"):
            path = workspace / name
            written[path] = not path.exists()
            if written[path]:
                text = (files("sourcemark.data") / "starter" / name).read_text(encoding="utf-8")
                path.touch(mode=0o600)
                path.write_text(Template(text).safe_substitute(places), encoding="utf-8")
    except OSError as error:
        raise ConfigError(f"cannot write the workspace {workspace}: {error.strerror}") from error
    if written[workspace / FILE]:
        with suppress(OSError):  # `doctor` says so if it is needed
            Path(INBOX).mkdir(exist_ok=True)
    return written


def _quoted(path: Path) -> str:
    """A JSON string is a TOML string too."""
    return orjson.dumps(printable(str(path.absolute()))).decode()
