"""Checking a bundle from its own files, with no ledger and no network."""

import operator
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import orjson

from sourcemark.audit import checks, orphans
from sourcemark.audit.bundle import format
from sourcemark.audit.bundle.format import CHAIN, DOCUMENTS, MANIFEST, SEAL, SIGNATURE, SUMS
from sourcemark.audit.checks import MALFORMED, AuditCheck
from sourcemark.audit.signatures import is_signed
from sourcemark.audit.verify.originals import InstalledReader, Rereading
from sourcemark.audit.verify.result import VerifyResult
from sourcemark.domain.documents import printable
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.spec import Spec
from sourcemark.ledger import chain
from sourcemark.ledger.chain import seals
from sourcemark.ledger.chain.merkle import Subtree
from sourcemark.ledger.queries.evidence import DocumentEvidence
from sourcemark.ledger.records import Record
from sourcemark.ledger.store import revisions
from sourcemark.ledger.store.custody.folders import file_sha256

T = TypeVar("T")


def verify_bundle(folder: Path, result: VerifyResult, reader: InstalledReader) -> None:
    if not folder.is_dir():
        raise ConfigError(f"{folder} is not a folder; give one that `sourcemark audit` wrote")
    if not any((folder / name).exists() for name in format.OUTSIDE_SUMS):
        raise ConfigError(
            f"{folder} is no bundle: it has no {MANIFEST}. To check a workspace, use --workspace"
        )
    _BundleCheck(folder, result, reader).everything()


