"""The package as users get it: a wheel built from the repository, run from somewhere else."""

import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from importlib.util import cache_from_source
from pathlib import Path

import pytest

import sourcemark
from support.needs import program

ROOT = Path(__file__).parents[1]
BUILD = "from setuptools.build_meta import build_wheel; build_wheel('..')"
# What an installer's script does. On one core, the command starts one worker.
COMMAND = """\
import os, sys, sourcemark
from importlib.metadata import distributions
site = os.environ["PYTHONPATH"]
assert sourcemark.__file__.startswith(site)
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
[package] = distributions(path=[site])
sys.exit(package.entry_points.select(group="console_scripts")["sourcemark"].load()())
"""


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def lend_bytecode(installed):
    """Modules that this process has in the same words need not be compiled again."""
    for module in installed.rglob("*.py"):
        own = Path(sourcemark.__file__).parent / module.relative_to(installed)
        compiled, copy = (Path(cache_from_source(each)) for each in (own, module))
        if own.exists() and compiled.exists() and own.read_bytes() == module.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(compiled, copy)
            shutil.copystat(own, module)


def test_a_wheel_built_from_git_has_every_file_and_runs_the_demo(tmp_path):
    git, source, site = program("git"), tmp_path / "source", tmp_path / "site"
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    committed = output(git, "archive", "HEAD", ":!tests", ":!docs", cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(committed)) as archive:
        archive.extraction_filter = lambda member, _: member  # the repository's own files
        archive.extractall(source)
        names = [Path(member.name) for member in archive if member.isfile()]
    output(sys.executable, "-P", "-c", BUILD, cwd=source)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(site)

    project = tomllib.loads((source / "pyproject.toml").read_text())
    for package, folder in project["tool"]["setuptools"]["package-dir"].items():
        own = [name.relative_to(folder) for name in names if name.is_relative_to(folder)]
        installed = site.joinpath(*package.split("."))
        assert own and [name for name in own if not (installed / name).exists()] == []

    lend_bytecode(site / "sourcemark")
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    summary = json.loads(output(sys.executable, "-c", COMMAND, "demo", "--json", **elsewhere))
    assert summary["status"] == "complete"
