"""`verify` on a workspace: honest ones pass, and each forgery is named."""

import shutil
import stat
from decimal import Decimal

import pytest

import sourcemark
from sourcemark.testing import Error, Reply, Server
from support.desk import Desk, bill
from support.forging import faults, rewrite_history, sql
from support.proving import reply

LAST_EVENT = "(SELECT max(seq) FROM events)"
FIRST_PROOF = "(SELECT min(id) FROM proofs WHERE job_id = members.job_id)"
FIRST_LIST = "(SELECT members_sha256 FROM revisions LIMIT 1)"
NOTHING = Reply(reply(invoice_number=[], total=[]))


def run_and_rerun(desk, server):
    """Three bills. The first is answered with nothing, then well in a second revision."""
    desk.bills(3)
    server.respond = lambda call: NOTHING if "INV-0000" in call.text and not call.seen else None
    desk.run(engine="batch")
    [first] = (call.custom_id for call in server.calls if "INV-0000" in call.text)
    assert sourcemark.rerun(first, poll=0.01).revision == 2


@pytest.fixture(scope="module")
def honest(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, Server() as server:
        patch.chdir(folder := tmp_path_factory.mktemp("honest"))
        for name, value in server.env.items():
            patch.setenv(name, value)
        run_and_rerun(Desk(folder), server)
    return folder / ".sourcemark"


@pytest.fixture
def copy(desk, honest):
    shutil.copytree(honest, desk.workspace)
    return desk


def test_a_run_with_a_rerun_verifies_and_a_forgery_does_not(desk, server, database, honest):
    if database == "sqlite":
        shutil.copytree(honest, desk.workspace)
    else:
        run_and_rerun(desk, server)
    result = desk.json("verify")
    assert (result["verified"], result["notes"]) == (True, [])
    assert {name: result["checked"][name] for name in ("quote", "value", "original", "prompt")} == {
        "quote": 6,
        "value": 6,
        "original": 3,
        "prompt": 3,
    }
    assert result["head"] in desk.cli("verify").stdout
    sql(desk, "UPDATE findings SET value = replace(value, '101.50', '901.50')")
    assert "acme/bill-0001.txt: total: it holds" in faults(desk)


# Each group is made at once, and none of its forgeries gives the words that name another.
FORGERIES = {
    "columns": {
        "UPDATE findings SET confidence = 'to_verify' WHERE quote LIKE '%101%'": "0001.txt: a find",
        "UPDATE contents SET pages = replace(pages, '102.50', '902.50')": "0002.txt: the page text",
        "UPDATE messages SET text = text || ' '": ": the message or its envelope was changed",
        "UPDATE specs SET body = replace(body, 'only', 'also')": "row 1 of specs is not",
        "UPDATE replies SET body = body || ' ' WHERE id = 1": "row 1 of replies is not what event",
        "UPDATE replies SET nanousd = 0 WHERE id = 2": "row 2 of replies is not what event",
        "UPDATE replies SET reason = 'a story' WHERE id = 3": "row 3 of replies is not what event",
        "UPDATE documents SET location = '/elsewhere' WHERE id = 2": "0001.txt: its location was",
        "UPDATE readings SET kept = false": "of readings is not what event",
        "UPDATE proofs SET state = 'failed'": "of proofs is not what event",
        "UPDATE runs SET status = 'partial'": "its name, status or spec is not what",
        "UPDATE members SET position = 9 WHERE position = 1": "its documents were reordered",
        "UPDATE events SET at = '2001-01-01' WHERE seq = 5": "event 5: its hash does not follow",
    },
    "removed": {
        "DELETE FROM findings WHERE quote LIKE '%101%'": "bill-0001.txt: a finding was changed",
        "DELETE FROM messages": ": what was sent is missing",
        "DELETE FROM replies WHERE id = 1": "row 1 of replies, which it seals, was removed",
        "DELETE FROM attempts WHERE id = 2": "row 2 of attempts, which it seals, was removed",
        "DELETE FROM members WHERE position = 2": "bill-0002.txt: it was added, removed or given",
        "DELETE FROM events WHERE seq = 5": "event 5: it was removed",
    },
    "added": {
        "INSERT INTO contents VALUES (99, '[]')": "contents with reading_id 99",
        "INSERT INTO holds VALUES (1, 'acme', false, NULL, 'x', 'y')": "case acme: no event seals",
        "INSERT INTO events SELECT seq + 1, at, kind, ref, salt, digest, hash FROM events "
        f"WHERE seq = {LAST_EVENT}": "its hash does not follow",
        "UPDATE envelopes SET params = replace(params, 'only', 'also')": "1 of envelopes is not",
        "UPDATE attempts SET state = 'unsent'": "its state does not go with its replies",
        "UPDATE documents SET \"case\" = 'other' WHERE id = 2": "bill-0001.txt: row 2 of documents",
    },
    "links": {
        "DELETE FROM job_requests": "which is no attempt at this document",
        f"UPDATE members SET proof_id = {FIRST_PROOF}": (
            "bill-0000.txt: it was added, removed or given another proof"
        ),
        "UPDATE jobs SET proof_id = 1": "of jobs: its proof is not its own",
        "UPDATE events SET salt = NULL WHERE kind = 'replies'; DELETE FROM replies": (
            "its salt is gone, but no erasure is on record"
        ),
    },
    "malformed": {
        "UPDATE runs SET status = 'waiting'": "but 2 are sealed",
        "UPDATE findings SET value = x'ff', start = 'x'": "bill-0001.txt: its text or its findings",
        f"UPDATE rosters SET text = '' WHERE sha256 = {FIRST_LIST}": (
            "revision 1: its list of documents was changed"
        ),
        "DELETE FROM events WHERE seq > 20": "no event seals row",
    },
    "last revision": {
        "UPDATE contents SET pages = 'not JSON'": "bill-0002.txt: the page text was changed",
        "UPDATE members SET job_id = 1": "bill-0002.txt: it is tied to another document",
        f"DELETE FROM events WHERE seq = {LAST_EVENT}; DELETE FROM revisions WHERE id = 2": (
            "it has ended 2 revisions, but 1 are sealed"
        ),
    },
    "emptied": {
        "DELETE FROM contents": "bill-0002.txt: the page text is missing",
        "DELETE FROM runs": "revisions with run_id 1",
    },
    "no chain": {"DELETE FROM events": "no event seals row"},
}


@pytest.mark.parametrize("group", FORGERIES)
def test_a_changed_added_or_removed_row_is_named(copy, group):
    sql(copy, *"; ".join(FORGERIES[group]).split("; "))
    found = faults(copy)
    assert [forgery for forgery, words in FORGERIES[group].items() if words not in found] == []


def test_a_finding_that_a_rerun_replaced_can_still_be_explained(copy):
    [(source_id, digest)] = sql(
        copy,
        "SELECT source_id, digest FROM documents, findings "
        "WHERE path LIKE '%0000.txt' AND field = 'total' AND status = 'not_stated'",
    )
    story = copy.json("explain", f"{source_id}-{digest}")
    assert (story["current"], story["finding"]["status"]) == (False, "not_stated")
    assert copy.json("explain", copy.findings()[1]["id"])["current"]


def test_a_changed_added_or_removed_original_is_named(copy):
    kept = {path.read_text(): path for path in copy.workspace.glob("originals/??/*")}
    kept[bill(0)].write_text(bill(7))
    kept[bill(1)].unlink()
    kept[bill(2)].with_name("extra").write_text("x")
    found = faults(copy).splitlines()
    assert [line.split()[0].rpartition("/")[2] for line in found] == [
        *("bill-0000.txt", "bill-0001.txt", "extra:")
    ]
    assert "NOT VERIFIED: 3 faults" in copy.cli("verify").stdout


def test_a_forger_who_mends_every_hash_is_caught_by_the_quote_or_by_a_kept_head(copy):
    head = copy.json("verify")["head"]
    sql(copy, "UPDATE replies SET nanousd = 1")
    rewrite_history(copy)
    assert not faults(copy)
    assert f"no event has the hash {head}" in faults(copy, "--head", head)
    sql(copy, "UPDATE findings SET quote = 'Total: EUR 1.50' WHERE quote LIKE '%101%'")
    rewrite_history(copy)
    assert faults(copy).startswith("acme/bill-0001.txt: total: the quote is not on page 1")


def test_a_kept_head_still_holds_once_the_chain_has_grown(copy):
    before = copy.json("verify")
    copy.cli("hold", "acme")
    after = copy.json("verify", "--head", f" {before['head'].upper()} ")
    assert (after["verified"], after["kept_head_at"]) == (True, before["events"])
    assert after["head"] != before["head"]
    assert copy.cli("verify", "--head", "abc").exit_code == 2


def test_a_value_that_an_older_normaliser_read_otherwise_is_not_tampering(copy):
    older = "UPDATE findings SET value = replace(value, '101.50', '10150')"
    sql(copy, older, "UPDATE proofs SET normaliser = '0.1'")
    rewrite_history(copy)
    assert not faults(copy)
    [note] = copy.json("verify")["notes"]
    assert (note["status"], note["place"]) == ("changed", "acme/bill-0001.txt: total")
    assert "10150" in note["detail"] and "101.50" in note["detail"]


def test_a_model_that_contradicts_itself_is_no_sign_of_tampering(desk, server):
    desk.write("spec.toml", 'name = "paid"\n[fields.paid]\ntype = "boolean"')
    desk.bills(1)
    pointers = [{"page": 1, "quote": "Total", "value": each} for each in ("true", "false")]
    server.respond = lambda call: Reply(reply(paid=pointers))
    assert desk.run(engine="batch")["findings"] == {"ambiguous": 1}
    assert not faults(desk)


def test_a_waiting_rerun_verifies_and_says_that_it_is_not_sealed(desk, server):
    desk.bills(2)
    server.respond = lambda call: Error("api_error") if "INV-0001" in call.text else None
    desk.run(engine="batch", max_attempts=1)
    server.hold()
    assert sourcemark.rerun(failed=True, no_wait=True).status == "waiting"
    result = desk.json("verify")
    assert result["verified"] and "it has not ended" in result["notes"][0]["detail"]
    assert desk.cli("audit", "--out", "bundle").exit_code == 2
    sql(desk, "UPDATE rosters SET text = ''")
    assert "revision 1: its list of documents was changed" in faults(desk)


def test_what_was_never_kept_or_was_left_by_a_killed_run_is_noted(desk):
    desk.settings("[storage]\nkeep_originals = false")
    desk.bills(2)
    desk.run()
    assert not (desk.workspace / "originals").exists()
    desk.write(f".sourcemark/originals/incoming/{'a' * 64}", "half read")
    result = desk.json("verify")
    assert result["verified"]
    assert [each["status"] for each in result["notes"]] == ["unchecked", "unchecked"]


def test_many_documents_are_checked_by_workers(copy, monkeypatch):
    monkeypatch.setattr("sourcemark.audit.verify.result._GROUP_DOCUMENTS", 2)
    sql(copy, "UPDATE findings SET value = replace(value, '102.50', '902.50')")
    result = copy.json("verify", "--workers", "1")
    assert {each["place"].partition(":")[0] for each in result["faults"]} == {"acme/bill-0002.txt"}
    assert result["checked"]["quote"] == 6


def test_the_sample_leads_to_its_conflict_and_verifies_and_every_file_is_private(desk):
    desk.workspace.mkdir(mode=0o755)
    assert "sourcemark report valmorin" in desk.cli("demo").stdout
    [conflict] = desk.json("report")["conflicts"]
    assert (conflict["case"], conflict["topic"]) == ("valmorin", "revenue")
    amounts = sorted(Decimal(each["value"]["amount"]) / 10**9 for each in conflict["values"])
    assert amounts == [Decimal("3.8"), Decimal("4.2"), Decimal("4.2")]
    *required, gap = desk.json("report", "kestrel")["gaps"]
    assert {each["requirement"] for each in required} == {"owner-identity", "register-extract"}
    assert (gap["status"], gap["candidates"]) == ("ambiguous", ["2019-04-03", "2019-03-04"])

    assert desk.cli("audit", "--out", "bundle").exit_code == 0
    assert not faults(desk) and not faults(desk, "bundle")
    made = [*desk.workspace.rglob("*"), desk.folder / "bundle", *desk.folder.glob("bundle/**/*")]
    assert [path for path in made if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
