"""The three uses, driven through Prefect's API and its UI."""

import sqlite3
from contextlib import closing
from datetime import datetime
from decimal import Decimal

import pytest
from playwright.sync_api import expect

import sourcemark
from sourcemark.testing import Error
from support import browser
from support.desk import bill
from support.forking import Forked
from support.scripted import LOAN, in_turn, reporting, use
from support.served import MARKER, announced, exported, fill, sendings, until

pytestmark = pytest.mark.xdist_group("prefect")


# What another flow run does as it begins, and what `serve` does as it starts.
ANOTHER_BEGINS = """
from prefect import get_client
from sourcemark.flows import recovery
recovery.end_dead(get_client(sync_client=True))
"""
SERVE_STARTS = """
from pathlib import Path
from prefect import get_client
from sourcemark.flows.server.runner import catch_up
from sourcemark.pipeline.settings import load_settings
folder = Path({!r})
print(catch_up(get_client(sync_client=True), {!r}, folder, load_settings(folder), scheduled=True))
"""


def spending(served, run, measure):
    [row] = (each for each in served.artifacts(run)["cost"] if each["measure"] == measure)
    return Decimal(row["this flow run"]), Decimal(row["total"])


def test_the_deployments_have_a_schedule_and_described_forms(served):
    found = {each["name"]: each for each in served.post("/deployments/filter")}
    assert found.keys() >= {"nightly", "manual", "rerun", "investigate"}
    [when] = [each["schedule"] for each in found["nightly"]["schedules"]]
    assert (when["cron"], when["timezone"]) == ("30 2 29 2 *", "America/New_York")
    assert served.said["next_night"].endswith("-02-29T02:30:00-05:00")
    assert list(found["rerun"]["parameter_openapi_schema"]["properties"]) == ["custom_id"]
    form = found["manual"]["parameter_openapi_schema"]
    assert form["required"] == ["paths", "spec"]
    assert all(field["description"] for field in form["properties"].values())
    wrong = {"parameters": {"paths": ["inbox"], "spec": "kyc", "engine": "guess"}}
    route = f"/deployments/{found['manual']['id']}/create_flow_run"
    assert served.api.post(route, json=wrong).status_code == 409


def test_other_web_pages_may_not_call_the_server(served):
    asked = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}
    reply = served.api.options("/deployments/filter", headers=asked)
    assert "access-control-allow-origin" not in reply.headers


def test_a_partial_night_shows_what_is_missing_and_a_rerun_mends_it(served):
    fill(served, 1, 2, 3)
    echo = Error(message=f"could not handle {MARKER}")
    served.model.respond = lambda call: echo if "INV-0002" in call.text else None

    night = served.trigger("nightly")
    state = served.ending(night)

    assert (state["name"], state["type"]) == ("Partial", "FAILED")
    assert state["message"] == "2 of 3 documents succeeded, 1 missing (1 new)."
    stages = ["Find files", "Read files", "Extract", "Conclude", "Export"]
    until(lambda: list(served.tasks(night)) == stages)
    artifacts = served.artifacts(night)
    assert artifacts["progress-read"] == artifacts["progress-extract"] == 100
    assert "3 total, 2 succeeded, 1 failed" in artifacts["summary"]
    first, total = spending(served, night, "cost (USD)")
    assert first == total > 0
    assert "cache hit rate" in [row["measure"] for row in artifacts["cost"]]
    [missing] = artifacts["missing"]
    assert (missing["source"], missing["reason"]) == ("acme/bill-2.txt", "api_error")
    event = served.event("sourcemark.documents.missing", night)["payload"]
    assert (event["count"], event["missing"]) == (1, [missing])
    assert exported(served) == exported(served, f"{event['run']}-r1.jsonl")
    assert exported(served)["acme/bill-2.txt"] is None

    served.model.respond, before = None, len(served.model.calls)
    rerun = served.trigger("rerun", custom_id=f" {missing['custom_id']}\n")

    assert served.ending(rerun)["name"] == "Completed"
    assert served.model.calls[before:] == sendings(served, 2)[-1:]
    assert served.artifacts(rerun)["missing"] == []
    second, total = spending(served, rerun, "cost (USD)")
    assert 0 < second == total - first
    assert spending(served, rerun, "requests sent") == (1, 5)
    scraped = served.api.get(f"{served.said['ui']}/metrics").text
    assert 'sourcemark_night_documents{state="succeeded"} 3.0' in scraped
    assert exported(served) == exported(served, f"{event['run']}-r2.jsonl")
    assert exported(served)["acme/bill-2.txt"] == "INV-0002"
    assert served.stores("acme/bill-2.txt")
    assert not any(map(served.stores, (MARKER, "INV-000", served.model.api_key)))


def test_a_night_without_its_input_says_why_and_retry_runs_it_to_its_end(served, attached):
    desk = served.desk
    settings = (desk.workspace / "sourcemark.toml").read_text()
    desk.settings(settings.replace('engine = "batch"', 'out = "sqlite:///night.db"'))
    night = served.trigger("nightly", confirm_removal=["gone"])
    state = served.ending(night)
    assert state["name"] == "Failed"
    assert state["message"] == (
        f"{served.inbox}: No such file or directory. "
        'Change "paths" under [nightly] in sourcemark.toml, then press Retry.'
    )
    served.post(f"/flow_runs/{night}/set_state", state={"type": "PENDING"}, force=True)
    assert attached("-c", ANOTHER_BEGINS).wait() == 0

    fill(served, 51)
    removed = desk.write(served.inbox / "gone/bill.txt", bill(52))
    sourcemark.run(served.inbox, desk.folder / "spec.toml", workspace=desk.workspace, workers=1)
    removed.unlink()  # which would leave the night partial, but for `confirm_removal`
    served.press(night, "Retry")

    assert served.ending(night)["name"] == "Completed"
    assert served.history(night)[-2] == "Running" and "Crashed" not in served.history(night)
    with closing(sqlite3.connect(desk.folder / "night.db")) as db:
        assert db.execute("SELECT document FROM documents").fetchall() == [("acme/bill-51.txt",)]


