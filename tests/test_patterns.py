"""Regular expressions that every supported Python matches alike."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_group_is_repeated_possessively():
    """Before 3.11.5, as on Debian 12, `(?:…)*+` keeps part of a failed repeat: use `(?>(?:…)*)`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    folders = project["tool"]["setuptools"]["package-dir"].values()
    files = [file for folder in folders for file in (ROOT / folder).rglob("*.py")]
    assert files
    assert [file for file in files if POSSESSIVE_GROUP.search(file.read_text("utf-8"))] == []
