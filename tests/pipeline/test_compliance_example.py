"""The worked example of docs/guides/check-cases.md gives what that page says it does."""

import re
import shlex
import shutil
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/guides/check-cases.md").read_text("utf-8")
EXAMPLE = PAGE.partition("## A worked example")[2]


def block(language):
    return re.search(rf"```{language}\n(.*?)```", EXAMPLE, re.DOTALL)[1]


def test_a_new_policy_changes_one_clients_verdict(desk, server):
    desk.settings("[run]\npoll = 0.01")
    exec(block("python"), {})
    verdicts = []
    for line in block("console").splitlines():
        _, program, *words = shlex.split(line)
        if program == "cp":
            shutil.copy(*words)
            continue
        shown = desk.cli(*words)
        assert shown.exit_code == 0
        if words[0] == "run":
            assert "12 sent" in shown.stdout
            verdicts.append([each["verdict"] for each in desk.json("report")["verdicts"]])
    promised = re.findall(r"^\| `[\w-]+` \| (\w+) \| (\w+) \|", EXAMPLE, re.MULTILINE)
    assert list(zip(*verdicts, strict=True)) == promised
    assert " ".join(block("text").split()) in " ".join(shown.stdout.split())
    assert desk.cli("verify").exit_code == 0
