"""Writing the auditor's bundle of a run, or of one case in it."""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from itertools import chain
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from sourcemark.audit.bundle import chain_excerpt, format
from sourcemark.audit.bundle.chain_excerpt import Tampered
from sourcemark.audit.bundle.report import BundleReport, Draw
from sourcemark.audit.explain import system_prompt
from sourcemark.audit.signatures import spelt
from sourcemark.audit.verify.result import as_head
from sourcemark.audit.verify.workspace import of_run
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.keys import sha256
from sourcemark.exports.findings.files import export_run
from sourcemark.ledger.chain import seals
from sourcemark.ledger.chain.merkle import Frontier
from sourcemark.ledger.database import Db, Ledger
from sourcemark.ledger.queries import evidence, findings, integrity
from sourcemark.ledger.queries.evidence import DocumentEvidence
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import revisions, runs
from sourcemark.ledger.store.custody import bundles, retention
from sourcemark.ledger.store.custody.folders import file_sha256
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.runs import Run


def write_bundle(
    ledger: Ledger,
    out: Path,
    *,
    run: str | None,
    case: str | None,
    by: str,
    draw: Draw,
    key: Ed25519PrivateKey | None = None,
    heads: Iterable[str] = (),
) -> dict[str, Any]:
    """The `audit` command's JSON. The chain gains an event that seals every file written.

    A case's bundle can be checked against `heads`, besides the usual ones.
    """
    signer = spelt(key.public_key()) if key else None
    with ledger.delaying_erasure(), _new_folder(ledger, out) as folder:
        with ledger.reading() as db:
            chosen = _run(db, run, case)
            places, whole = chain_excerpt.places_of(db, list(map(as_head, heads)))
            cases = _Writer(ledger, db, folder, chosen, case).write()
            report = BundleReport(ledger, db, chosen, draw)
            for name, content in report.files(cases, whole=case is None):
                folder.write(name, [content])
        sums = format.sums(folder.hashes)
        folder.write(format.SUMS, [sums])
        with ledger.writing() as db:
            number = bundles.note(db, chosen, case, by, sha256(sums.decode()))
            record = evidence.by_id(db, "bundles", [number])[number]
        folder.write(format.SEAL, [format.page(record)])
        with ledger.reading() as db:
            tree, last = Frontier(), record["seal"]["seq"]
            *_, revision = evidence.having(db, "revisions", "run_id", [chosen.id])
            own = {*folder.events, (revision["seal"] or {}).get("seq", 0)}
            places |= chain_excerpt.usual_places(db, own, last)
            whole = last if case is None else whole
            folder.write(
                format.CHAIN, chain_excerpt.lines(db, tree, last, folder.events, places, whole)
            )
        manifest = format.manifest(record, tree.root(), folder.hashes, signer)
        folder.write(format.MANIFEST, [manifest])
        if key:
            folder.write(format.SIGNATURE, [key.sign(manifest)])
    about = {name: record[name] for name in ("run", "revision", "status", "case")}
    counts = {"documents": cases.total(), "files": len(folder.hashes)}
    return about | counts | {"head": tree.root(), "signer": signer}


def _run(db: Db, name: str | None, case: str | None) -> Run:
    run = runs.find(db, name)
    if case is not None:
        retention.require(db, case)
        run = run if name else runs.last_with_case(db, case) or run
        if not evidence.members(db, run.id, case):
            raise ConfigError(f'run {run.name} has no document of the case "{case}"')
    if not run.finished:
        earlier = runs.previous(db, run)
        hint = f", or name an earlier run, such as {earlier.name}" if earlier else ""
        raise ConfigError(f"run {run.name} is {run.status}, so it is not sealed; let it end{hint}")
    record = evidence.by_id(db, "runs", [run.id])[run.id]
    sealed = list(evidence.having(db, "revisions", "run_id", [run.id]))
    for check in of_run(db, record, sealed, integrity.erased(db, "documents")):
        if check.status == "broken":
            raise Tampered(f"{check.place}: {check.detail}")
    return run


