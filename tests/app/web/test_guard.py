import json
import signal
import socket

import httpx
import pytest

import sourcemark
from sourcemark.web.guard import LARGEST_FORM
from support.desk import Desk
from support.pages import Analyst, Page, served

TOKEN = "0123456789abcdef0123456789abcdef"
PROXY = '[review]\npublic_url = "https://Review.Example.com:443/"\nuser_header = "X-User"\n'
ROLES = '[review.roles]\ndecide = "*"\n'
FORM = {"choice": "accept", "by": "Analyst A", "reason": "Checked"}


@pytest.fixture(scope="module")
def review(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("guard"))
    desk.bills(1)
    sourcemark.run(desk.inbox, desk.folder / "spec.toml", workspace=desk.workspace, workers=1)
    with served(desk.workspace) as started:
        yield started


@pytest.fixture
def inside(review):
    return Analyst(review)


def client(review):
    host, port = review.listener.getsockname()
    return httpx.Client(base_url=f"http://{host}:{port}", trust_env=False, verify=False)


def test_it_listens_on_loopback_alone(review):
    assert review.listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("path", ["/", "/export", "/static/base.css", "/?token=é", "/nowhere"])
def test_nothing_is_served_without_the_token(review, path):
    response = client(review).get(path)
    assert response.status_code == 403
    assert "set-cookie" not in response.headers


def test_the_token_is_exchanged_for_a_cookie_that_does_not_hold_it(review):
    cookie = client(review).get(review.address).headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert review.address.partition("token=")[2] not in cookie


def test_another_host_name_is_refused_even_with_the_token(review, inside):
    assert inside.http.get(review.address, headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize("path", ["/", "/nowhere", "/findings?page=0", "/static/pages.js"])
def test_every_response_forbids_inline_and_outside_content(inside, path):
    headers = inside.http.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'none'")
    assert "unsafe" not in headers["content-security-policy"]
    assert (headers["x-content-type-options"], headers["cache-control"]) == ("nosniff", "no-store")


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ({"Origin": "http://other.example"}, {}),
        ({"Origin": "null"}, {}),
        ({"Sec-Fetch-Site": "same-site"}, {}),
        ({"Content-Type": "text/plain"}, {}),
        ({}, {"csrf": ""}),
        ({}, {"csrf": "é"}),
    ],
)
def test_a_forged_form_changes_nothing(inside, headers, fields):
    page = inside.finding("total")
    data = FORM | {"csrf": page.field("csrf")} | fields
    assert inside.http.post(page.url, data=data, headers=headers).status_code == 403
    assert "No decisions yet" in inside.open("/decisions").text


@pytest.mark.parametrize("path", ["/runs/latest/rerun", "/flags/x", "/case/check?case=acme"])
def test_every_other_change_needs_the_forms_secret_too(inside, path):
    assert inside.http.post(path, data={"custom_id": "x"}).status_code == 403


def test_another_site_may_link_to_a_page_but_not_load_it(inside):
    def status(destination):
        headers = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": destination}
        return inside.http.get("/findings", headers=headers).status_code

    assert (status("document"), status("image"), status("iframe")) == (200, 403, 403)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/findings?page=x", 400),
        ("/findings?q=%00", 400),
        ("/findings?run=none", 404),
        ("/findings/none", 404),
        ("/export?format=exe", 400),
        ("/case?case=nobody", 404),
        ("/case/timeline?case=nobody", 404),
        ("/chain?id=nothing", 404),
        ("/flags/none?case=acme", 404),
        ("/compare", 404),
        ("/investigations/none", 404),
        ("/documents/none/pages/1.png", 404),
        ("/static/%2e%2e/guard.py", 404),
        ("/docs", 404),
    ],
)
def test_a_bad_address_gets_a_plain_refusal(inside, path, status):
    assert inside.http.get(path).status_code == status


def test_an_oversized_form_is_refused(inside):
    assert inside.http.post("/flags/x", data={"a": "x" * LARGEST_FORM}).status_code == 413


def test_behind_a_proxy_the_name_is_the_proxys_and_needs_its_token(desk, start, monkeypatch):
    desk.bills(1)
    desk.run()
    desk.settings(PROXY + ROLES)
    monkeypatch.setenv("SOURCEMARK_REVIEW_TOKEN", TOKEN)
    review = start()
    http = client(review)
    assert review.address == "https://review.example.com"
    assert http.get("/", headers={"X-User": "a@example.com"}).status_code == 403
    assert http.get("/", headers={"X-Sourcemark-Token": TOKEN}).status_code == 403
    assert http.get(f"/?token={TOKEN}", headers={"X-User": "a@example.com"}).status_code == 403

    proxied = {"X-Sourcemark-Token": TOKEN, "X-User": "a@example.com", "Host": "review.example.com"}
    http.headers.update(proxied | {"Origin": "https://review.example.com"})
    address = Page(http.get("/findings?q=total")).links("/findings/")[0]
    form = FORM | {"csrf": Page(http.get(address)).field("csrf")}
    assert http.post(address, data=form, headers={"X-User": "b@example.com"}).status_code == 403
    assert http.post(address, data=form).status_code == 303
    assert desk.findings()[1]["decision"]["by"] == "a@example.com"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("", "holds no runs"),
        (PROXY, "SOURCEMARK_REVIEW_TOKEN must hold at least 32"),
        ('[review]\nuser_header = "X-User"', "both public_url and user_header"),
        (ROLES, "roles need a single sign-on proxy"),
        (PROXY + ROLES.replace("*", "analysts"), "need groups_header"),
        (PROXY.replace(":443/", "/review"), "with no path"),
    ],
)
def test_a_bad_configuration_is_named(desk, settings, message):
    if settings:
        desk.settings(settings)
    result = desk.cli("review")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_port_in_use_is_named(desk):
    desk.settings("")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = desk.cli("review", "--port", taken.getsockname()[1])
    assert (result.exit_code, "give another --port" in result.stderr) == (2, True)


@pytest.mark.xdist_group("forked")
def test_the_command_prints_an_address_that_works_and_stops_cleanly(desk):
    desk.settings("")
    with desk.start("review", "--port", 0, "--json") as process:
        try:
            printed = json.loads("".join(process.stdout.readline() for _ in range(4)))
            assert "No runs yet" in httpx.get(printed["url"], trust_env=False, timeout=60).text
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.wait(), process.stdout.read(), process.stderr.read()) == (0, "", "")
