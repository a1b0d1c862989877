"""The password of `serve`'s own server, and erasure from that server's database."""

import json
import os
import unicodedata
from pathlib import Path

import httpx
import pytest

from sourcemark.flows.server import password
from sourcemark.ledger.store.custody.prefect_history import Mentions

pytestmark = pytest.mark.xdist_group("prefect")


def test_without_the_password_nothing_is_started_or_shown(served):
    route = f"/deployments/{served.said['deployments']['nightly']}/create_flow_run"
    with httpx.Client(base_url=served.said["api"], trust_env=False) as stranger:
        assert stranger.post(route, json={}).status_code == 401
        for auth in (None, ("admin", "")):
            assert stranger.get(f"{served.said['ui']}/metrics", auth=auth).status_code == 401
        assert stranger.post("/artifacts/filter", auth=("admin", "")).status_code == 401
    file = Path(served.said["password_file"])
    assert (file.read_text(), file.stat().st_mode & 0o777) == (served.password, 0o600)
    assert not any(served.password in " ".join(each.cmdline()) for each in served.family())
    assert served.password not in (served.desk.folder / "serve.log").read_text()
    assert not served.stores(served.password)


def test_it_lasts_is_overridden_and_goes_only_to_the_workspaces_own_server(tmp_path, monkeypatch):
    def offered(port):
        address = {"PREFECT_API_URL": f"http://localhost:{port}/api"}
        monkeypatch.setattr(os, "environ", address)
        password.sign_in(tmp_path)
        return os.environ.get(password.CLIENT_VARIABLE)

    monkeypatch.setattr(password.sys, "modules", password.sys.modules | {"prefect.context": None})
    monkeypatch.setattr(os, "environ", {password.SERVER_VARIABLE: "me:mine"})
    assert password.demand(tmp_path) is None and os.environ[password.CLIENT_VARIABLE] == "me:mine"
    os.environ.clear()
    made = password.demand(tmp_path).read_text()
    os.environ.clear()
    assert password.demand(tmp_path).read_text() == made
    with password.port_lock(tmp_path, 4200):
        assert (offered(4200), offered(4201)) == (made, None)
    assert offered(4200) is None


def test_forget_takes_the_case_out_of_a_running_servers_database(served):
    desk, case = served.desk, unicodedata.normalize("NFD", "zénobie")
    for folder, name in ((case, "payslip"), ("stays", "gnu")):
        desk.write(served.inbox / folder / f"{name}.pdf", f"\0\1 broken {name}")
    desk.write(served.inbox / case / "mandate.pdf.meta.json", "{}")
    paths = [str(served.inbox / case), str(served.inbox / "stays")]
    run = served.trigger(
        "manual", paths=[str(served.inbox), *paths], spec="spec.toml", engine="rules"
    )
    served.trigger(
        "investigate", at="2099-01-01T02:00:00Z", case="zénobie", question="An overdraft?"
    )
    assert served.ending(run)["name"] == "Partial"
    # None is an animal, since Prefect names each flow run for one.
    markers = ("nobie", "payslip", "overdraft")
    assert all(map(served.stores, markers))

    assert desk.cli("forget", "zénobie", "--yes", "--workspace", desk.workspace).exit_code == 0

    payload = served.event("sourcemark.documents.missing", run)["payload"]
    assert not any(map(served.stores, (*markers, "mandate")))
    assert sorted(row["source"] for row in payload["missing"]) == ["(erased)", "stays/gnu.pdf"]
    assert served.flow_run(run)["parameters"]["paths"][1:] == ["(erased)", paths[1]]
    assert len(served.artifacts(run)["missing"]) == 2


def test_only_what_names_the_case_is_blanked():
    mentions = Mentions(["acme", "12"], ["scan.pdf"], ["acme ltd"])
    kept = ["acme ltd/a.pdf", "acmeist/a.pdf", "12 of 15 succeeded", "old scan.pdfs"]
    gone = ["acme/a.pdf", 'no case "acme"', "/srv/12/a.pdf", "12", "scan.pdf"]
    stored = json.dumps({"prefect.resource.id": "acme", "data": json.dumps(kept + gone)})
    clean = json.loads(mentions.without(stored))
    assert json.loads(clean["data"]) == kept + ["(erased)"] * len(gone)
    assert clean["prefect.resource.id"] == "acme"