class _BundleCheck:
    def __init__(self, folder: Path, result: VerifyResult, reader: InstalledReader) -> None:
        self._folder, self._result = folder, result
        self._mapper, self._rereading = reader.mapper, Rereading(reader)
        self._hashes = dict(self._files())
        self._entries = dict[int, bytes]()  # by their events' numbers
        self._format = format.FORMAT
        self._sent: dict[int, list[str]] = defaultdict(list)  # custom_ids, by request
        self._last = 0
        self._spec: str | None = None
        self._decisions: dict[str, list[Record]] = defaultdict(list)  # by source_id
        self._members: list[revisions.DocumentProof] = []
        self._citable: dict[str, set[str]] = defaultdict(set)  # by case

    def everything(self) -> None:
        manifest = None
        with self._reading(MANIFEST):
            manifest = self._open_manifest()
        self._chain()
        record = self._seal()
        with self._reading(SUMS):
            self._sums(record)
        with self._reading(MANIFEST):
            self._manifest(manifest, record)
        with self._reading(MANIFEST):
            self._signature(manifest)
        self._records()
        self._requests()
        self._spec = next((each.get("body") for each in self._rows("specs")), None)
        if self._spec is None:
            self._result.fault("file", format.records_name("specs"), "it holds no spec")
        for decision in self._rows("decisions"):
            self._decisions[str(decision.get("subject"))].append(decision)
        self._result.derive(((each, self._spec) for each in self._documents()), self._mapper)
        if record and record["case"] is None:
            with self._reading(format.REVISION_LIST):
                self._revision()
        for check in orphans.check(self._rows, self._citable.__getitem__):
            self._result.add(check)
        self._result.reread(self._rereading)

    @cached_property
    def _parsed_spec(self) -> Spec:
        return Spec.from_json(self._spec or "")

    def _files(self) -> Iterator[tuple[str, str]]:
        """Every file's hash. Only these are ever opened, whatever names the others hold."""

        def unlisted(error: OSError) -> None:
            raise error

        for parent, folders, names in os.walk(self._folder, onerror=unlisted):
            linked = (name for name in folders if Path(parent, name).is_symlink())
            for path in (Path(parent, name) for name in (*names, *linked)):
                name = printable(path.relative_to(self._folder).as_posix())
                if hashed := file_sha256(path):
                    yield name, hashed
                else:
                    self._result.fault("file", name, "it is not a regular file")

    @contextmanager
    def _reading(self, place: str) -> Iterator[None]:
        try:
            yield
        except MALFORMED:
            self._result.fault("file", place, "it is malformed")

    def _whole(self, name: str) -> bytes | None:
        if name in self._hashes:
            return (self._folder / name).read_bytes()
        self._result.fault("file", name, "it was removed")
        return None

    def _lines(self, name: str, read: Callable[[Any], T]) -> Iterator[tuple[str, T]]:
        """Each line that is well formed, with its place."""
        if name not in self._hashes:
            return
        with (self._folder / name).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    value = read(orjson.loads(line))
                except MALFORMED:
                    self._result.fault("file", f"{name}, line {number}", "it is malformed")
                else:
                    yield f"{name}, line {number}", value

    def _rows(self, table: str) -> Iterator[Record]:
        return (row for _, row in self._lines(format.records_name(table), format.folded))

    def _add(self, place: str, *found: AuditCheck) -> None:
        """Faults are placed in their file, as well as by what they are about."""
        for check in found:
            within = check.status != "verified" and check.place != place
            self._result.add(check._replace(place=f"{place} ({check.place})") if within else check)

    def _entry(self, seq: int) -> str | None:
        return self._entries[seq].hex() if seq in self._entries else None

    def _chain(self) -> None:
        if CHAIN not in self._hashes:
            self._result.fault("file", CHAIN, "it was removed")
            return
        previous: str | None = chain.GENESIS  # known for as long as no event is left out
        with (self._folder / CHAIN).open("rb") as file:
            for number, line in enumerate(file, 1):
                with self._reading(place := f"{CHAIN}, line {number}"):
                    previous = self._link(place, line, previous)
        if self._format == 1:
            self._result.old_head = previous

    def _link(self, place: str, line: bytes, previous: str | None) -> str | None:
        """Take in a line of the chain, and give its event's hash if that can be known."""
        shown, expected = orjson.loads(line), self._last + 1
        seq = operator.index(shown["seq"])
        if seq != expected:
            self._result.fault("chain", place, f"event {expected} should be here")
        if "subtree" in shown:
            subtree = Subtree(shown["events"], bytes.fromhex(shown["subtree"]))
            self._last = seq - 1 + operator.index(subtree.events)
            if line != format.subtree_line(seq, subtree) or self._format == 1:
                raise ValueError(place)
            self._result.hidden(subtree)
            return None
        self._last, self._entries[seq] = seq, bytes.fromhex(shown["entry"])
        entry, stated = self._entries[seq].hex(), shown["hash"] if self._format == 1 else None
        if line != format.event_line(seq, entry, stated):
            raise ValueError(place)
        hashed = previous and chain.event_hash(previous, entry)
        if self._format == 1 and stated != hashed and seq == expected:
            self._result.fault("chain", place, f"event {seq} was changed or added")
        self._result.event(entry, hashed)
        return stated or hashed

    def _seal(self) -> Record | None:
        """The record of this bundle, if it is the chain's last event."""
        if (stored := self._whole(SEAL)) is None:
            return None
        with self._reading(SEAL):
            record: Record = orjson.loads(stored)
            seq, last = record["seal"]["seq"], self._last
            names = {"id", "seal", *seals.sealed_columns("bundles")}
            exact = stored == format.page(record) and record.keys() == names
            if seq != last:
                ends = f"it ends at event {last}, but {SEAL} says that event {seq} is its last"
                self._result.fault("chain", CHAIN, ends)
            if not (exact and checks.is_sealed("bundles", record, self._entry)):
                self._result.fault("seal", SEAL, f"it is not what event {seq} sealed")
                return None
            return record
        return None

    def _sums(self, record: Record | None) -> None:
        if (stored := self._whole(SUMS)) is None:
            return
        if record and record["sums_sha256"] != self._hashes[SUMS]:
            self._result.fault("file", SUMS, "it is not the list of files that the chain sealed")
        pairs = (line.split("  ", 1) for line in stored.decode().splitlines())
        listed = {name: hashed for hashed, name in pairs}
        self._result.add(*checks.of_files(listed, self._but(*format.OUTSIDE_SUMS)))

    def _open_manifest(self) -> Record | None:
        if (stored := self._whole(MANIFEST)) is None:
            return None
        manifest: Record = orjson.loads(stored)
        if manifest["format"] in format.FORMATS:
            self._format = manifest["format"]
        else:
            later = "its format is unknown here; if a later release wrote it, upgrade sourcemark"
            self._result.fault("file", MANIFEST, later)
        return manifest

    def _manifest(self, manifest: Record | None, record: Record | None) -> None:
        if manifest is None:
            return
        head, files, signer = manifest["head"], manifest["files"], manifest.get("signer")
        compared = checks.of_files(files, self._but(MANIFEST, SIGNATURE))
        self._result.add(*(check for check in compared if check.status == "broken"))
        if head != self._result.head:
            self._result.fault("chain", CHAIN, f"it does not give the head that {MANIFEST} states")
        sealed = record and format.manifest(record, head, files, signer, self._format)
        if sealed and sealed != self._whole(MANIFEST):
            self._result.fault("file", MANIFEST, "it was changed")

    def _signature(self, manifest: Record | None) -> None:
        """The manifest has the head and every other file's hash, so its signature covers all."""
        signer, signed = (manifest or {}).get("signer"), self._result.signed
        if signer is None:
            if self._result.signer:
                signed(False, SIGNATURE, "the bundle is not signed")
            if SIGNATURE in self._hashes:
                signed(False, SIGNATURE, f"{MANIFEST} names no signer")
            return
        signed(self._result.signer in (None, signer), SIGNATURE, "another key signed the bundle")
        holds = is_signed(signer, self._whole(SIGNATURE) or b"", self._whole(MANIFEST) or b"")
        signed(holds, SIGNATURE, f"it is not the signature of this {MANIFEST}")

    def _but(self, *names: str) -> dict[str, str]:
        return {name: hashed for name, hashed in self._hashes.items() if name not in names}

    def _records(self) -> None:
        for table in seals.sealed_tables():
            for place, row in self._lines(format.records_name(table), format.folded):
                self._result.add(checks.seal(table, row, self._entry, place))
        found = {name: hashed for name, hashed in self._hashes.items() if name.startswith("cases/")}
        compared = checks.of_case_folders(self._rows("folder_seals"), found)
        self._result.add(*(check for check in compared if check.status != "verified"))

    def _requests(self) -> None:
        envelopes = {str(row.get("id")): row for row in self._rows("envelopes")}
        prompts = set(map(format.prompt_name, envelopes.values()))
        for name in prompts | {each for each in self._hashes if each.startswith("prompts/")}:
            if name not in prompts or self._hashes.get(name) != Path(name).stem:
                self._result.fault("prompt", name, "it is not a system prompt that was sent")
        for place, sent in self._lines(format.REQUESTS, _folded):
            with self._reading(place):
                envelope = envelopes.get(str(sent["request"]["envelope_id"]))
                self._add(place, *checks.of_request(sent, envelope, self._entry))
                self._add(place, *checks.of_pictures(sent["message"], self._picture, place))
                names = [each["attempt"]["custom_id"] for each in sent["attempts"]]
                self._sent[sent["request"]["id"]] += names
        for place, row in self._lines(format.records_name("case_requests"), dict):
            with self._reading(place):
                self._citable[row["case"]].update(self._sent[row["request_id"]])

    def _picture(self, sha256: str) -> str | None:
        return self._hashes.get(format.picture_name(sha256))

    def _documents(self) -> Iterator[DocumentEvidence]:
        """Each document whose records are well formed, once its files are checked against them."""
        stated = self._lines(format.FINDINGS, lambda finding: (finding["document"], finding))
        by_document = groupby(stated, key=lambda line: line[1][0])
        for place, gathered in self._lines(DOCUMENTS, _folded):
            own = [(where, finding) for where, (_, finding) in next(by_document, ("", []))[1]]
            with self._reading(place):
                self._document(place, gathered)
                self._findings(gathered, own)
                yield gathered
        for _, lines in by_document:
            self._result.fault("findings", next(lines)[0], f"it is of no document in {DOCUMENTS}")

    def _document(self, place: str, gathered: DocumentEvidence) -> None:
        document, reading, proof = gathered["document"], gathered["reading"], gathered["proof"]
        self._members.append((document["id"], proof["id"] if proof else None))
        self._add(place, *checks.seals_of(gathered, self._entry))
        # A citation holds only if the attempt itself is in the bundle.
        gathered["custom_ids"] = [n for each in gathered["requests"] for n in self._sent[each]]
        if reading:
            name = format.original_name(document)
            if reading["kept"] or name in self._hashes:
                self._add(name, checks.original(reading, self._hashes.get(name), document["path"]))
            intact = self._hashes.get(name) == reading["sha256"]
            file = str((self._folder / name).absolute()) if intact else None
            self._rereading.add(reading, gathered["pages"] or "[]", document["path"], file)
        name = format.text_name(document)
        if name not in self._hashes or self._whole(name) != format.text_of(gathered):
            self._result.fault("text", name, f"it is not the text of {document['path']}")

    def _findings(self, gathered: DocumentEvidence, stated: list[tuple[str, Record]]) -> None:
        document = gathered["document"]
        decided = self._decisions[document["source_id"]]
        self._add(format.records_name("decisions"), *checks.of_decisions(gathered, decided))
        proved = format.findings_of(gathered, self._parsed_spec, decided, self._format)
        ids = (finding["id"] for finding in proved)
        self._citable[document["case"]].update([document["source_id"]], ids)
        if len(proved) != len(stated):
            place = f"{format.FINDINGS} ({document['path']})"
            self._result.fault("findings", place, "a line was added or removed")
            return
        for finding, (place, line) in zip(proved, stated, strict=True):
            if line != finding:
                about = f"{place} ({document['path']}: {finding['field']})"
                self._result.fault("findings", about, "it is not what was proved and decided")

    def _revision(self) -> None:
        """The bundle must have each document that the run ended with, unless it was erased."""
        [revision] = self._rows("revisions")
        if revision["members_sha256"] != self._hashes[format.REVISION_LIST]:
            why = "it is not the list that the revision sealed"
            self._result.fault("run", format.REVISION_LIST, why)
        erased_events: set[int] = set()
        for record in self._rows("erasures"):
            erased_events.update(orjson.loads(record["events"]))
            self._result.add(checks.erasure(record))
        erased = {
            (record["table"], record["id"])
            for _, record in self._lines(format.ERASED, dict)
            if checks.in_chain(record["table"], record, self._entry)
            and record["seal"]["seq"] in erased_events
        }
        listed = revisions.parse((self._whole(format.REVISION_LIST) or b"").decode())
        kept = {pair for pair in listed.members if ("documents", pair[0]) not in erased}
        for number in sorted({number for number, _ in kept ^ set(self._members)}):
            why = "it was added, removed or given another proof"
            self._result.fault("run", f"{DOCUMENTS} (document {number})", why)
        judged = {number for number in listed.verdicts if ("verdicts", number) not in erased}
        for table, ids in {"verdicts": judged, "specs": {revision["spec_id"]}}.items():
            if ids != {row["id"] for row in self._rows(table)}:
                why = "it does not hold what the revision sealed"
                self._result.fault("run", format.records_name(table), why)


def _folded(line: Any) -> Any:
    return format.with_rows(line, format.folded)
