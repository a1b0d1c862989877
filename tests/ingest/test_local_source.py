"""Which files a run takes, and the case and locale of each."""

import json
import os

import sourcemark
from support.desk import bill

DATED = 'name = "dated"\n[fields.issue_date]\ntype = "date"\ndescription = "When it was issued"'


def cases(desk):
    return {each["document"]: each["case"] for each in desk.findings()}


def test_the_case_is_the_first_folder_unless_a_pattern_or_a_sidecar_says_otherwise(desk):
    for name in ("acme/2026/a.txt", "loose.txt", "scans/K-17_b.txt", "scans/K-18_c.txt"):
        desk.write(f"inbox/{name}", bill(1))
    desk.write("inbox/scans/K-18_c.txt.meta.json", '{"case": "own"}')
    desk.run(case_pattern=r"(K-\d+)_")
    assert cases(desk) == {
        "acme/2026/a.txt": "acme",
        "loose.txt": "inbox",
        "scans/K-17_b.txt": "K-17",
        "scans/K-18_c.txt": "own",
    }


def test_a_sidecars_locale_comes_before_the_runs(desk):
    desk.write("spec.toml", DATED)
    for name in "abcd":
        desk.write(f"inbox/acme/{name}.txt", "Issue date: 03/04/2026")
    said = {"Locale": "fr-FR", "published": "11 février 2026", "url": "https://example.org/a"}
    for name, encoding in {"a": "utf-8", "b": "utf-8-sig", "c": "utf-16"}.items():
        desk.write(f"inbox/acme/{name}.txt.meta.json", json.dumps(said).encode(encoding))
    assert desk.run(locale="en_US").documents["total"] == 4
    assert [(each["value"], each["published"], each["url"]) for each in desk.findings()] == [
        *[("2026-04-03", "2026-02-11", "https://example.org/a")] * 3,
        ("2026-03-04", None, None),
    ]


def test_a_sidecar_that_cannot_be_used_makes_its_file_missing(desk):
    sidecars = ["{", "[]", '{"locale": "xx"}', '{"published": "03/04/2026"}', '{"case": []}']
    for path, text in zip(desk.bills(5), sidecars, strict=True):
        desk.write(f"{path}.meta.json", text)
    assert ["sidecar" in each["reason"] for each in desk.run().missing] == [True] * 5


def test_a_misspelt_sidecar_is_refused_with_the_right_spelling(desk):
    keys = {"cases": "case", "caseId": "case", "local": "locale", "language": "locale"}
    keys |= {"pubilshed": "published", "published_at": "published", "ulr": "url"}
    for key in keys:
        desk.write(f"inbox/acme/{key}.txt", bill(1))
        desk.write(f"inbox/acme/{key}.txt.meta.json", json.dumps({key: "x"}))
    for name, sidecar in {"a.txt": "a.meta.json", "b.txt": "b.txt.metadata.json"}.items():
        desk.write(f"inbox/acme/{name}", bill(1))
        desk.write(f"inbox/acme/{sidecar}", '{"case": "own"}')
        keys[name[0]] = f"{name}.meta.json"
    reasons = {each["source"]: each["reason"] for each in desk.run().missing}
    for key, meant in keys.items():
        assert f'did you mean "{meant}"?' in reasons[f"acme/{key}.txt"]


def test_a_sidecar_may_be_in_any_letter_case_and_have_its_users_own_keys(desk):
    desk.write("inbox/acme/Bill.TXT", bill(1))
    said = {"Case": "own", "case_officer": "B", "scanner": "3", "_language": "fr"}
    desk.write("inbox/acme/bill.txt.META.JSON", json.dumps(said))
    for path in ("inbox", "inbox/acme/Bill.TXT"):
        result = desk.cli("run", path, "--spec", "spec.toml", "--workers", 1)
        assert (result.exit_code, list(cases(desk).values())) == (0, ["own"])
        assert "'case_officer', 'scanner'." in " ".join(result.stderr.split())


def test_loops_dead_links_and_pipes_are_reported_and_litter_is_skipped(desk):
    desk.bills(1)
    for name in (".DS_Store", "~$report.docx", "Thumbs.db", ".git/config"):
        desk.write(f"inbox/acme/{name}", "x")
    (desk.inbox / "acme/loop").symlink_to(desk.inbox)
    (desk.inbox / "acme/dead.pdf").symlink_to("nowhere")
    os.mkfifo(desk.inbox / "acme/pipe.txt")
    summary = desk.run()
    assert summary.documents["succeeded"] == 1
    assert [each["source"] for each in summary.missing] == [
        "acme/dead.pdf",
        "acme/pipe.txt",
        "acme/loop/",
    ]


def test_any_file_name_can_be_sent(desk, server):
    names = ["a b/é\n.txt", "a b/" + "x" * 240 + ".txt", os.fsdecode(b"a b/caf\xe9.txt")]
    for number, name in enumerate(names):
        desk.write(f"inbox/{name}", bill(number))
    assert desk.run(engine="batch")["findings"] == {"found": 6}


def test_files_of_one_name_under_two_paths_are_told_apart(desk):
    paths = [desk.write(f"{year}/bill.txt", bill(year)) for year in (2025, 2026)]
    sourcemark.run([*paths, paths[0]], "spec.toml", workers=1)
    assert cases(desk) == {"2025/bill.txt": "2025", "2026/bill.txt": "2026"}


def test_a_runs_own_files_are_not_its_input(desk):
    desk.bills(1)
    desk.write("spec.toml", DATED)
    (desk.folder / "policy.md").unlink()
    for _ in range(2):
        summary = sourcemark.run(".", "spec.toml", out="findings.csv", workers=1)
    assert (summary.documents["total"], cases(desk)) == (1, {"inbox/acme/bill-0000.txt": "inbox"})
