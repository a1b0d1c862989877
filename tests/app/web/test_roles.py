"""Roles and second approval, behind a real nginx that signs people in by password."""

import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest
from fastapi import APIRouter

from sourcemark.web import server as web
from sourcemark.web.pages import calculator
from support.desk import SPEC
from support.needs import program
from support.pages import Analyst

TOKEN = "0123456789abcdef0123456789abcdef"
GROUPS = {"ana": "staff, analysts", "ben": "analysts", "ops": "it", "rita": "staff", "guest": ""}
SETTINGS = """\
[review]
public_url = "http://127.0.0.1:{port}"
user_header = "X-User"
groups_header = "X-Groups"
"""
ROLES = '[review.roles]\nread = ["staff"]\ndecide = ["analysts"]\noperate = "it"\n'
NGINX = """\
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  map $remote_user $groups {{ {groups} }}
  server {{
    listen 127.0.0.1:{port};
    auth_basic review; auth_basic_user_file users;
    location / {{
      proxy_set_header X-User $remote_user;
      proxy_set_header X-Groups $groups;
      proxy_set_header X-Sourcemark-Token {token};
      proxy_set_header Host $http_host;
      proxy_pass http://127.0.0.1:{upstream};
    }}
  }}
}}
"""
CHECK = '[[checks]]\nid = "small"\nmessage = "Too much"\nexpression = "total < 50"\n'
APPROVED = 'second_approval = ["total", "small"]\n'


class SignedIn(Analyst):
    def __init__(self, origin, name):
        self.name, self.origin = "Somebody else", origin
        options = {"follow_redirects": True, "trust_env": False, "verify": False, "timeout": 120}
        self.http = httpx.Client(base_url=origin, auth=(name, "dummy"), **options)


@pytest.fixture
def proxied(desk, start, monkeypatch):
    """Starts the pages behind nginx, and gives each of its users."""
    nginx, started = program("nginx", also_in=["/usr/sbin"]), []
    monkeypatch.setenv("SOURCEMARK_REVIEW_TOKEN", TOKEN)
    desk.write("inbox/acme/bill.txt", "Invoice number: INV-1042\nTotal: EUR 120.00\n")
    desk.write("spec.toml", SPEC + CHECK)

    def opened(roles=ROLES):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
            desk.settings(SETTINGS.format(port=port) + roles)
            upstream = start().listener.getsockname()[1]
        groups = " ".join(f'{name} "{own}";' for name, own in GROUPS.items())
        desk.write("nginx/users", "".join(f"{name}:{{PLAIN}}dummy\n" for name in GROUPS))
        text = NGINX.format(port=port, upstream=upstream, token=TOKEN, groups=groups)
        file = desk.write("nginx/nginx.conf", text)
        started.append(subprocess.Popen([nginx, "-p", file.parent, "-c", file, "-e", "stderr"]))
        while started[-1].poll() is None:
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.01)
        return {name: SignedIn(f"http://127.0.0.1:{port}", name) for name in GROUPS}

    yield opened
    for each in started:
        each.terminate()
        each.wait()


def refused(person, path):
    return "needs the role" in person.http.post(path, data={"choice": "accept"}).text


def test_every_form_needs_its_role_and_an_unlisted_one_needs_operate(desk, proxied, monkeypatch):
    unlisted = APIRouter()
    unlisted.post("/new")(lambda: None)
    monkeypatch.setattr(calculator, "router", unlisted)
    monkeypatch.setattr(web, "_routes", web._routes.__wrapped__)  # which is built just once
    desk.run()
    people = proxied()
    allowed = {
        path: {name for name, person in people.items() if not refused(person, path)}
        for path in (
            "/findings/x",
            "/findings/x/rows",
            "/flags/x",
            "/documents/x/cuts",
            "/approvals/x",
            "/runs/x/rerun",
            "/learning",
            "/new",
            "/case/check",
        )
    }
    deciders, readers = {"ana", "ben"}, set(GROUPS) - {"guest"}
    assert list(allowed.values()) == [deciders] * 5 + [{"ops"}] * 3 + [readers]
    assert people["guest"].http.get("/export", headers={"X-Groups": "staff"}).status_code == 403
    assert not people["rita"].finding("total").tree.xpath("//form[@method='post']")


def test_with_no_roles_everyone_reads_and_nobody_changes_anything(desk, proxied):
    desk.run()
    people = proxied(roles="")
    assert people["guest"].open("/findings").status == 200
    assert refused(people["ana"], "/findings/x")
    assert refused(people["ops"], "/runs/x/rerun")


def test_a_decision_is_the_value_only_once_another_person_approves(desk, database, proxied):
    before = desk.run().run
    desk.write("spec.toml", APPROVED + SPEC + CHECK)
    desk.run()
    people = proxied()
    ana, ben = people["ana"], people["ben"]
    stale = ben.finding("total")
    own = ana.decide(ana.finding("total", run=before), "enter", entered="EUR 70.00")
    assert "Waits for a second person" in own.text
    assert own.tree.xpath("//*[@class='count']/text()")[0] == "2"  # with the failed check
    assert desk.findings()[1]["value"]["amount"] == "120.00"
    assert "another person must approve" in ana.decide(own, "accept").text
    assert "approved or declined first" in ben.decide(stale, "accept").text

    theirs = ben.open(ben.open("/queue").links("/findings/")[0])
    ben.decide(theirs, "accept", reason="So it reads")
    total = desk.findings()[1]
    assert (total["value"]["amount"], total["decision"]["by"]) == ("70.00", "ana")
    assert total["decision"]["approved"]["by"] == "ben"
    assert ben.decide(theirs, "reject").status == 409

    for answer, standing in (("reject", None), ("accept", "accept")):
        ana.decide(ana.open("/queue/open"), "accept")
        assert desk.json("report", "acme")["checks"][0]["decision"] is None
        ben.decide(ben.open("/queue/open"), answer)
        made = desk.json("report", "acme")["checks"][0]["decision"]
        assert (made and made["action"]) == standing
    ana.decide(ana.finding("INV-1042"), "reject")
    assert desk.findings()[0]["status"] == "rejected"
    assert "Declined by ben" in ben.open("/decisions").text
    desk.cli("audit", "--out", "bundle")
    report = (desk.folder / "bundle/report.html").read_text()
    assert "entered by hand (proposed, with no effect" in report
    assert "entered by hand (approved by ben" in report
    assert desk.cli("verify", "bundle", "--workers", 1).exit_code == 0


def test_asking_for_approval_sends_nothing_and_a_misspelt_name_is_refused(desk, server):
    desk.bills(1)
    desk.run(engine="direct")
    desk.write("spec.toml", 'second_approval = "total"\n' + SPEC)
    assert (
        desk.json("run", "inbox", "--spec", "spec.toml", "--engine", "direct")["requests"]["sent"]
        == 0
    )
    desk.write("spec.toml", 'second_approval = "totl"\n' + SPEC)
    assert '"totl" in second_approval' in desk.cli("run", "inbox", "--spec", "spec.toml").stderr
