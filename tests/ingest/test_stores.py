"""URLs as the input and as `--out`, against a real S3-compatible server."""

import json
import sqlite3
import sys
import uuid
from contextlib import closing

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem
from werkzeug.wrappers import Response

from support import bucket as s3
from support.desk import bill


@pytest.fixture(scope="module")
def _server():
    with pytest.MonkeyPatch.context() as patch, s3.server(patch) as started:
        yield started


@pytest.fixture
def bucket(_server):
    """Six bills of two clients, and a sidecar: three pages of keys."""
    _server.name, _server.fault = f"b{uuid.uuid4().hex}", None
    _server.url = f"s3://{_server.name}/inbox"
    _server.files.mkdir(_server.name)
    for n in range(6):
        _server.put(f"inbox/{('acme', 'brun')[n // 3]}/bill {n}.txt", bill(n))
    _server.put("inbox/brun/bill 5.txt.meta.json", '{"case": "quagga"}')
    _server.downloads.clear()
    return _server


def run(desk, *words):
    return desk.json("run", *words, "--spec", "spec.toml", "--workers", 1)


def documents():
    with closing(sqlite3.connect("out.db")) as db:
        return db.execute("SELECT document, state FROM documents ORDER BY 1").fetchall()


def test_a_bucket_is_read_as_a_folder_is_and_only_its_changes_are_downloaded(desk, bucket):
    bucket.files.get(f"{bucket.name}/inbox", "inbox", recursive=True)
    run(desk, desk.inbox.as_uri())
    on_disk, url = desk.findings(), bucket.url
    assert run(desk, f"{url}/", "--out", f"{url}/out.jsonl")["status"] == "complete"
    written = bucket.files.cat_file(f"{url}/out.jsonl").splitlines()
    assert list(map(json.loads, written)) == on_disk and on_disk[-1]["case"] == "quagga"

    bucket.downloads.clear()
    assert run(desk, url, "--out", f"{url}/out.jsonl")["documents"]["total"] == 6
    assert bucket.downloads == []
    bucket.put("inbox/acme/bill 0.txt", bill(9))  # of the same length
    bucket.put("inbox/brun/bill 5.txt.meta.json", '{"case": "okapis"}')
    bucket.delete("inbox/acme/bill 1.txt")
    assert run(desk, url, "--out", f"{url}/out.jsonl")["status"] == "complete"
    assert len(bucket.downloads) == 2
    first, *_, last = desk.findings()
    assert (first["value"], last["case"]) == ("INV-0009", "okapis")

    assert desk.cli("forget", "okapis", "--yes").exit_code == 0
    run(desk, url)
    assert not [e for e in desk.workspace.glob(".download-*") if b"okapis" in e.read_bytes()]


ENDED = "<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


def test_a_listing_that_fails_or_stops_early_deletes_nothing(desk, bucket):
    words = bucket.url, "--out", "sqlite:///out.db"
    first, before = run(desk, *words), documents()
    for answer in (Response(ENDED), s3.refusal(403, "AccessDenied"), Response(ENDED)):
        bucket.fault = lambda request, then=answer: "continuation-token" in request.args and then
        summary = run(desk, *words)
        assert summary["status"] == "partial" and documents() == before
        assert sum(each.get("absent", 0) for each in summary["missing"]) == 6
        assert "cannot be listed" in summary["missing"][-1]["reason"]
    assert "removed" not in {each["status"] for each in desk.findings("--since", first["run"])}
    desk.cli("export", "--out", "sqlite:///out.db")
    assert set(before) < set(documents())

    bucket.fault = None
    bucket.downloads.clear()
    assert run(desk, *words)["status"] == "complete"
    assert (documents(), bucket.downloads) == (before, [])


def test_a_file_or_sidecar_that_cannot_be_fetched_is_missing_until_it_can(desk, bucket):
    denied = s3.refusal(403, "AccessDenied")
    bucket.fault = lambda request: request.path.endswith(("0.txt", ".json")) and denied
    missing = {each["source"]: each["category"] for each in run(desk, bucket.url)["missing"]}
    assert missing == {"acme/bill 0.txt": "permission", "brun/bill 5.txt": "permission"}
    bucket.fault = None
    assert run(desk, bucket.url)["status"] == "complete"


def test_read_estimate_and_normalize_take_urls(desk, bucket):
    bucket.put("inbox/brun/bill 5.txt.meta.json", '{"published": "2026"}')
    seen = desk.json("read", f"{bucket.url}/brun/bill 5.txt")
    assert (seen["metadata"]["name"], seen["pages"][0]["text"]) == ("bill 5.txt", bill(5).strip())
    assert seen["metadata"]["published"] == "2026"
    assert "is a folder" in desk.cli("read", bucket.url).stderr
    assert desk.json("estimate", bucket.url, "--spec", "spec.toml", "--workers", 1)["requests"] == 6
    assert desk.json("normalize", bucket.url, "--out", "all.csv", "--workers", 1)["mentions"] == 6


def test_a_store_with_folders_hides_no_folder_that_it_cannot_list(desk, monkeypatch):
    url, ls = f"memory://{uuid.uuid4().hex}", MemoryFileSystem.ls
    for n, name in enumerate(["acme/a.txt", "acme/2026/b.txt", "K-17 c.txt", ".DS_Store"]):
        fsspec.filesystem("memory").pipe_file(f"{url}/{name}", bill(n).encode())
    run(desk, url, "--case-pattern", r"K-\d+", "--out", f"{url}-out.csv")
    assert {each["case"] for each in desk.findings()} == {"acme", "K-17"}
    assert b"INV-0001" in fsspec.filesystem("memory").cat_file(f"{url}-out.csv")

    def failing(self, path, **options):
        if path.endswith("2026"):
            raise OSError("the link is down")
        return ls(self, path, **options)

    monkeypatch.setattr(MemoryFileSystem, "ls", failing)
    assert "the link is down" in run(desk, url)["missing"][-1]["reason"]


def test_a_wrong_url_or_a_missing_driver_stops_the_run_with_a_remedy(desk, bucket, monkeypatch):
    def refusal(*words):
        result = desk.cli("run", *words, "--spec", "spec.toml")
        assert result.exit_code == 2 and "quagga" not in result.output
        return result.stderr

    monkeypatch.setitem(sys.modules, "paramiko", None)
    assert "sourcemark[sftp]" in refusal("sftp://me:quagga@127.0.0.1:9/inbox")
    assert "is not known" in refusal("s4://bucket/inbox?signature=quagga")
    assert "does not exist" in refusal("s3://no-such-bucket/inbox")
    assert "no files" in refusal(f"{bucket.url}-other")
    assert "cannot be written" in refusal(bucket.url, "--out", "s3://no-such-bucket/out.csv")
    assert "postgresql://" in refusal(bucket.url, "--out", "mysql://me:quagga@host/finance")
    assert not desk.workspace.exists()