class _HashedFolder:
    """Private files, each with its hash."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.hashes: dict[str, str] = {}
        self.events: set[int] = set()  # those that seal the rows written
        self._folders = {root}

    @contextmanager
    def new(self, name: str) -> Iterator[Path]:
        path = self.root / name
        self._make(path.parent)
        path.touch(mode=0o600)
        yield path
        self.hashes[name] = file_sha256(path) or ""

    def _make(self, folder: Path) -> None:
        if folder not in self._folders:
            self._make(folder.parent)
            folder.mkdir(mode=0o700)
            self._folders.add(folder)

    def write(self, name: str, pieces: Iterable[bytes]) -> None:
        with self.new(name) as path, path.open("wb") as file:
            file.writelines(pieces)

    def copy(self, name: str, source: Path) -> None:
        with self.new(name) as path:
            shutil.copyfile(source, path)

    def row(self, record: Record) -> Record:
        """The row as it is written. Its event is noted, for the proofs."""
        if seal := record.get("seal"):
            self.events.add(seal["seq"])
        return format.unfolded(record)

    def records(self, table: str, rows: Iterable[Record]) -> None:
        self.write(format.records_name(table), map(format.line, map(self.row, rows)))


@contextmanager
def _new_folder(ledger: Ledger, out: Path) -> Iterator[_HashedFolder]:
    """An empty folder, which is left as it was found unless the block ends well."""
    managed = (ledger.workspace.resolve() / name for name in ("originals", "cases", "exports"))
    if any(map(out.resolve().is_relative_to, managed)):
        raise ConfigError(f"Sourcemark manages what is in {out.parent}; choose another folder")
    existed = out.exists()
    try:
        if existed and (not out.is_dir() or any(out.iterdir())):
            raise ConfigError(f"{out} is already there; a bundle needs a new or empty folder")
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"{out} cannot be written: {error.strerror}") from None
    try:
        yield _HashedFolder(out)
    except BaseException:
        for path in list(out.iterdir()) if existed else [out]:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        raise


class _Writer:
    def __init__(
        self, ledger: Ledger, db: Db, folder: _HashedFolder, run: Run, case: str | None
    ) -> None:
        self._ledger, self._db, self._folder = ledger, db, folder
        self._run, self._case = run, case
        self._cases: Counter[str] = Counter()
        self._requests: set[int] = set()
        self._envelopes: set[int] = set()

    def write(self) -> Counter[str]:
        """Write the evidence, and give each case's number of documents."""
        db, run, folder = self._db, self._run, self._folder
        members = evidence.members(db, run.id, self._case)
        documents = (gathered for _, gathered in evidence.of_documents(db, members))
        folder.write(format.DOCUMENTS, map(self._document, documents))
        folder.write(format.FINDINGS, map(format.line, findings.of_run(db, run, case=self._case)))
        with folder.new("findings.csv") as path:
            export_run(db, run, path, only=findings.of_run(db, run, case=self._case))
        folder.records("specs", evidence.having(db, "specs", "id", [run.spec_id]))
        self._work()
        self._log()
        if self._case is None:
            self._revision()
        folder.write("README.md", [_readme().encode()])
        return self._cases

    def _document(self, gathered: DocumentEvidence) -> bytes:
        document, reading = gathered["document"], gathered["reading"]
        self._cases[document["case"]] += 1
        self._requests.update(gathered["requests"])
        del document["location"]  # where the firm keeps its files is not the auditor's concern
        self._folder.write(format.text_name(document), [format.text_of(gathered)])
        if reading and self._ledger.originals.has(reading["sha256"]):
            kept = self._ledger.originals.path(reading["sha256"])
            self._folder.copy(format.original_name(document), kept)
        return format.line(format.with_rows(gathered, self._folder.row))

    def _work(self) -> None:
        """Whatever else the workspace holds about the cases."""

        def noting_requests(rows: Iterable[Record]) -> Iterator[Record]:
            for row in rows:
                self._requests.update(filter(None, [row.get("request_id")]))
                yield row

        for table in evidence.work_tables():
            rows = integrity.of_cases(self._db, table, set(self._cases), self._run.id)
            if first := next(rows, None):
                self._folder.records(table, noting_requests(chain([first], rows)))
        workspace = self._ledger.workspace
        for case in sorted(self._cases):
            for path in sorted(self._ledger.case_folder(case).rglob("*")):
                name = path.relative_to(workspace).as_posix()
                if path.is_file() and not path.is_symlink() and name.isprintable():
                    self._folder.copy(name, path)

    def _log(self) -> None:
        def lines() -> Iterator[bytes]:
            for sent in evidence.of_requests(self._db, sorted(self._requests)):
                self._envelopes.add(sent["request"]["envelope_id"])
                for name, jpeg in pictures.of_messages(self._db, [sent["message"] or ""]).items():
                    self._folder.write(format.picture_name(name), [jpeg])
                yield format.line(format.with_rows(sent, self._folder.row))

        self._folder.write(format.REQUESTS, lines())
        envelopes = list(evidence.having(self._db, "envelopes", "id", self._envelopes))
        if envelopes:
            self._folder.records("envelopes", envelopes)
        for envelope in envelopes:
            self._folder.write(format.prompt_name(envelope), [system_prompt(envelope).encode()])

    def _revision(self) -> None:
        """What shows that the bundle has the whole run. A case's would show other cases' counts."""
        db, folder = self._db, self._folder
        *_, last = evidence.having(db, "revisions", "run_id", [self._run.id])
        folder.records("revisions", [last])
        listed = revisions.get(db, last["members_sha256"]) or ""
        folder.write(format.REVISION_LIST, [listed.encode()])
        gone = []
        for table, ids in revisions.parse(listed).ids().items():
            erased = integrity.erased(db, table)
            gone += [erased[number] for number in ids if number in erased]
        if gone:
            folder.write(format.ERASED, map(format.line, gone))
            own = (e for e in evidence.every(db, "erasures") if self._run.name in e["runs"])
            folder.records("erasures", own)


def _readme() -> str:
    guide = (files("sourcemark.data") / "bundle.md").read_text("utf-8")
    rows = (
        f"| `{table}` | {', '.join(seals.sealed_columns(table))} |\n"
        for table in seals.sealed_tables()
    )
    return guide + "".join(rows)
