"""`diff`, and the drawing up of conflicts and checks, on a night and on a tenth of it.

Run `python benchmarks/diff.py [--documents N]`. Neither reads a page, so the runs are written
straight into a ledger, with the spec and case size of `night.py`: a first night, an unchanged one,
and one in which every document has a new proof and two new values.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import night
from night_files import CASE_SIZE, SPEC

from sourcemark.cases.report import build
from sourcemark.domain.chunks import chunks
from sourcemark.domain.findings import Citation, Finding
from sourcemark.domain.flags import CheckResult
from sourcemark.domain.keys import digest
from sourcemark.domain.values import Date, Money
from sourcemark.extract.proof.version import PROVER
from sourcemark.extract.spec.load import load_spec
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries.summary import summarise
from sourcemark.ledger.records import Proof, stored
from sourcemark.ledger.store import flags, jobs, runs
from sourcemark.ledger.store.files import documents
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.stages.assess import assess
from sourcemark.pipeline.stages.read.worker import unread


@contextmanager
def timed(title: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"  {title:26} {time.process_time() - started:17.3f} CPU s", flush=True)


def add_documents(ledger: Ledger, db: Db, count: int) -> tuple[int, list[int]]:
    """One reading, and that many documents of it."""
    readings = unread("it stands for every file")
    documents.add_readings(db, readings, ledger.originals)
    [reading] = documents.reading_ids(db, [readings[0][0].key]).values()
    ids = []
    for chunk in chunks(range(count)):
        rows = [
            dict(key=str(n), case=f"client-{n // CASE_SIZE:05}", source_id=digest(n)[:20], copy=0)
            | dict.fromkeys(
                ("path", "location"), f"client-{n // CASE_SIZE:05}/statement-{n:06}.txt"
            )
            | dict(reading_id=reading, locale=None, url=None, published=None)
            for n in chunk
        ]
        ids += documents.add_documents(db, rows).values()
    return reading, ids


def proof(number: int, edition: int) -> Proof:
    """One document in 500 disagrees with its case, and one in 100 fails the check."""
    case = number // CASE_SIZE
    values = {
        "client": f"Client {case} Trading Ltd",
        "reference": f"ST-{number:06}-{edition}",
        "issue_date": Date("2026-03-12"),
        "total": Money(Decimal(f"{number % 100 * 1000 + 1}.{edition}0"), "EUR"),
        "revenue": Money(Decimal(str(10**6 + case + (number % 500 == 0))), "EUR"),
    }
    findings = (
        Finding(
            name, "found", None, "established", value, (), Citation(1, 0, 1, f"{name}: {value}")
        )
        for name, value in values.items()
    )
    return Proof([stored(each) for each in findings], PROVER)


def add_run(db: Db, spec_id: int, reading: int, ids: list[int], edition: int) -> runs.Run:
    options = RunOptions().model_dump(mode="json")
    run_id = runs.begin(db, series="night", intent="night", spec_id=spec_id, options=options)
    keys = [f"{edition}-{number}" for number in range(len(ids))]
    job_ids = jobs.add_jobs(db, (dict(key=key, reading_id=reading, locale=None) for key in keys))
    runs.set_members(
        db, run_id, [(each, job_ids[key]) for each, key in zip(ids, keys, strict=True)]
    )
    unproved = set(jobs.ready(db, run_id))
    due = ((job_ids[key], number) for number, key in enumerate(keys) if job_ids[key] in unproved)
    for chunk in chunks(due):
        jobs.add_proofs(db, run_id, [(job, proof(number, edition)) for job, number in chunk])
    return runs.get(db, run_id)


def measure(folder: Path, count: int) -> night.Measured:
    print(f"{count:,} documents")
    folder.mkdir()
    (folder / "spec.toml").write_text(SPEC)
    (folder / "policy.md").write_text("Take only what the document states.")
    names = []
    with Ledger(folder / ".sourcemark") as ledger, ledger.writing() as db:
        spec_id = runs.add_spec(db, load_spec(folder / "spec.toml"))
        reading, ids = add_documents(ledger, db, count)
        for title, edition in (("first night", 1), ("unchanged", 1), ("all changed", 2)):
            run = add_run(db, spec_id, reading, ids, edition)
            with timed(f"flags, {title}"):
                assess(db, run)
            runs.seal(db, run, summarise(db, run) | {"status": "complete"})
            assert flags.counts(db, run)["checks"]["fail"] == count // 100
            names.append(run.name)
        with timed("list 50 failed checks"):
            assert flags.listed(db, run, CheckResult, limit=50)
        with timed("one case's report"):
            assert build.of_case(db, run, "client-00000").conflicts
    same, changed = (night.measure(folder, "diff", names[0], name) for name in names[1:])
    assert [each.output["counts"]["values"] for each in (same, changed)] == [0, 2 * count]
    print(f"  {'diff, unchanged':26} {same}\n  {'diff, all changed':26} {changed}", flush=True)
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=80_000)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as scratch:
        tenth = measure(Path(scratch, "tenth"), count // 10)
        whole = measure(Path(scratch, "whole"), count)
    print(f"ten times the documents take {whole.cpu_seconds / tenth.cpu_seconds:.1f} times the CPU")
    print(f"the peak is {whole.mebibytes:.0f} MiB (target: under 1,024)")


if __name__ == "__main__":
    main()
