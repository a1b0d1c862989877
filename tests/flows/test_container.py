"""The container's files agree with the package. No test builds or runs them."""

import json
import re
import tomllib
from pathlib import Path

from sourcemark.cli import main

ROOT = Path(__file__).parents[2]


def test_the_image_gets_every_folder_of_the_package_and_a_command_that_parses():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    admitted = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(project["tool"]["setuptools"]["package-dir"].values()) <= set(admitted)
    [command] = re.findall(r"^CMD (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    name, *words = json.loads(command)
    context = main.commands[name].make_context(name, words, **main.context_settings)
    assert context.params["host"] == "0.0.0.0"
