"""Whether a workspace and this machine are fit for a night, and how to mend what is not."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.urls import is_url, public
from sourcemark.exports.findings.files import check_destination
from sourcemark.extract.spec.load import load_spec
from sourcemark.ingest.readers import Unreadable
from sourcemark.ingest.sources.discover import discover
from sourcemark.ledger.database import DatabaseError, Ledger
from sourcemark.ledger.identity import URL_VARIABLE
from sourcemark.pipeline.context import Observer
from sourcemark.pipeline.engines import ENGINES, sending_engines
from sourcemark.pipeline.operations.night import next_time
from sourcemark.pipeline.operations.run import options_for
from sourcemark.pipeline.options import absolute
from sourcemark.pipeline.settings import FILE, Settings, load_settings

_GB = 10**9
# A first night of 80,000 small files writes about 3 GB; below the second, any run may fail.
_AMPLE_BYTES, _LEAST_BYTES = 5 * _GB, _GB // 5
_KEY_SECONDS = 15


@dataclass(frozen=True)
class DoctorCheck:
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str | None = None


def examine(
    workspace: Path, more: Callable[[Settings], Iterable[DoctorCheck]]
) -> list[DoctorCheck]:
    """Every check, whichever fail. It creates no workspace, and sends no document."""
    file = workspace / FILE
    try:
        settings = load_settings(workspace)
    except ConfigError as error:
        settings = Settings()
        checks = [DoctorCheck("settings", "failed", str(error), f"Correct {file}.")]
    else:
        found = f"{file} is valid" if file.exists() else f"there is no {file}, so defaults apply"
        checks = [DoctorCheck("settings", "ok", found), check_nightly(settings, file)]
    checks += [_database(workspace), _key(settings), _ocr(), _disk(workspace)]
    return [*checks, *more(settings)]


def check_nightly(settings: Settings, file: Path) -> DoctorCheck:
    wanted = settings.nightly
    remedy = f"Mend that, or correct [nightly] in {file}."
    if not wanted.paths:
        return DoctorCheck("nightly", "ok", "no night is scheduled, since [nightly] has no paths")
    if not wanted.spec:
        return DoctorCheck("nightly", "failed", "[nightly] has paths, but no spec", remedy)
    try:
        spec, roots = load_spec(wanted.spec), absolute(wanted.paths)
        options_for(file.parent, settings, spec, roots, Observer(), **wanted.overrides)
        empty = [public(root) for root in roots if _is_empty(root)]
        if wanted.out:
            check_destination(wanted.out)
    except ConfigError as error:
        return DoctorCheck("nightly", "failed", str(error), remedy)
    except OSError as error:
        remedy = f"Create or mount it, or correct [nightly] paths in {file}."
        return DoctorCheck("nightly", "failed", f"{error.filename}: {error.strerror}", remedy)
    if empty:
        remedy = "Put files in it, or mount it."
        return DoctorCheck("nightly", "warning", f"{empty[0]} is empty", remedy)
    when = f"{next_time(wanted, datetime.now(UTC)):%Y-%m-%d %H:%M %Z}"
    return DoctorCheck("nightly", "ok", f"the spec {spec.name} is next due at {when}")


def _is_empty(root: str) -> bool:
    if is_url(root):
        found = discover([root], warn=lambda _: None)
        if found and found[0].problem and found[0].location == public(root):
            raise ConfigError(f"{public(root)}: {found[0].problem.reason}")
        return not found
    if Path(root).is_file():
        return False
    with os.scandir(root) as entries:
        return next(entries, None) is None


def _database(workspace: Path) -> DoctorCheck:
    remote = bool(os.environ.get(URL_VARIABLE))
    if not (remote or any(workspace.glob("ledger.*")) or (workspace / "cases").exists()):
        detail = "there is no ledger yet; the first run makes one in SQLite"
        return DoctorCheck("database", "ok", detail)
    try:
        with Ledger(workspace, create=False):
            detail = f"the ledger opens in {'PostgreSQL' if remote else 'SQLite'}"
            return DoctorCheck("database", "ok", f"{detail}, in the current format")
    except (ConfigError, DatabaseError) as error:
        remedy = (
            f"Check {URL_VARIABLE}, that the server runs, and that its user may create tables."
            if remote
            else "Check that this user owns the workspace; restore a damaged ledger from a backup."
        )
        return DoctorCheck("database", "failed", " ".join(str(error).split()), remedy)


def _key(settings: Settings) -> DoctorCheck:
    from sourcemark.batches.client import CallFailed, Client

    tables = settings.run, settings.nightly
    chosen = (name for each in tables for name in (each.engine, each.fallback_engine))
    sending = [ENGINES[name] for name in chosen if name in sending_engines()]
    batched = any(each.batched for each in sending)
    status: Literal["failed", "warning"] = "failed" if sending else "warning"
    try:
        with closing(Client(settings.service, _KEY_SECONDS)) as client:
            if not batched and (local := client.local()):
                served = ", ".join(local.local_names)
                return DoctorCheck("key", "ok", f"llama.cpp serves {served} at {client.endpoint}")
            next(client.newest_first(1), None)
    except ConfigError as error:
        need = "Set it" if sending else "The settings ask for no model. To use one, set it"
        return DoctorCheck("key", status, str(error), f"{need} where sourcemark is started.")
    except CallFailed as error:
        if error.status == 404 and not batched:  # a server for direct requests only
            detail = f"{client.endpoint} has no batches, so the key could not be tried"
            return DoctorCheck("key", "warning", detail, "Try one file with --engine direct.")
        remedy = f"Check {settings.service.variable('base_url')}, the network and any proxy."
        if error.status in (401, 402, 403):
            remedy = "Set ANTHROPIC_API_KEY, or your cloud's variable, to a key in good standing."
        return DoctorCheck("key", status, f"{client.endpoint}: {error}", remedy)
    return DoctorCheck("key", "ok", f"{client.endpoint} accepts the key")


def _ocr() -> DoctorCheck:
    from sourcemark.ingest.readers.ocr.image import try_out

    try:
        try_out()
    except Unreadable as error:
        remedy = f"Mend it: {error.reason}."
        return DoctorCheck("ocr", "warning", "scans will be unreadable", remedy)
    return DoctorCheck("ocr", "ok", "a sample scan was read")


def _disk(workspace: Path) -> DoctorCheck:
    whole = workspace.absolute()
    place = next(each for each in (whole, *whole.parents) if os.path.lexists(each))
    if not (place.is_dir() and os.access(place, os.W_OK | os.X_OK)):
        remedy = "Give this user the folder, or name another with --workspace."
        detail = f"{place} is not a folder that can be written to"
        return DoctorCheck("disk", "failed", detail, remedy)
    free = shutil.disk_usage(place).free
    detail = f"{free / _GB:,.1f} GB free at {place}"
    if free < _AMPLE_BYTES:
        remedy = "Free some space, lower [nightly] keep_days, or move the workspace."
        return DoctorCheck("disk", "failed" if free < _LEAST_BYTES else "warning", detail, remedy)
    if os.name == "posix" and place == whole and place.stat().st_mode & 0o077:
        remedy = f"It holds clients' documents: chmod 700 {place}"
        return DoctorCheck("disk", "warning", f"{detail}, which other users may open", remedy)
    return DoctorCheck("disk", "ok", detail)
