"""The source tree stays one that a newcomer can find their way in."""

import re
import tomllib
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
FOLDERS = PROJECT["tool"]["setuptools"]["package-dir"].values()
MODULES = [file.relative_to(ROOT) for each in FOLDERS for file in (ROOT / each).rglob("*.py")]
TYPE_NAME = re.compile(r"^class (\w+)|^(_?[A-Z][a-z]\w*) = (?!TypeVar\()", re.MULTILINE)


def test_no_folder_has_more_than_twenty_modules():
    sizes = Counter(file.parent for file in MODULES)
    assert sizes
    assert {folder: size for folder, size in sizes.items() if size > 20} == {}


def test_no_two_classes_or_aliases_share_a_name():
    """The test server is left out: it imports nothing of the rest, and users import its names."""
    homes = {}
    for file in MODULES:
        if file.parts[0] != "testing":
            for found in TYPE_NAME.finditer((ROOT / file).read_text("utf-8")):
                homes.setdefault(found[1] or found[2], []).append(file)
    assert homes["Finding"] == [Path("domain/findings.py")]
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
