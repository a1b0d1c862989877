"""What a forger does to a workspace or a bundle, and a search for what an erasure left."""

import hashlib
import json
import os
from pathlib import Path

from sqlalchemy import text

from sourcemark.audit.bundle.format import OUTSIDE_SUMS
from sourcemark.domain.keys import digest
from sourcemark.ledger import chain
from sourcemark.ledger.chain.seals import sealed_columns
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.queries import evidence
from sourcemark.ledger.records import StoredFinding
from sourcemark.ledger.store.jobs import findings_digest


def sql(desk, *statements, **values):
    """Run statements on the desk's ledger, and give the last one's rows."""
    with Ledger(desk.workspace) as ledger, ledger.writing() as db:
        results = [db.execute(text(each), values) for each in statements]
        return results[-1].all() if results[-1].returns_rows else None


def rewrite_history(desk):
    """Mend every hash in the ledger, as someone who knows the format could."""
    with Ledger(desk.workspace) as ledger, ledger.writing() as db:
        for proof in list(evidence.every(db, "proofs")):
            rows = evidence.having(db, "findings", "proof_id", [proof["id"]])
            hashed = findings_digest([row[name] for name in StoredFinding._fields] for row in rows)
            mend = text("UPDATE proofs SET findings_sha256 = :hashed WHERE id = :id")
            db.execute(mend, {"hashed": hashed, "id": proof["id"]})
        previous = chain.GENESIS
        for event in list(chain.stream(db)):
            [row] = evidence.having(db, event.kind, "id", [event.ref])
            sealed = digest(event.salt, *(row[name] for name in sealed_columns(event.kind)))
            previous = digest(previous, digest(event.seq, event.at, event.kind, event.ref, sealed))
            mend = text("UPDATE events SET digest = :sealed, hash = :hash WHERE seq = :seq")
            db.execute(mend, {"sealed": sealed, "hash": previous, "seq": event.seq})


def files_in(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _hashes(bundle, but):
    files = files_in(bundle).items()
    return {name: hashlib.sha256(data).hexdigest() for name, data in files if name not in but}


def mend_manifest(bundle):
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    manifest["files"] = dict(sorted(_hashes(bundle, ["manifest.json", "manifest.sig"]).items()))
    (bundle / "manifest.json").write_text(json.dumps(manifest, indent=2) + "\n")


def root_of(lines):
    """The head that `chain.jsonl` gives, by RFC 9162's own definition."""
    if len(lines) == 1:
        [line] = lines
        return line.get("subtree") or _sha256(b"\0" + bytes.fromhex(line["entry"]))
    first = lines[0]["seq"]
    size = lines[-1]["seq"] + lines[-1].get("events", 1) - first
    split = first + 2 ** ((size - 1).bit_length() - 1)
    left = [line for line in lines if line["seq"] < split]
    return _sha256(b"\1" + bytes.fromhex(root_of(left) + root_of(lines[len(left) :])))


def _sha256(data):
    return hashlib.sha256(data).hexdigest()


def reseal(bundle):
    """Mend the sums, the seal, the chain's last event and the manifest."""
    hashes = _hashes(bundle, OUTSIDE_SUMS)
    sums = "".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes))
    (bundle / "SHA256SUMS").write_text(sums)
    record = json.loads((bundle / "seal.json").read_bytes())
    record["sums_sha256"], seal = hashlib.sha256(sums.encode()).hexdigest(), record["seal"]
    seal["digest"] = digest(seal["salt"], *(record[n] for n in sealed_columns("bundles")))
    (bundle / "seal.json").write_text(json.dumps(record, indent=2) + "\n")
    *events, last = map(json.loads, (bundle / "chain.jsonl").read_bytes().splitlines())
    last["entry"] = digest(seal["seq"], seal["at"], "bundles", record["id"], seal["digest"])
    lines = (json.dumps(each, separators=(",", ":")) + "\n" for each in [*events, last])
    (bundle / "chain.jsonl").write_text("".join(lines))
    manifest = json.loads((bundle / "manifest.json").read_bytes())
    (bundle / "manifest.json").write_text(json.dumps(manifest | {"head": root_of([*events, last])}))
    mend_manifest(bundle)


def faults(desk, *words):
    """What `verify` finds wrong, a line each. Its exit status must agree."""
    result = desk.cli("verify", *words, "--json")
    found = [f"{each['place']}: {each['detail']}" for each in json.loads(result.stdout)["faults"]]
    assert result.exit_code == bool(found)
    return "\n".join(found)


def holding(desk, *markers):
    """The files of the workspace and of its database that hold a marker, or are named with one."""
    files = files_in(desk.workspace)
    if os.environ.get("SOURCEMARK_DATABASE_URL"):
        place = "current_setting('data_directory') || '/base/' || oid"
        query = f"SELECT {place} FROM pg_database WHERE datname = current_database()"
        [(folder,)] = sql(desk, "CHECKPOINT", query)
        files |= {f"postgresql/{name}": data for name, data in files_in(Path(folder)).items()}
    wanted = [marker.lower().encode() for marker in markers]
    everything = {name: name.lower().encode() + data.lower() for name, data in files.items()}
    return [name for name, data in everything.items() if any(each in data for each in wanted)]
