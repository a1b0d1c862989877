"""The last stage: an export for each revision of a served run, and `latest`."""

import heapq
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.exports.atomic import replacing
from sourcemark.exports.findings.files import export_run
from sourcemark.extract.spec.load import load_spec
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import findings
from sourcemark.ledger.store import published, runs
from sourcemark.ledger.store.files import absences
from sourcemark.ledger.store.files.absences import is_stray
from sourcemark.ledger.store.published import PublishedResult
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.keys import intent_of
from sourcemark.pipeline.local_model import as_served
from sourcemark.pipeline.options import absolute, resolve
from sourcemark.pipeline.settings import NightlySettings, load_settings

_OWN_EXPORT = re.compile(r"(\d{8}-\d{6}-[0-9a-f]+)-r\d+\.(jsonl|csv|parquet|xlsx)")


def publish(
    ledger: Ledger, wanted: NightlySettings, name: str, *, night: bool = False
) -> list[Path]:
    """Export that run if it has ended, and give the files written.

    `night` says that it is the night's own, whatever has become of the settings since it began.
    """
    folder = _folder(ledger)
    with ledger.lock("exports"), ledger.delaying_erasure():
        with ledger.reading() as db:
            run = runs.find(db, name)
            if not run.finished:
                return []
            folder.mkdir(mode=0o700, exist_ok=True)
            endings = dict.fromkeys(wanted.formats)
            written = [folder / f"{run.name}-r{run.revision}.{ending}" for ending in endings]
            for export in written:
                export_run(db, run, export)
            before = published.run(db) or _last_exported(db, run, folder)
            _prune(folder, wanted.keep_days, spared=before.name if before else None)
            if before and before.id > run.id:
                return written
            if not (night or _is_the_nights(db, ledger, run, before, wanted)):
                return written
            kept = _to_keep(db, run, before) if before else []
        if kept is None:
            return written
        with ledger.writing() as db:
            published.note(db, run.id, kept)
        latest = [export.with_stem("latest") for export in written]
        for export, path in zip(written, latest, strict=True):
            if kept:
                with ledger.reading() as db:
                    write_latest(db, path)
            else:
                with replacing(path) as draft:
                    shutil.copyfile(export, draft)
    return written + latest


def republish(ledger: Ledger, wanted: NightlySettings, name: str) -> list[Path]:
    """After a rerun, export the new revision of a run that was published before."""
    was_published = any(_folder(ledger).glob(f"{name}-r*"))
    return publish(ledger, wanted, name) if was_published else []


def refresh(ledger: Ledger, names: Collection[str]) -> None:
    """After decisions, write again `latest`, its run's exports, and any of the runs named."""
    folder = _folder(ledger)
    if not folder.is_dir():
        return
    with ledger.lock("exports"), ledger.delaying_erasure(), ledger.reading() as db:
        newest = runs.find(db)
        shown = published.run(db)
        if not shown and any(folder.glob("latest.*")):
            exported = any(folder.glob(f"{newest.name}-r*"))
            shown = newest if exported else _last_exported(db, newest, folder)
        for run in (runs.find(db, name) for name in {*names, *([shown.name] if shown else [])}):
            for export in _files(folder, f"{run.name}-r{run.revision}") if run.finished else ():
                export_run(db, run, export)
        for path in _files(folder, "latest") if shown and shown.finished else ():
            if published.keeps_any(db):
                write_latest(db, path)
            elif shown:
                export_run(db, shown, path)


def exports_of(ledger: Ledger, name: str) -> list[Path]:
    """The files that hold that run's current revision."""
    with ledger.reading() as db:
        run = runs.find(db, name)
        is_latest = run.finished and published.run(db) == run
    own = sorted(_folder(ledger).glob(f"{run.name}-r{run.revision}.*"))
    return own + [path.with_stem("latest") for path in own if is_latest]


