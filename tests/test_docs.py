"""The manual's examples run, its commands exist, and its links lead somewhere."""

import doctest
import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import pytest

from sourcemark.cli import main
from support import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in fenced if language in languages]


@every_page
def test_the_examples_run(page, desk):
    names = {}
    for language, text in blocks(page, "toml", "python", "pycon"):
        if language == "toml":
            assert tomllib.loads(text) or text.startswith("#")
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, None)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs


@every_page
def test_the_commands_and_options_exist(page):
    for _, text in blocks(page, "console", "sh"):
        for line in re.findall(r"^(?:\$ )?(?:\.venv/bin/)?sourcemark (\w.*)", text, re.MULTILINE):
            name, *words = shlex.split(line.removesuffix("\\"), comments=True)
            known = {"--help"}.union(*(each.opts for each in main.commands[name].params))
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known


def test_the_help_lists_every_command(desk):
    listed = re.findall(r"^  (\w+)  ", desk.cli("--help").stdout, re.MULTILINE)
    assert sorted(listed) == sorted(main.commands)


def test_the_tutorial_gives_the_output_that_it_shows(desk):
    _installation, *steps = blocks(ROOT / "docs/tutorial.md", "sh", "console")
    for language, text in steps:
        if language == "sh":
            subprocess.run(text, shell=True, check=True)
            continue
        command, _, shown = text.removeprefix("$ ").partition("\n")
        program, *words = shlex.split(command)
        if program == "sourcemark":
            result = desk.cli(*words)
            assert result.exit_code == 0, command
            printed = result.stdout
        else:
            printed = subprocess.check_output([program, *words], text=True)
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("…"))
        assert re.fullmatch(pattern, " ".join(printed.split())), f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_lead_to_pages_and_headings(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_architecture_names_code_where_it_is_defined():
    page = ROOT / "docs/concepts/architecture.md"
    for name, path in re.findall(r"\[`(\w+)`\]\(([\w./]+\.py)\)", page.read_text("utf-8")):
        source = (page.parent / path).read_text("utf-8")
        assert re.search(rf"^(def |class )?{name}\b", source, re.MULTILINE), (name, path)


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text("utf-8") == reference.reference()
