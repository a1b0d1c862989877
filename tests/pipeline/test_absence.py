"""A run never passes off part of its input as all of it."""

import shutil

import pytest

from sourcemark import ConfigError
from sourcemark.pipeline.stages.read import files
from support.desk import bill


@pytest.fixture
def beta(desk):
    """The second of two clients' folders, after a first run. Both hold the same terms."""
    desk.bills(2)
    for name in ("acme", "beta"):
        desk.write(f"inbox/{name}/terms.txt", "Our terms.")
    desk.write("inbox/beta/bill.txt", bill(5))
    desk.write("inbox/beta/2025/a.txt", bill(6))
    desk.write("inbox/beta/2025/b.txt", bill(7))
    assert desk.run().status == "complete"
    return desk.inbox / "beta"


def absent(summary):
    return {each["source"]: each["absent"] for each in summary.missing if "absent" in each}


def leave(folder, *names):
    shutil.rmtree(folder)
    folder.mkdir()
    for name in names:
        (folder / name).write_text(f"This is {name}.")


def dangle(folder):
    shutil.rmtree(folder)
    folder.symlink_to("nowhere")


DAMAGES = {
    "dangling": dangle,
    "emptied": leave,
    "noted": lambda folder: leave(folder, "notes.txt"),
    "removed": shutil.rmtree,
    "strays": lambda folder: leave(folder, "README.md", ".keep", ".mounted", "NOT_MOUNTED"),
    "trashed": lambda folder: folder.rename(folder.with_name(".Trash-1000")),
}


def test_a_lost_folder_is_missing_until_it_comes_back(desk):
    desk.write("inbox/acme/terms.txt", "Our terms.")
    for name in DAMAGES:
        desk.write(f"inbox/{name}/terms.txt", "Our terms.")
        for file in ("bill", "2025/a", "2025/b"):
            desk.write(f"inbox/{name}/{file}.txt", f"{bill(5)}{name} {file}")
    assert desk.run().status == "complete"
    shutil.copytree(desk.inbox, "saved")
    for name, damage in DAMAGES.items():
        damage(desk.inbox / name)
    for is_new in (True, False):
        summary = desk.run()
        assert (summary.status, absent(summary)) == ("partial", {f"{n}/": 4 for n in DAMAGES})
        assert {each["new"] for each in summary.missing} == {is_new}

    shutil.rmtree(desk.inbox)
    (desk.folder / "saved").rename(desk.inbox)
    (desk.inbox / "removed/bill.txt").unlink()
    assert desk.run().status == "complete"


def test_deleting_a_file_and_renaming_or_moving_a_folder_are_ordinary(desk, beta):
    (beta / "bill.txt").unlink()
    assert desk.run().status == "complete"
    renamed = beta.rename(desk.inbox / "Beta Ltd")
    assert desk.run().status == "complete"
    renamed.rename(desk.inbox / "acme/subsidiary")
    assert desk.run().status == "complete"


def test_a_new_client_with_the_same_form_does_not_pass_for_a_lost_one(desk, beta):
    shutil.rmtree(beta)
    desk.write("inbox/gamma/terms.txt", "Our terms.")
    assert list(absent(desk.run())) == ["beta/"]


def test_the_message_says_how_to_confirm_a_removal(desk, beta):
    shutil.rmtree(beta / "2025")
    words = ("run", "inbox", "--spec", "spec.toml", "--workers", 1)
    [missing] = desk.json(*words)["missing"]
    assert missing["reason"].endswith("--confirm-removal beta/2025/")

    misspelt = desk.cli(*words, "--confirm-removal", "btea")
    assert (misspelt.exit_code, "names nothing" in misspelt.stderr) == (3, True)
    assert desk.cli(*words, *missing["reason"].split()[-2:]).exit_code == 0
    assert desk.run().status == "complete"


@pytest.mark.parametrize("strays", [(), ("README.txt",)])
def test_an_inbox_with_nothing_but_strays_lacks_every_case(desk, beta, strays):
    leave(desk.inbox, *strays)
    out = desk.write("out.jsonl", "good")
    assert absent(desk.run(out=out)) == {"acme/": 3, "beta/": 4}
    assert out.read_text() == "good"
    assert desk.run(confirm_removal="inbox").status == "complete"


def test_an_inbox_that_never_held_more_than_a_stray_is_not_complete(desk):
    desk.write("inbox/README.txt", "Drop files here.")
    out = desk.write("out.jsonl", "good")
    assert (absent(desk.run(out=out)), out.read_text()) == ({"README.txt": 0}, "good")
    desk.bills(1)
    assert desk.run().status == "complete"


def test_a_path_that_no_run_has_read_is_still_an_error(desk):
    desk.inbox.mkdir()
    with pytest.raises(ConfigError, match="there are no files"):
        desk.run()


def test_a_case_in_a_flat_folder_is_missing_under_its_name(desk):
    files = [desk.write(f"inbox/{name}{n}.txt", name + bill(n)) for name in "ab" for n in (1, 2)]
    desk.run(case_pattern="^(.)")
    for file in files[2:]:
        file.unlink()
    assert absent(desk.run(case_pattern="^(.)")) == {"b": 2}


def test_an_erased_case_is_not_missed(desk, beta):
    shutil.rmtree(beta)
    assert desk.run().status == "partial"
    assert desk.cli("forget", "beta", "--yes").exit_code == 0
    assert desk.run().status == "complete"


def test_a_file_that_grows_while_it_is_read_is_not_sent(desk, server, monkeypatch):
    _, growing = desk.bills(2)
    register = files.register

    def grow_then_register(*arguments):
        growing.write_text(growing.read_text() + "More.\n")
        return register(*arguments)

    monkeypatch.setattr(files, "register", grow_then_register)
    summary = desk.run(engine="batch")
    assert [each["source"] for each in summary.missing] == ["acme/bill-0001.txt"]
    assert len(server.calls) == 1


def test_a_file_that_changes_before_the_run_ends_has_no_values(desk, server, database):
    touched, changed = desk.bills(2)

    def meddle(call):
        touched.touch()
        changed.write_text(bill(8))

    server.respond = meddle
    summary = desk.run(engine="batch")
    [missing] = summary.missing
    assert (summary.status, missing["source"]) == ("partial", "acme/bill-0001.txt")
    assert (missing["category"], missing["retryable"]) == ("transient", True)
    assert [each["status"] for each in desk.findings()][2:] == ["unreadable"] * 2
    assert desk.cli("verify").exit_code == 0

    server.respond = None
    assert desk.run(engine="batch").status == "complete"
