"""Erasing cases on request or when their retention ends, unless they are held."""

import filecmp
import getpass
import shlex
import shutil
from collections.abc import Callable, Collection
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.exports.atomic import abandoned, replacing
from sourcemark.exports.findings.files import export_run
from sourcemark.ledger.database import Db, Ledger, OnWait
from sourcemark.ledger.store import erased, published, runs
from sourcemark.ledger.store.custody import arrivals, erasure, prefect_history, renames, retention
from sourcemark.ledger.store.custody.erasure import Erasure
from sourcemark.ledger.store.custody.vacuum import compact
from sourcemark.ledger.store.files import documents
from sourcemark.pipeline.settings import FILE, Settings
from sourcemark.pipeline.stages.export import write_latest
from sourcemark.pipeline.summary import Summary, summary_of

_ELSEWHERE = (
    "exports and reports that you wrote elsewhere, and backups",
    "any path or case name in a Prefect server other than the workspace's own",
)
_AT_THE_SERVER = "PostgreSQL's write-ahead log, replicas and backups"


class Held(ConfigError):
    """The case is under a hold."""


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def stored_names(db: Db, case: str) -> list[str]:
    """The names under which the case is stored, its own first."""
    names = renames.of_one_case(db, [case])[case]
    if not (names or arrivals.unclaimed_under(db, case)):
        retention.require(db, case)
    return names or [case]


def erasable(db: Db, case: str) -> list[str]:
    """The names under which `forget` would erase the case: none if it has done so already."""
    if erased.erased(db, [case]) and not renames.of_one_case(db, [case])[case]:
        return []
    names, protected = stored_names(db, case), retention.protected(db)
    if placed := next((protected[name] for name in names if name in protected), None):
        why = f" ({placed['reason']})" if placed["reason"] else ""
        raise Held(
            f'"{placed["case"]}" is under a hold that {placed["by"]} placed on '
            f"{placed['at'][:10]}{why}; nothing was erased. "
            f"`{shlex.join(['sourcemark', 'hold', placed['case'], '--release'])}` lifts it"
        )
    return names


def forget(ledger: Ledger, case: str, waiting: OnWait = None) -> dict[str, Any]:
    """The `forget` command's JSON. For a case already erased, it finishes what was interrupted."""

    def choose(db: Db) -> list[str]:
        return erasable(db, case) or ([] if retention.barred(db, [case]) else [case])

    return _erase(ledger, choose, "request", waiting, asked=[case])


def expired(db: Db, settings: Settings) -> list[str]:
    """The cases past their retention, but for those under a hold."""
    if (days := settings.storage.retention_days) is None:
        raise ConfigError(f"no retention is set; give retention_days under [storage] in {FILE}")
    today = datetime.now(UTC)
    moment = today - timedelta(min(days, today.toordinal() - 1))
    untouched = retention.untouched_since(db, moment.isoformat(timespec="milliseconds"))
    return sorted(set(untouched) - retention.protected(db).keys())


def forget_expired(
    ledger: Ledger, settings: Settings, among: Collection[str], waiting: OnWait = None
) -> dict[str, Any]:
    """Erase those of the cases that are still expired once no run can be reading."""

    def choose(db: Db) -> list[str]:
        return sorted(set(expired(db, settings)).intersection(among))

    return _erase(ledger, choose, "retention", waiting)


def apply_retention(ledger: Ledger, settings: Settings, warn: Callable[[str], None]) -> int:
    """Erase what has expired, if a retention is set, and say how many cases that was."""
    if settings.storage.retention_days is None:
        return 0
    with ledger.reading() as db:
        due, interrupted = expired(db, settings), erasure.unswept(db)
    if not (due or interrupted):
        return 0
    done = forget_expired(ledger, settings, due)
    if done["models"]:
        warn(
            f"{', '.join(done['models'])} had learned from an expired case, and is erased with it. "
            "If it was in use, the learned engine cannot run until `sourcemark learn` is run again"
        )
    return len(done["erased"])


def unerased(ledger: Ledger, summary: Summary) -> Summary:
    """The summary, less what is missing of any case that was erased since it was made."""
    if not summary.missing:
        return summary
    with ledger.reading() as db:
        now = summary_of(ledger, db, runs.find(db, summary.run))
    left = {entry["source"] for entry in now.missing}
    missing = [entry for entry in summary.missing if entry["source"] in left]
    return Summary(summary | {"missing": missing}, ledger.workspace)