def write_latest(db: Db, path: Path) -> None:
    """The published run's findings, with the earlier ones that were kept each in its place."""
    run = published.run(db)
    assert run is not None
    spec, kept = runs.spec_of(db, run), published.kept(db)
    by_run = defaultdict(list)
    for each in kept:
        by_run[each.run_id].append(each.document_id)
    covered = {each.location for each in kept}
    own = [r.document_id for r in published.results(db, run.id) if r.location not in covered]
    streams = [_earlier(db, runs.get(db, number), ids, spec) for number, ids in by_run.items()]
    merged = heapq.merge(findings.of_run(db, run, documents=own), *streams, key=_place)
    export_run(db, run, path, only=merged)


def _earlier(db: Db, run: Run, ids: list[int], spec: Spec) -> Iterator[dict[str, Any]]:
    """Those documents' findings, but for the fields that the spec has since dropped or retyped."""
    then, now = runs.spec_of(db, run), spec.leaves
    changed = {n for n, leaf in then.leaves.items() if n not in now or now[n].type != leaf.type}
    return (f for f in findings.of_run(db, run, documents=ids) if f["field"] not in changed)


def _place(finding: dict[str, Any]) -> tuple[list[str], str]:
    """The order in which files are found: a folder's own, and then its folders'."""
    *folders, name = finding["document"].split("/")
    return folders, name


def _folder(ledger: Ledger) -> Path:
    return ledger.workspace / "exports"


def _last_exported(db: Db, run: Run, folder: Path) -> Run | None:
    """The run in a `latest` of which the ledger has no record."""
    earlier = runs.previous(db, run) if any(folder.glob("latest.*")) else None
    while earlier and not any(folder.glob(f"{earlier.name}-r*")):
        earlier = runs.previous(db, earlier)
    return earlier


def _is_the_nights(
    db: Db, ledger: Ledger, run: Run, before: Run | None, wanted: NightlySettings
) -> bool:
    """Other systems read `latest` as the night's results, so other work must not replace it."""
    if before and before.id == run.id:
        return True
    if not (wanted.paths and wanted.spec):  # then the first served run stands in for the night
        alike = ("paths", "engine", "fallback_engine", "model", "locale", "case_pattern")
        return before is None or (
            before.series == run.series
            and all(before.options.get(k) == run.options.get(k) for k in alike)
        )
    try:
        spec = load_spec(wanted.spec)
        settings = load_settings(ledger.workspace)
        options = resolve(settings, absolute(wanted.paths), **wanted.overrides | {"max_cost": None})
        if run.options.get("local"):
            options = as_served(ledger.workspace, settings, options)
    except ConfigError:
        return False
    options = options.model_copy(update={"learned": run.options.get("learned", "")})
    return run.intent == intent_of(options, spec) and runs.spec_of(db, run).version == spec.version


def _to_keep(db: Db, run: Run, before: Run) -> list[PublishedResult] | None:
    """The published results that this run must not take away; None if it has none of its own."""
    if run.status == "complete":
        return []
    own = published.results(db, run.id)
    answered = {each.case for each in own if each.answered and not is_stray(each.location)}
    if not answered:
        return None
    unanswered = {each.case for each in own} - answered
    absent, read = absences.absent(db, run.id), {each.location for each in own if each.answered}
    return [
        each
        for each in (*published.results(db, before.id), *published.kept(db))
        if each.answered
        and each.location not in read
        and (each.location in absent or each.case in unanswered)
    ]


def _prune(folder: Path, days: int, *, spared: str | None) -> None:
    """Remove the old exports of runs, but for those of the run in `latest`."""
    for path in folder.iterdir() if days else ():
        own = _OWN_EXPORT.fullmatch(path.name)
        if own and own[1] != spared and time.time() - path.lstat().st_mtime > days * 86_400:
            path.unlink()


def _files(folder: Path, stem: str) -> list[Path]:
    every = (folder / f"{stem}.{ending}" for ending in ("jsonl", "csv", "parquet", "xlsx"))
    return [path for path in every if path.is_file()]
