"""What Windows refuses, simulated."""

import ntpath
import os
from pathlib import Path

import psutil
import pytest

from sourcemark.exports.atomic import abandoned, replacing
from sourcemark.ledger.store import runs
from sourcemark.ledger.store.files import absences
from sourcemark.pipeline.stages.read.absence import Expected


@pytest.fixture(autouse=True)
def _open_files_cannot_move(monkeypatch):
    def refusing(call):
        def checked(*paths, **options):
            held = {each.path for each in psutil.Process().open_files()}
            if held & {str(Path(path).absolute()) for path in paths}:
                raise PermissionError(13, "It is in use", paths[0], None, paths[-1])
            return call(*paths, **options)

        return checked

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def test_a_run_its_exports_and_an_erasure_move_no_open_file(desk):
    desk.bills(1)
    desk.run(out="a.jsonl")
    for name in ("a.jsonl", "a.csv", "a.xlsx", "a.parquet"):
        assert desk.cli("export", "--out", name).exit_code == 0
    assert desk.cli("report", "acme", "--out", "a.html").exit_code == 0
    assert desk.cli("audit", "--out", "bundle").exit_code == 0
    assert desk.cli("forget", "acme", "--yes").exit_code == 0
    assert "INV-0000" in Path("a.csv").read_text() and not list(desk.folder.glob(".~lock*"))


def test_an_export_that_is_open_elsewhere_is_kept_and_the_error_says_what_to_do(desk, monkeypatch):
    monkeypatch.setattr("sourcemark.ledger.replace_file._WAITS", (0,))
    desk.bills(1)
    desk.run()
    with desk.write("a.csv", "old").open() as held:
        result = desk.cli("export", "--out", "a.csv")
        assert result.exit_code == 2 and "close it" in result.stderr and held.read() == "old"
    assert not list(desk.folder.glob(".~lock*"))


def test_a_draft_is_abandoned_only_once_its_writer_is_gone(tmp_path):
    left = [tmp_path / ".~lock.a1b2c3d4#", tmp_path / ".~lock.a1b2c3d4##"]
    for each in left:
        each.touch()
    with replacing(tmp_path / "a.csv"):
        assert abandoned(tmp_path) == []
    assert left[0] in abandoned(tmp_path)


@pytest.mark.parametrize("root", ["C:\\inbox", "\\\\server\\share\\"])
def test_a_lost_folder_is_missed_among_paths_with_backslashes(root, monkeypatch):
    paths = ["acme/a.pdf", "acme/b.pdf", "acme/README.txt", "brill/c.pdf"]
    files = [
        absences.AbsentFile(ntpath.normpath(ntpath.join(root, path)), n, path[:4], path, path, True)
        for n, path in enumerate(paths)
    ]
    with monkeypatch.context() as patch:
        patch.setattr(runs, "last_over", lambda *_: {1: {root}})
        patch.setattr(absences, "absent", lambda *_: {})
        patch.setattr(absences, "listed", lambda *_: {each.location: each for each in files})
        patch.setattr(os, "sep", "\\")
        lost = Expected(None, [root]).absent({each.location: each for each in files[2:]})
        places = absences.by_place(lost)
    assert places == {"acme/": files[:2]}
