"""A mailbox as the input, against a real IMAP server."""

from urllib.parse import quote

import pytest

from sourcemark.ingest.sources.imap import Mailbox
from support import mailbox
from support.desk import bill
from support.mailbox import PASSWORD, USER


@pytest.fixture(scope="module")
def _dovecot():
    with mailbox.server() as started:
        yield started


@pytest.fixture
def imap(_dovecot, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(_dovecot.certificate))
    with _dovecot.client() as client:
        client.url = f"imaps://{USER}:{quote(PASSWORD, safe='')}@127.0.0.1:{_dovecot.port}"
        client.bare = f"imaps://{USER}@127.0.0.1:{_dovecot.port}"
        yield client


def deliver(imap, folder, *numbers):
    imap.create(folder)
    for n in numbers:
        mail = f"From: a@example.com\nSubject: Bill {n}\n\n{bill(n)}".replace("\n", "\r\n")
        assert imap.append(folder, None, None, mail.encode())[0] == "OK"


def run(desk, url):
    return desk.cli("run", url, "--spec", "spec.toml", "--workers", 1)


def numbers(desk):
    return [each["value"] for each in desk.findings() if each["field"] == "invoice_number"]


def test_each_mail_is_fetched_once_and_none_is_marked(desk, imap, monkeypatch):
    fetched, fetch = [], Mailbox.fetch
    monkeypatch.setattr(Mailbox, "fetch", lambda *given: (fetched.append(given[1]), fetch(*given)))
    folder = '"Re&AOc-us 2026"'
    deliver(imap, folder, 1, 2)
    first = run(desk, f"{imap.url}/Reçus%202026")
    deliver(imap, folder, 3)
    monkeypatch.setenv("SOURCEMARK_IMAP_PASSWORD", PASSWORD)
    assert (first.exit_code, run(desk, f"{imap.bare}/Reçus%202026").exit_code) == (0, 0)

    assert fetched == ["1", "2", "3"]
    assert numbers(desk) == ["INV-0001", "INV-0002", "INV-0003"]
    assert {each["case"] for each in desk.findings()} == {"Reçus 2026"}
    assert b"RECENT 3 UNSEEN 3" in imap.status(folder, "(RECENT UNSEEN)")[1][0]
    stored = b"".join(path.read_bytes() for path in desk.workspace.rglob("*") if path.is_file())
    assert b"gga" not in stored + first.output.encode()


def test_a_folder_made_anew_is_missing_and_then_read_anew(desk, imap):
    deliver(imap, "Anew", 1)
    run(desk, f"{imap.url}/Anew")
    imap.delete("Anew")
    lost = run(desk, f"{imap.url}/Anew")
    assert lost.exit_code == 3 and "cannot be listed" in lost.output

    deliver(imap, "Anew", 7, 1)  # the UID 1 is now another mail's
    assert run(desk, f"{imap.url}/Anew").exit_code == 0
    assert numbers(desk) == ["INV-0007", "INV-0001"]


def test_a_wrong_password_folder_or_certificate_is_named(desk, imap, monkeypatch):
    def refusal(url):
        result = run(desk, url)
        assert result.exit_code == 2 and "gga" not in result.output
        return result.stderr

    assert "refused" in refusal(imap.url.replace("gga", "ggaa") + "/INBOX")
    assert "does not exist" in refusal(f"{imap.url}/Nowhere")
    assert "SOURCEMARK_IMAP_PASSWORD" in refusal(f"{imap.bare}/INBOX")
    assert "imaps://user@host" in refusal(imap.url.replace("imaps", "imap"))
    assert "%2F" in refusal(imap.url.replace("%2F", "/"))
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "certificate" in refusal(f"{imap.url}/INBOX")