def test_a_wrong_path_is_told_by_its_field_and_a_password_in_it_is_written_over(served):
    typed = served.trigger("manual", paths=["s4://me:open-sesame@host/inbox"], spec="spec.toml")
    message = served.ending(typed)["message"]
    assert "s4://me@host/inbox" in message
    assert 'change the field "paths": Files or folders' in message
    assert "open-sesame" not in str(served.flow_run(typed))


def test_a_cancelled_night_is_not_made_up(served, attached):
    fill(served, 61)
    served.model.hold()
    night = served.trigger("nightly")
    until(lambda: sendings(served, 61))

    served.press(night, "Cancel")

    assert served.ending(night)["name"] == "Cancelled"
    script = SERVE_STARTS.format(str(served.desk.workspace), served.said["deployments"]["nightly"])
    assert attached("-c", script).communicate()[0] == "False\n"


def test_the_next_night_joins_the_work_in_flight_and_the_two_never_overlap(served):
    fill(served, 11)
    served.model.hold()
    first = served.trigger("nightly")
    until(lambda: sendings(served, 11))

    fill(served, 12)
    second = served.trigger("nightly")
    until(lambda: sendings(served, 12))
    served.model.release()

    assert [served.ending(run)["name"] for run in (first, second)] == ["HandedOver", "Completed"]
    ended, began = served.flow_run(first)["end_time"], served.flow_run(second)["start_time"]
    assert datetime.fromisoformat(ended) <= datetime.fromisoformat(began)
    assert len(sendings(served, 11)) == len(sendings(served, 12)) == 1
    assert list(exported(served).values()) == ["INV-0011", "INV-0012"]


def answers_submit(response):
    refused = response.url.endswith("/schemas/validate") and not response.ok
    return refused or response.url.endswith("/create_flow_run")


def test_a_manual_run_is_started_by_clicking_through_the_ui(served):
    fill(served, 21)
    with browser.context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.goto(f"{served.said['ui']}/v2/deployments")  # the dashboard is dear to draw
        page.locator("input[type=password]").fill(served.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").first.click()
        page.get_by_role("link", name="manual", exact=True).click()
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_role("menuitem", name="Custom run").click()
        form = page.get_by_role("tabpanel", name="Form")
        form.get_by_role("button", name="Add item").click()
        form.get_by_role("textbox").first.fill(served.inbox.name)
        form.get_by_role("textbox", name="spec").fill("spec.toml")

        def submit():
            """Gives the run's id, or None if the server was busy and said to try again."""
            with page.expect_response(answers_submit) as answer:
                page.get_by_role("button", name="Submit").click()
            return answer.value.ok and answer.value.json()["id"]

        run = until(submit)

        assert served.ending(run)["name"] == "Completed"
        # As a link within the UI does. Loading it all again would take seconds.
        page.evaluate(f"history.pushState({{}}, '', '/v2/runs/flow-run/{run}?tab=Artifacts')")
        expect(page.get_by_text("Nothing is missing").first).to_be_visible()
    name = sourcemark.status(workspace=served.desk.workspace).run
    assert exported(served, f"{name}-r1.jsonl") == {"acme/bill-21.txt": "INV-0021"}
    assert "latest.jsonl" not in served.artifacts(run)["summary"]  # the night's engine is another


def test_an_investigation_is_a_flow_run_that_keeps_its_answer_from_prefect(served):
    served.desk.write(served.inbox / "lender/loan.txt", LOAN)
    options = {"workspace": served.desk.workspace, "workers": 1}
    sourcemark.run(served.inbox, served.desk.folder / "spec.toml", **options)
    served.model.respond = in_turn(
        use("read_pages", document="loan.txt"), reporting("It is 48213.77 EUR", "Principal")
    )

    run = served.trigger("investigate", case="lender", question="What is the principal?")

    assert served.ending(run)["name"] == "Completed"
    own, total = spending(served, run, "cost (USD)")
    assert own == total > 0
    assert not served.stores("48213.77")


def test_a_second_serve_of_the_same_workspace_is_refused(served, desk):
    second = Forked("serve", "--port", 0, "--workspace", served.desk.workspace)
    assert "another `sourcemark serve` is serving" in second.communicate()[1]
    assert second.returncode == 2


def test_a_port_in_use_is_named(served, desk):
    port = served.api.base_url.port
    second = Forked("serve", "--port", port)
    assert f"port {port} cannot be used" in second.communicate()[1]
    assert second.returncode == 2


def test_another_workspace_cannot_take_over_the_deployments(attached):
    second = attached("serve")
    assert "belongs to the workspace" in second.communicate(timeout=60)[1]
    assert second.returncode == 2


def test_another_workspace_is_served_on_the_server_at_prefect_api_url(served, desk, attached):
    desk.settings('[prefect]\nname = "other"')
    with attached("serve", "--json") as other:
        try:
            said = announced(other.stdout, other.stderr.read)
        finally:
            other.terminate()
    try:
        assert said["ui"] == served.said["ui"]
        assert said["next_night"] is None
        assert served.api.get("/deployments/name/other-run/manual").is_success
        assert said["deployments"]["manual"] != served.said["deployments"]["manual"]
    finally:
        for number in said["deployments"].values():
            served.api.delete(f"/deployments/{number}")
    assert not (desk.workspace / "prefect").exists()
