"""Signed bundles and signed heads, with keys as OpenSSL makes them."""

import shutil
import subprocess
from contextlib import chdir

import pytest

from support.forging import faults, reseal, rewrite_history, sql
from support.needs import program


def openssl(words):
    subprocess.run([program("openssl"), *words.split()], check=True, capture_output=True)


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("keys")):
        for name in ("ours", "theirs"):
            openssl(f"genpkey -algorithm ed25519 -out {name}.pem")
            openssl(f"pkey -in {name}.pem -pubout -out {name}.pub")
    return folder


@pytest.fixture(autouse=True)
def _keys_and_a_bill(desk, keys):
    shutil.copytree(keys, desk.folder, dirs_exist_ok=True)
    desk.bills(1)


def test_only_the_signer_s_key_verifies_a_bundle_and_only_as_it_was_written(desk):
    desk.run()
    desk.cli("audit", "--case", "acme", "--out", "b", "--sign", "ours.pem")
    desk.cli("audit", "--case", "acme", "--out", "unsigned")
    assert desk.json("verify", "b", "--key", "ours.pub")["signature"] == "verified"
    openssl(
        "pkeyutl -verify -pubin -inkey ours.pub -rawin -in b/manifest.json -sigfile b/manifest.sig"
    )
    unkeyed = desk.cli("verify", "b")
    assert unkeyed.exit_code == 0 and "not checked against a known key" in unkeyed.stdout
    assert "another key signed" in faults(desk, "b", "--key", "theirs.pub")
    assert "not signed" in faults(desk, "unsigned", "--key", "ours.pub")
    desk.write("b/report.html", "All is well.")
    reseal(desk.folder / "b")
    assert "not the signature of" in faults(desk, "b", "--key", "ours.pub")
    (desk.folder / "b/manifest.sig").unlink()
    assert "manifest.sig: it was removed" in faults(desk, "b")


def test_a_key_of_another_sort_is_named_before_anything_is_written(desk, monkeypatch):
    desk.run()
    openssl("genpkey -algorithm ed448 -out other.pem")
    openssl("genpkey -algorithm ed25519 -aes256 -pass pass:secret -out locked.pem")
    wrong = dict.fromkeys(["other.pem", "ours.pub", "spec.toml"], "not an Ed25519 private key")
    for name, said in (wrong | {"locked.pem": "is encrypted", "no.pem": "cannot be read"}).items():
        refused = desk.cli("audit", "--out", "b", "--sign", name)
        assert refused.exit_code == 2 and said in refused.stderr
    assert "-pubout" in desk.cli("verify", "--key", "ours.pem").stderr
    monkeypatch.setenv("SOURCEMARK_KEY_PASSWORD", "secret")
    assert desk.json("audit", "--out", "b", "--sign", "locked.pem")["signer"]


def test_signed_heads_catch_a_rebuilt_chain_even_after_another_night(desk):
    desk.settings('[nightly]\nsigning_key = "ours.pem"')
    for count in (1, 2):
        desk.bills(count)
        desk.run()
    assert not faults(desk, "--key", "ours.pub")
    assert desk.json("verify")["head"] in (desk.workspace / "heads.jsonl").read_text()
    assert "has signed no head" in faults(desk, "--key", "theirs.pub")
    sql(desk, "UPDATE events SET at = '2020-01-01T00:00:00.000+00:00' WHERE seq = 1")
    rewrite_history(desk)
    desk.run()
    assert faults(desk, "--key", "ours.pub").count("the chain was rebuilt") == 3
    (desk.workspace / "heads.jsonl").unlink()
    assert not faults(desk) and "has signed no head" in faults(desk, "--key", "ours.pub")


def test_erasure_keeps_signed_heads_true_and_an_unsigned_run_does_not_pass(desk):
    desk.settings('[nightly]\nsigning_key = "ours.pem"')
    desk.bills(2, case="zenobia")
    desk.run()
    desk.cli("forget", "zenobia", "--yes")
    assert not faults(desk, "--key", "ours.pub")
    desk.settings("")
    desk.run()
    assert "1 run ended after the last head" in faults(desk, "--key", "ours.pub")
    desk.settings('[nightly]\nsigning_key = "no.pem"')
    refused = desk.cli("run", "inbox", "--spec", "spec.toml")
    assert refused.exit_code == 2 and "no.pem cannot be read" in refused.stderr