def _erase(
    ledger: Ledger,
    choose: Callable[[Db], list[str]],
    cause: str,
    waiting: OnWait,
    asked: Collection[str] = (),
) -> dict[str, Any]:
    with ledger.erasing(waiting):
        # First, since once the rows are gone nothing could say what to look for.
        with ledger.reading() as db:
            named = choose(db) or asked
            mentions = erasure.mentions(db, named) if named else None
        if mentions and not prefect_history.erase(ledger.workspace, mentions):
            raise OSError("another process keeps Prefect's database open, so nothing was erased")
        with ledger.writing() as db:
            done = Erasure()
            if chosen := choose(db):
                # No run met an expired case for the whole period, so new files are a new matter.
                done = erasure.erase(db, chosen, cause=cause, by=user(), bar=cause == "request")
            unswept = erasure.unswept(db)
        changed = {name for names in unswept.values() for name in names}
        exports = _sweep_exports(ledger, changed) if unswept else {"rewritten": [], "removed": []}
        if unswept:
            _sweep_files(ledger)
        for folder in {Path(out).parent for out in done.outs}:
            for draft in abandoned(folder):
                _remove(draft)
    if unswept:
        if not compact(ledger):
            raise OSError("another process keeps the ledger open, so its free pages are not wiped")
        with ledger.writing() as db:
            erasure.mark_swept(db, unswept)
    return {
        "erased": chosen,
        "documents": done.documents,
        "shared": done.shared,
        "shared_with": done.shared_with,
        "requests": done.requests,
        "in_flight": done.in_flight,
        "runs": done.runs,
        "models": done.models,
        "exports": exports,
        "beyond_reach": {
            "files": done.locations,
            "exports": done.outs,
            "batches": done.batches,
            "direct_calls": done.direct,
            "bundles": done.bundles,
            "other": [*_ELSEWHERE, *[_AT_THE_SERVER] * ledger.postgresql],
        },
    }


def _sweep_files(ledger: Ledger) -> None:
    """Remove each original and case folder that the ledger no longer names, and every draft."""
    with ledger.reading() as db:
        hashes = documents.hashes(db) | arrivals.hashes(db)
        folders = set(map(ledger.case_folder, renames.names(db)))
    for path in list(ledger.originals.files()):
        if path.name not in hashes:
            path.unlink()
    for path in (ledger.workspace / "cases").iterdir():
        if path not in folders:
            _remove(path)
    for draft in (".download-*", ".~lock.*#"):  # what a killed download or export left
        for path in ledger.workspace.glob(draft):
            _remove(path)


def _sweep_exports(ledger: Ledger, changed: Collection[str]) -> dict[str, list[str]]:
    """Remove those runs' exports; but write `latest` again, since other systems read it."""
    folder = ledger.workspace / "exports"
    named = {path: path.stem.rpartition("-r")[0] for path in sorted(folder.glob("*-r*.*"))}
    stale = {path for path, name in named.items() if name in changed}
    rewritten = []
    with ledger.reading() as db:
        for latest in sorted(folder.glob("latest.*")):
            alike = (path for path in reversed(named) if path.suffix == latest.suffix)
            twin = next((path for path in alike if filecmp.cmp(path, latest, shallow=False)), None)
            if twin and twin not in stale:
                continue
            run = twin and runs.find(db, named[twin])
            if twin and run and run.finished and twin.stem == f"{run.name}-r{run.revision}":
                export_run(db, run, twin)
                with replacing(latest) as draft:
                    shutil.copyfile(twin, draft)
                rewritten += [twin, latest]
            elif (run := published.run(db)) and run.finished:  # it holds earlier results too
                write_latest(db, latest)
                rewritten.append(latest)
            else:
                stale.add(latest)
    removed = sorted(stale.difference(rewritten))
    for path in (*removed, *folder.glob(".~lock.*")):  # those are drafts of a killed export
        _remove(path)
    return {"rewritten": [p.name for p in rewritten], "removed": [p.name for p in removed]}


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
