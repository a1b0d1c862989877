"""The auditor's bundle: what it holds, what it leaves out, and that no change to it goes unseen."""

import csv
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from sourcemark.testing import Server
from support.desk import Desk, bill
from support.forging import faults, files_in, mend_manifest, reseal, root_of, sql
from support.needs import program


def lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def drop_line(path, number):
    kept = path.read_text().splitlines(keepends=True)
    del kept[number]
    path.write_text("".join(kept))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two cases that share a file, and the bundles `whole` and `one`."""
    with pytest.MonkeyPatch.context() as patch, Server() as server:
        patch.chdir(folder := tmp_path_factory.mktemp("bundles"))
        for name, value in server.env.items():
            patch.setenv(name, value)
        desk = Desk(folder)
        desk.bills(2)
        desk.write("inbox/zenobia/shared.txt", bill(1))
        desk.write("inbox/zenobia/private.txt", bill(7777))
        desk.run(engine="batch")
        desk.night_head = desk.json("verify")["head"]
        desk.whole = desk.json("audit", "--out", "whole")
        desk.one = desk.json("audit", "--out", "one", "--case", "acme")
        desk.exported = desk.findings()
    return desk


@pytest.fixture
def bundle(desk, made):
    return shutil.copytree(made.folder / "whole", desk.folder / "bundle")


def test_a_bundle_verifies_with_no_workspace(desk, made):
    for name, written, quotes in [("whole", made.whole, 8), ("one", made.one, 4)]:
        result = desk.json("verify", made.folder / name, "--head", made.night_head)
        assert (result["verified"], result["head"]) == (True, written["head"])
        assert result["checked"]["value"] == result["checked"]["citation"] == quotes
    assert not desk.workspace.exists()
    assert not faults(desk, "--workspace", made.workspace, "--head", made.whole["head"])
    assert "no event has the hash" in faults(desk, made.folder / "whole", "--head", "0" * 64)


def test_an_auditor_can_follow_a_value_without_us(bundle, made):
    assert lines(bundle / "findings.jsonl") == made.exported
    with (bundle / "findings.csv").open() as file:
        row = next(each for each in csv.DictReader(file) if each["amount"] == "7877.50")
    assert (bundle / f"originals/{row['source_id']}.txt").read_text() == bill(7777)
    assert row["quote"] in (bundle / f"text/{row['source_id']}.txt").read_text()
    [sent] = (each for each in lines(bundle / "requests.jsonl") if row["custom_id"] in str(each))
    [attempt] = sent["attempts"]
    assert row["quote"] in sent["message"] and attempt["batch"].startswith("msgbatch")
    assert row["quote"] in attempt["replies"][0]["body"]["content"][-1]["text"]
    [prompt] = bundle.glob("prompts/*")
    assert prompt.stem == hashlib.sha256(prompt.read_bytes()).hexdigest()
    assert "Take only what" in prompt.read_text() and "Take only what" not in str(sent)
    subprocess.run([program("sha256sum"), "--quiet", "-c", "SHA256SUMS"], cwd=bundle, check=True)


def test_the_rules_in_its_readme_give_its_hashes(bundle):
    def spelt(value):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    def h(*parts):
        parts = [spelt(each) if isinstance(each, dict | list) else each for each in parts]
        return hashlib.sha256(spelt(parts).encode()).hexdigest()

    events, manifest = lines(bundle / "chain.jsonl"), (bundle / "manifest.json").read_bytes()
    assert root_of(events) == json.loads(manifest)["head"]
    sent = lines(bundle / "requests.jsonl")[0]
    reply = sent["attempts"][0]["replies"][0]
    listed = (bundle / "README.md").read_text().split("| `replies` | ")[1].split(" |")[0]
    seal = reply["seal"]
    assert seal["digest"] == h(seal["salt"], *(reply[name] for name in listed.split(", ")))
    entry = h(seal["seq"], seal["at"], "replies", reply["id"], seal["digest"])
    assert events[seal["seq"] - 1]["entry"] == entry
    [envelope], request = lines(bundle / "records/envelopes.jsonl"), sent["request"]
    assert request["key"] == h(request["endpoint"], h(envelope["params"]), sent["message"])


def test_a_case_s_bundle_holds_nothing_of_another_case(made):
    others = [each for each in made.exported if each["case"] == "zenobia"]
    secrets = {"zenobia", "private.txt", "shared.txt", "7877.50", str(made.folder)}
    secrets |= {"INV-7777", hashlib.sha256(bill(7777).encode()).hexdigest()}
    secrets |= {each["source_id"] for each in others}
    secrets |= {each["custom_id"] for each in others if "private" in each["document"]}
    files = files_in(made.folder / "one")
    everything = "".join(name + data.decode() for name, data in files.items())
    assert [each for each in secrets if each in everything] == []
    assert "INV-0001" in everything and "records/revisions.jsonl" not in files
    chain = lines(made.folder / "one/chain.jsonl")
    assert {tuple(each) for each in chain} == {("seq", "entry"), ("seq", "events", "subtree")}
    assert root_of(chain) == made.one["head"]
    own = {int(seq) for seq in re.findall(r'"seal": ?\{\s*"seq": ?(\d+)', everything)}
    assert {each["seq"] for each in chain if "entry" in each} == own


def test_a_case_s_bundle_does_not_grow_with_the_workspace(desk):
    def size(name):
        desk.run()
        desk.cli("audit", "--out", name, "--case", "acme")
        assert not faults(desk, name)
        return sum(map(len, files_in(desk.folder / name).values()))

    desk.bills(1)
    small = size("small")
    for number in range(1, 70):
        desk.write(f"inbox/other-{number}/bill.txt", bill(number))
    assert size("large") < 1.15 * small


def test_a_case_s_bundle_answers_to_any_earlier_head_that_it_is_asked_to(desk):
    desk.bills(1)
    desk.write("inbox/zenobia/private.txt", bill(7777))
    desk.run()
    [(of_release,)] = sql(desk, "SELECT hash FROM events ORDER BY seq DESC LIMIT 1")
    desk.cli("hold", "zenobia", "--reason", "a dispute")
    between_runs = desk.json("verify")["head"]
    desk.write("inbox/zenobia/more.txt", bill(7778))
    desk.run()
    desk.cli("audit", "--out", "usual", "--case", "acme")
    for head in (of_release, between_runs):
        assert not faults(desk, "--head", head)
        assert "ask for `audit --head" in faults(desk, "usual", "--head", head)
        desk.cli("audit", "--out", head, "--case", "acme", "--head", head)
        assert not faults(desk, head, "--head", head)
    assert "never had the head" in desk.cli("audit", "--out", "b", "--head", "0" * 64).stderr


def test_a_case_s_proofs_cannot_be_changed_and_hide_no_break(desk, made):
    one = shutil.copytree(made.folder / "one", desk.folder / "one")
    hidden = next(each["subtree"] for each in lines(one / "chain.jsonl") if "subtree" in each)
    replace(one / "chain.jsonl", hidden, "0" * 64)
    mend_manifest(one)
    assert "chain.jsonl: it does not give the head" in faults(desk, one)
    reseal(one)
    assert "no event has the hash" in faults(desk, one, "--head", made.night_head)
    desk.bills(1)
    desk.run()
    sql(desk, "UPDATE events SET at = 'earlier' WHERE seq = 1")
    assert "event 1 of the chain" in desk.cli("audit", "--out", "b", "--case", "acme").stderr


def test_a_bundle_of_the_first_format_verifies(desk):
    with tarfile.open(Path(__file__).with_name("bundle-1.tar.gz")) as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            desk.write(member.name, packed.extractfile(member).read())
    head = json.loads((desk.folder / "bundle/manifest.json").read_bytes())["head"]
    result = desk.json("verify", "bundle", "--head", head)
    assert (result["verified"], result["head"], result["checked"]["value"]) == (True, head, 2)
    assert [(why[:16], n) for why, n in result["not_reread"].items()] == [("reader 1 read it", 1)]
    replace(desk.folder / "bundle/chain.jsonl", '"seq":2,"entry":"', '"seq":2,"entry":"00')
    mend_manifest(desk.folder / "bundle")
    assert "event 2 was changed" in faults(desk, "bundle")


def test_any_file_changed_or_removed_is_named_even_with_the_manifest_mended(desk, bundle):
    originals = files_in(bundle)
    for name, data in originals.items():
        middle = len(data) // 2
        flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
        for forged in (data + b"\n", flipped, b"", None):
            (bundle / name).unlink() if forged is None else (bundle / name).write_bytes(forged)
            if name != "manifest.json":
                mend_manifest(bundle)
            found = faults(desk, bundle)
            assert name in found or (name == "manifest.json" and found)
            for restored in (name, "manifest.json"):
                (bundle / restored).write_bytes(originals[restored])
    assert not faults(desk, bundle)


def test_an_added_file_or_link_is_named(desk, bundle):
    (bundle / "originals/extra.txt").write_text("x")
    mend_manifest(bundle)
    (bundle / "link").symlink_to(desk.folder)
    assert faults(desk, bundle).splitlines() == [
        "link: it is not a regular file",
        "originals/extra.txt: it was added",
    ]


def first(bundle, folder):
    return next(path for path in bundle.glob(f"{folder}/*") if "100.50" in path.read_text())


FORGERIES = [
    (lambda b: replace(b / "findings.jsonl", '"100.50"', '"9"'), "(acme/bill-0000.txt: total)"),
    (lambda b: drop_line(b / "findings.jsonl", 0), "(acme/bill-0000.txt): a line was added or"),
    (lambda b: replace(b / "documents.jsonl", "100.50", "900.50"), "0000.txt: the page text was"),
    (lambda b: replace(b / "documents.jsonl", '"established"', '"inferred"'), "a finding was"),
    (lambda b: drop_line(b / "documents.jsonl", -1), "documents.jsonl (document 4): it was"),
    (lambda b: replace(first(b, "text"), "100.50", "9"), "it is not the text of acme/bill-0000"),
    (lambda b: replace(first(b, "originals"), "100.50", "9"), "the original file was changed"),
    (lambda b: first(b, "originals").unlink(), "the original file is missing"),
    (lambda b: replace(b / "requests.jsonl", "<page", "<PAGE"), "the message or its envelope was"),
    (lambda b: replace(b / "requests.jsonl", "end_turn", "refusal"), "the reply was changed"),
    (lambda b: drop_line(b / "requests.jsonl", 0), "which is no attempt at this document"),
    (lambda b: replace(b / "records/specs.jsonl", "only", "also"), "specs.jsonl, line 1: row 1"),
    (lambda b: (b / "records/specs.jsonl").unlink(), "records/specs.jsonl"),
    (lambda b: replace(next(b.glob("prompts/*")), "only", "also"), "it is not a system prompt"),
    (lambda b: drop_line(b / "roster.txt", 0), "roster.txt: it is not the list"),
    (lambda b: drop_line(b / "chain.jsonl", 4), "chain.jsonl, line 5: event 5 should be here"),
    (lambda b: (b / "documents.jsonl").write_text('[]\n{"document": 1}\n'), "line 2: it is malfo"),
]


@pytest.mark.parametrize(("forge", "named"), FORGERIES, ids=[named for _, named in FORGERIES])
def test_a_forger_who_seals_the_bundle_again_is_caught_by_its_records(desk, bundle, forge, named):
    forge(bundle)
    reseal(bundle)
    assert named in faults(desk, bundle)


def test_what_no_record_covers_is_caught_by_the_bundle_s_head(desk, bundle, made):
    replace(bundle / "README.md", "Sourcemark", "Someone")
    reseal(bundle)
    assert not faults(desk, bundle)
    assert "no event has the hash" in faults(desk, bundle, "--head", made.whole["head"])


def test_a_cut_chain_is_named(desk, bundle):
    drop_line(bundle / "chain.jsonl", -1)
    mend_manifest(bundle)
    assert "chain.jsonl: it ends at event" in faults(desk, bundle)


def test_a_bundle_made_after_an_erasure_reports_it(desk):
    desk.bills(2)
    desk.write("inbox/zenobia/private.txt", bill(7777))
    desk.run()
    desk.cli("forget", "zenobia", "--yes")
    assert desk.json("audit", "--out", "bundle")["documents"] == 2
    result = desk.json("verify", "bundle")
    assert result["verified"] and [each["status"] for each in result["notes"]] == ["erased"]
    assert "was erased" in desk.cli("audit", "--out", "other", "--case", "zenobia").stderr


def test_audit_refuses_what_it_cannot_vouch_for_and_overwrites_nothing(desk):
    desk.bills(2)
    desk.run()
    assert "new or empty folder" in desk.cli("audit", "--out", "inbox").stderr
    assert "new or empty folder" in desk.cli("audit", "--out", "spec.toml").stderr
    assert "another folder" in desk.cli("audit", "--out", ".sourcemark/cases/x").stderr
    assert 'did you mean "acme"' in desk.cli("audit", "--out", "b", "--case", "ACME").stderr
    assert [desk.cli("verify", name).exit_code for name in ("inbox", "nowhere")] == [2, 2]
    sql(desk, "DELETE FROM members WHERE position = 0")
    refused = desk.cli("audit", "--out", "b", "--case", "acme")
    assert refused.exit_code == 1 and "acme/bill-0000.txt" in refused.stderr
    assert not (desk.folder / "b").exists() and len(list(desk.inbox.rglob("*.txt"))) == 2
