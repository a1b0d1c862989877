"""The exports that Sourcemark manages: one for each revision of a served run, and `latest`."""

import shutil
from pathlib import Path

from sourcemark.extract.spec import load_spec
from sourcemark.ingest.discovery import printable
from sourcemark.ledger import nights, runs
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.runs import Run
from sourcemark.normalize.errors import ConfigError
from sourcemark.pipeline.options import absolute
from sourcemark.pipeline.running import series_of
from sourcemark.pipeline.settings.flows import NightlySettings
from sourcemark.provenance.export import export_run
from sourcemark.provenance.writing import replacing


def publish(ledger: Ledger, wanted: NightlySettings, name: str) -> list[Path]:
    """Export that run if it has ended, and give the files written."""
    folder, written = _folder(ledger), []
    with ledger.lock("exports"), ledger.delaying_erasure(), ledger.reading() as db:
        run = runs.find(db, name)
        if not run.finished:
            return []
        folder.mkdir(mode=0o700, exist_ok=True)
        latest = _is_latest(db, run, wanted)
        for ending in dict.fromkeys(wanted.formats):
            export = folder / f"{run.name}-r{run.revision}.{ending}"
            export_run(db, run, export)
            written.append(export)
            if latest:
                with replacing(export.with_stem("latest")) as draft:
                    shutil.copyfile(export, draft)
                written.append(export.with_stem("latest"))
    return written


def republish(ledger: Ledger, wanted: NightlySettings, name: str) -> list[Path]:
    """After a rerun, export the new revision of a run that was published before."""
    published = any(_folder(ledger).glob(f"{name}-r*"))
    return publish(ledger, wanted, name) if published else []


def _folder(ledger: Ledger) -> Path:
    return ledger.workspace / "exports"


def _is_latest(db: Db, run: Run, wanted: NightlySettings) -> bool:
    """Other systems read `latest` as the night's results, so other work must not replace it."""
    if nights.superseded(db, run):
        return False
    if not (wanted.paths and wanted.spec):
        return True
    try:
        name = load_spec(wanted.spec).name
    except ConfigError:
        return False
    return run.series == series_of([printable(path) for path in absolute(wanted.paths)], name)
