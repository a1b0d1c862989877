import base64
import bz2
import gzip
import lzma
from pathlib import Path

import pytest

from sourcemark.ingest import limits
from sourcemark.ingest.read import read_bytes
from support.office import zipped
from support.wrappers import signed, tarred

FILES = Path(__file__).parent / "files"
MEMBERS = {"d/é.txt": b"Total 12", "b.txt": b"Total 34", ".DS_Store": b"x"}
SOLID = (FILES / "solid.7z").read_bytes()


def texts(archive):
    return {a.name: "".join(page.text for page in a.document.pages) for a in archive.attachments}


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_tar_is_a_container_of_its_members(mode):
    assert texts(read_bytes(tarred(MEMBERS, mode), "a")) == {
        "d/é.txt": "Total 12",
        "b.txt": "Total 34",
    }


@pytest.mark.parametrize("name", ["solid.7z", "loose.7z", "bcj.7z"])
def test_a_7z_gives_its_files_without_folders_links_or_litter(name):
    archive = read_bytes((FILES / name).read_bytes(), name)
    assert texts(archive) == {"d/é.txt": "Total 12", "b.txt": "Total 34", "nil.txt": ""}


@pytest.mark.parametrize("codec", [gzip, bz2, lzma])
def test_a_compressed_file_keeps_the_suffix_that_tells_its_format(codec):
    assert texts(read_bytes(codec.compress(b"Tea;1,50"), "A.CSV.z")) == {"content.csv": "Tea\t1,50"}


@pytest.mark.parametrize(
    "saved",
    [bytes, base64.encodebytes, lambda d: b"-----BEGIN PKCS7-----\n" + base64.encodebytes(d)],
)
def test_a_signed_file_is_read_and_its_signature_said_to_be_unchecked(saved):
    document = read_bytes(saved(signed(b"<Total>12</Total>", piece=5)), "a.xml.p7m")
    assert texts(document) == {"content.xml": "Total: 12"}
    assert document.warnings == ("it is signed, and the signature was not checked",)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (tarred({"a.txt": b"1", "b.txt": b"2"})[:1024], "incomplete"),
        (tarred(MEMBERS, "w:gz")[:-9], "corrupt"),
        (SOLID[:-9], "incomplete"),
        (SOLID[:40] + b"?" + SOLID[41:], "corrupt"),
        ((FILES / "lockedh.7z").read_bytes(), "encrypted"),
        ((FILES / "ppmd.7z").read_bytes(), "not supported"),
        (signed(b"x", kind=3), "encrypted"),
        (signed(b""), "only a signature"),
        (b"Rar!\x1a\7\0", "RAR"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_archive_that_cannot_be_read_whole_gives_its_reason(data, reason):
    assert reason in read_bytes(data, "a").error


@pytest.mark.parametrize("limit", ["MAX_MEMBERS", "MAX_EXPANDED_BYTES"])
@pytest.mark.parametrize("data", [tarred(MEMBERS), tarred(MEMBERS, "w:xz"), SOLID], ids=len)
def test_every_archive_keeps_to_the_limits(monkeypatch, limit, data):
    monkeypatch.setattr(limits, limit, 1)
    assert "limit" in read_bytes(data, "a").error


def test_members_refused_as_too_large_count_towards_the_whole(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    members = {f"{n}.gz": gzip.compress(bytes(2000)) for n in range(5)}
    assert "unpacks to more" in read_bytes(zipped(members), "a.zip").error
