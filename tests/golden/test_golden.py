"""Stored work is reused until a version is raised, so no output may change without one."""

import json
import shutil

import pytest

from support import golden


@pytest.mark.parametrize("part", golden.PARTS)
def test_the_output_is_as_recorded(part):
    recorded, now = golden.recorded(part), golden.current(part)
    changed = {name: value for name, value in now.items() if recorded.get(name, value) != value}
    advice = f"if this is meant, raise the VERSION and run: python tests/support/golden.py {part}"
    assert changed == {name: recorded[name] for name in changed}, advice
    assert len(now.keys() & recorded.keys()) > len(now) / 2


def test_changed_output_is_not_recorded_until_the_version_is_raised(tmp_path, monkeypatch):
    file = shutil.copytree(golden.TESTS / "golden", tmp_path / "golden") / "readers.json"
    versions = golden.PARTS["readers"][1]
    before = golden.recorded("readers") | {"bill.md 0 1": "other text", "versions": versions}
    monkeypatch.setattr(golden, "TESTS", tmp_path)
    file.write_text(json.dumps(before))
    with pytest.raises(SystemExit, match="raise its VERSION"):
        golden.record("readers")
    file.write_text(json.dumps(before | {"versions": ["0"]}))
    golden.record("readers")
    assert golden.recorded("readers")["bill.md 0 1"] != "other text"
