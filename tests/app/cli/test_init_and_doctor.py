"""`init` and `doctor`, and the settings that they describe."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
from pydantic import BaseModel

from sourcemark.batches.endpoint import ServiceSettings
from sourcemark.batches.settings import BatchSettings
from sourcemark.pipeline.settings import Settings, SettingsSection, load_settings
from support.postgres import free_port

ROOT = Path(__file__).parents[3]


def keys(value):
    """The (table's class, key) of every setting that was given."""
    if isinstance(value, BaseModel):
        for name in value.model_fields_set:
            yield type(value), name
            yield from keys(getattr(value, name))
    elif isinstance(value, dict):
        for each in value.values():
            yield from keys(each)


def every_key():
    tables = (*SettingsSection.__subclasses__(), ServiceSettings, BatchSettings)
    return {(table, name) for table in tables for name in table.model_fields}


def uncommented(desk, *, examples):
    lines = (desk.workspace / "sourcemark.toml").read_text().splitlines()
    wanted = [line for line in lines if examples or not re.search(r"# example|^# \[", line)]
    text = "\n".join(re.sub(r"^# (?=\[|\w+ = )", "", line) for line in wanted)
    return Settings.model_validate(tomllib.loads(text))


def checks(desk):
    return {check["name"]: check for check in desk.json("doctor")["checks"]}


def test_init_gives_a_workspace_that_runs(desk):
    assert "sourcemark run inbox --spec .sourcemark/spec.toml" in desk.cli("init").stdout
    desk.write("inbox/acme/bill.txt", "Client: Acme Ltd\nDate: 2026-03-12\nTotal: EUR 12.50\n")
    night = load_settings(desk.workspace).nightly
    assert desk.json("run", *night.paths, "--spec", night.spec)["findings"] == {"found": 3}
    assert checks(desk)["nightly"]["status"] == "ok"


def test_init_overwrites_nothing(desk):
    desk.settings("# mine")
    assert desk.json("init")["kept"] == [".sourcemark/sourcemark.toml"]
    assert (desk.workspace / "sourcemark.toml").read_text() == "# mine"


def test_init_quotes_an_awkward_folder(desk):
    folder = desk.folder / 'a "b" \\ $spec é'
    desk.cli("init", "--workspace", folder)
    assert load_settings(folder).nightly.spec == str(folder / "spec.toml")


def test_the_starter_settings_name_every_key_and_show_the_true_defaults(desk):
    desk.cli("init")
    assert set(keys(uncommented(desk, examples=True))) == every_key()
    assert uncommented(desk, examples=False) == load_settings(desk.workspace)


def test_the_manual_names_every_key_and_variable():
    page = (ROOT / "docs/reference/settings.md").read_text()
    sources = [path for path in ROOT.glob("[!.]*/**/*.py") if "tests" not in path.parts]
    variables = {
        name for path in sources for name in re.findall(r'"(SOURCEMARK_\w+)"', path.read_text())
    }
    names = {name for table, name in every_key() if table is not Settings} | variables
    assert {name for name in names if not re.search(rf"`[\w.\[]*\b{name}\b", page)} == set()


def test_doctor_passes_a_sound_workspace(desk, server):
    desk.bills(1)
    desk.run()
    found = checks(desk)
    assert [found[name]["status"] for name in ("settings", "database", "key")] == ["ok"] * 3
    assert desk.cli("doctor").exit_code == 0
    assert server.calls == []


def test_doctor_creates_nothing_and_needs_no_key_for_the_rules(desk):
    assert desk.cli("doctor").exit_code == 0
    assert not desk.workspace.exists()


@pytest.mark.parametrize(
    ("settings", "name", "detail"),
    [
        ("[run]\nengin = 'batch'", "settings", 'did you mean "run.engine"'),
        ("[nightly]\npaths = ['gone']\nspec = 'kyc'", "nightly", "gone: No such file"),
        ("[nightly]\npaths = ['.']\nspec = 'gone.toml'", "nightly", "no such spec"),
        ("[nightly]\nengine = 'batch'", "key", "ANTHROPIC_API_KEY"),
    ],
)
def test_doctor_names_a_fault_and_its_remedy(desk, settings, name, detail):
    desk.settings(settings)
    found = checks(desk)[name]
    assert (found["status"], detail in found["detail"]) == ("failed", True)
    result = desk.cli("doctor")
    assert (result.exit_code, found["remedy"] in result.stdout) == (1, True)


def test_doctor_tries_the_key_and_never_shows_it(desk, server, monkeypatch):
    desk.settings("[run]\nengine = 'batch'")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-revoked-key")
    assert checks(desk)["key"]["status"] == "failed"
    assert "a-revoked-key" not in desk.cli("doctor").stdout


def test_doctor_finds_a_damaged_or_unreachable_ledger(desk, monkeypatch):
    desk.write(".sourcemark/ledger.sqlite", "not a database" * 100)
    assert "restore" in checks(desk)["database"]["remedy"]
    monkeypatch.setenv("SOURCEMARK_DATABASE_URL", f"postgresql://u:hush@127.0.0.1:{free_port()}/d")
    found = checks(desk)["database"]
    assert (found["status"], "hush" in found["detail"]) == ("failed", False)


def test_doctor_notices_no_ocr_and_a_full_disk(desk, monkeypatch):
    monkeypatch.setattr("sourcemark.ingest.readers.ocr.networks.DETECTOR", "absent")
    usage = shutil.disk_usage(desk.folder)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    found = checks(desk)
    assert "install sourcemark again" in found["ocr"]["remedy"]
    assert found["disk"]["status"] == "failed"
