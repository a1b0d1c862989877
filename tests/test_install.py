"""The package as users get it: a wheel built from the repository, run from somewhere else."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from support.needs import program

ROOT = Path(__file__).parents[1]


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_an_install_from_git_has_every_file_and_runs_the_demo(tmp_path):
    git, site = program("git"), tmp_path / "site"
    pytest.importorskip("pip")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    offline = ("--no-deps", "--no-build-isolation", "--no-index", "--no-compile")
    output(sys.executable, "-m", "pip", "install", *offline, "-t", site, f"git+{ROOT.as_uri()}")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for package, folder in project["tool"]["setuptools"]["package-dir"].items():
        names = output(git, "ls-tree", "-rz", "--name-only", f"HEAD:{folder}", cwd=ROOT)
        installed = site.joinpath(*package.split("."))
        assert [name for name in names.split("\0") if not (installed / name).exists()] == []

    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    where = output(sys.executable, "-c", "import sourcemark as s; print(s.__file__)", **elsewhere)
    assert where.startswith(str(site))
    summary = json.loads(output(site / "bin/sourcemark", "demo", "--json", **elsewhere))
    assert summary["status"] == "complete"
