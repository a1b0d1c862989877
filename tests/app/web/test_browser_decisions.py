"""Everyday decisions in headless Chromium. The tests share a workspace, and each has its case."""

import csv
import http.server
import json
import threading

import pytest
from playwright.sync_api import expect

import sourcemark
from support import paper
from support.desk import Desk
from support.pages import Analyst, follow, keys, served, sign, signed, words

pytestmark = pytest.mark.xdist_group("review-browser")

SPEC = """\
name = "files"
[fields]
total = { type = "money" }
issue_date = { type = "date" }
status = { type = "choice", choices = ["active", "closed"] }
revenue = { type = "money", scope = "case" }
owner = { type = "text", many = true, scope = "case" }
lines = { type = "table", scope = "case", columns = { item.type = "text", amount.type = "money" } }
[[checks]]
id = "adds-up"
message = "The lines must add up to the total"
expression = "sum(lines.amount) = total"
"""
FILES = {
    "corrected/a.txt": "Total: EUR 120.00\nPaid: EUR 45.00\nThe sky is blue.\n",
    "sought/a.txt": "Issue date: 2026-03-12\nTotal: EUR 1,250.00\n",
    "rows/a.txt": "Item\tAmount\nBolts\tEUR 10.00\nNuts\tEUR 20.00\n\nTotal: EUR 1,280.00\n",
    "tables/a.txt": "Item\tAmount\nBolts\tEUR 10.00\nNuts\tEUR 20.00\n",
    "tables/b.txt": "Item\tAmount\nBolts\tEUR 10.00\nPins\tEUR 30.00\n",
    "disputed/a.txt": "Revenue: EUR 100\n",
    "disputed/b.txt": "Revenue: EUR 900\n",
    "lists/a.txt": "Owner: Alpha Ltd\nOwner: Beta Ltd\n",
    "lists/b.txt": "Owner: Alpha Ltd\nOwner: Gamma Ltd\n",
    "member/a.txt": "Owner: Delta Ltd\n",
    "member/b.txt": "It belongs to Epsilon Ltd.\n",
}


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    desk = Desk(tmp_path_factory.mktemp("team"))
    for name, text in FILES.items():
        desk.write(f"inbox/{name}", text)
    pages = paper.lines("Total: EUR 70.00", "Paid: EUR 5.00"), paper.lines("Terms of payment")
    desk.write("inbox/turned/a.pdf", paper.pdf(*pages))
    sourcemark.run(desk.inbox, desk.write("spec.toml", SPEC), workspace=desk.workspace, workers=1)
    with served(desk.workspace) as review:
        yield desk, review


@pytest.fixture
def desk(team, monkeypatch):
    monkeypatch.chdir(team[0].folder)
    return team[0]


@pytest.fixture
def at(team, tab):
    """Opens a page of the site in a tab of its own."""
    return lambda path: tab(*signed(team[1], path))


@pytest.fixture
def first(at, reader):
    """Opens the first row of a list."""
    return lambda path: at(reader.open(path).tree.xpath("//a[@class='row']/@href")[0])


@pytest.fixture
def reader(team):
    """For what needs no browser."""
    return Analyst(team[1])


def exported(desk, case, field):
    return [e for e in desk.findings() if (e["case"], e["field"]) == (case, field)]


def test_a_correction_is_the_headline_and_each_option_names_its_value(desk, first):
    page = first("/findings?case=corrected&field=total")
    expect(page.get_by_label("Accept EUR 120.00")).to_be_visible()
    page.keyboard.press("s")
    page.keyboard.type("EUR 45.00")
    sign(page)
    expect(page.locator(".figure")).to_have_text("EUR 45.00")
    expect(page.get_by_label("Reject EUR 45.00")).to_be_visible()
    page.get_by_label("Go back to the machine's EUR 120.00").check()
    sign(page)
    expect(page.locator(".figure")).to_have_text("EUR 120.00")


def test_a_choice_needs_words_that_bear_on_it_or_is_entered_by_hand(desk, first):
    page = first("/findings?case=corrected&field=status")
    page.keyboard.press("s")
    page.keyboard.type("The sky is blue")
    page.get_by_label("What the words mean").select_option(label="closed")
    sign(page)
    expect(page.get_by_role("alert")).to_contain_text("neither that choice nor the field")
    page.get_by_label("Enter a value by hand").check()
    page.get_by_label("The value", exact=True).select_option("closed")
    sign(page)
    [status] = exported(desk, "corrected", "status")
    assert (status["value"], status["quote"], status["reason"]) == (
        "closed",
        None,
        "entered by hand",
    )


def test_a_missed_row_is_normalised_counted_and_marked_everywhere(desk, first, reader):
    assert reader.queue(within="rows") == [("failed check", "adds-up")]
    page = first("/findings?case=rows&field=lines.item")
    page.get_by_text("Add a row that was missed").click()
    page.locator("#add").get_by_label("Item").fill("Pins")
    page.locator("#add").get_by_label("Amount").fill("1 25O,00")
    sign(page, form="#add")
    expect(page.get_by_role("alert")).to_contain_text("Not recorded")
    page.locator("#add").get_by_label("Amount").fill("1 250,00 €")
    sign(page, form="#add")
    expect(page.locator(".figure")).to_have_text("EUR 1,250.00")
    assert "entered by hand" in " ".join(reader.open("/findings", q="pins rows").rows()[0])

    added = exported(desk, "rows", "lines.amount")[-1]
    assert (added["row"], added["decision"]["action"]) == (3, "enter")
    [wide] = (each for each in desk.findings("--wide") if each["case"] == "rows")
    assert (wide["lines"][2]["item"], wide["lines.decision_action"]) == ("Pins", "enter")
    assert len(wide["lines.machine"]["value"]) == 2
    desk.cli("export", "--sheet", "lines", "--out", "lines.csv")
    sheet = csv.DictReader((desk.folder / "lines.csv").read_text("utf-8-sig").splitlines())
    assert [e["amount.decision_action"] for e in sheet if e["case"] == "rows"] == ["", "", "enter"]
    assert [each["outcome"] for each in desk.json("report", "rows")["checks"]] == ["pass"]
    desk.cli("report", "rows", "--out", "rows.html")
    assert "it uses a value entered by hand" in (desk.folder / "rows.html").read_text()
    assert desk.json("explain", added["id"])["verified"]
    desk.cli("audit", "--case", "rows", "--out", "bundle")
    for what in ((), ("bundle",)):
        result = desk.json("verify", *what, "--workers", 1)
        assert result["verified"]
        assert "entered by hand" in json.dumps(result["notes"])


def test_an_added_member_takes_part_in_conflicts(desk, first, reader):
    page = first("/findings?case=member&field=owner&status=not_stated")
    page.get_by_text("Add a value that was missed").click()
    page.locator("#add").get_by_label("Owner").fill("Epsilon Ltd")
    sign(page, form="#add")
    assert [each["value"] for each in exported(desk, "member", "owner")] == [
        "Delta Ltd",
        "Epsilon Ltd",
    ]
    conflict = reader.open("/queue/open", within="member")
    assert "by hand" in conflict.tree.find_class("statement")[-1].text_content()


def test_a_second_person_can_replace_a_pick_and_a_reopened_conflict_returns(desk, first, reader):
    one, other = (first("/queue?within=disputed") for _ in range(2))
    one.get_by_label("Take EUR 100").check()
    sign(one)
    other.get_by_label("Take EUR 900").check()
    sign(other, by="Analyst B")
    expect(other.get_by_role("alert")).to_contain_text("Analyst A decided this")
    sign(other, by="Analyst B")
    expect(other.get_by_text("Nothing is waiting")).to_be_visible()
    assert [e["status"] for e in exported(desk, "disputed", "revenue")] == ["rejected", "found"]

    page = first("/findings?case=disputed&status=rejected")
    page.get_by_label("Go back to the machine's EUR 100").check()
    sign(page)
    assert "EUR 100 against" in reader.open("/queue", within="disputed").text
    assert desk.json("report", "disputed")["conflicts"][0]["decision"] is None


def test_the_form_and_its_selection_outlast_a_turn_of_the_page(desk, first):
    page = first("/findings?case=turned&field=total")
    page.locator("rect.word").nth(-2).drag_to(page.locator("rect.word").last)
    page.get_by_label("Reason").fill("See the terms")
    page.get_by_label("Your name").fill("Analyst C")
    follow(page, ".source a:text('Next')")
    expect(page.locator("output")).to_have_text("Reads as EUR 5.00")
    follow(page, "#decide button")
    made = exported(desk, "turned", "total")[0]["decision"]
    assert (made["page"], made["by"], made["reason"]) == (1, "Analyst C", "See the terms")


def test_on_a_phone_no_section_or_cell_is_out_of_sight(at):
    page = at("/findings?case=sought")
    page.set_viewport_size({"width": 390, "height": 800})
    hidden = """all => all.filter(each => each.getBoundingClientRect().right > 390
        || each.scrollWidth > each.clientWidth + 1).map(each => each.textContent)"""
    for key in "fcdrm":  # findings, cases, decisions, runs and the calculator
        keys(page, "g", key)
        assert page.locator("html, .top nav a, .rows td").evaluate_all(hidden) == []


def test_no_cookie_reaches_a_server_on_another_port(at):
    sent = []

    class Neighbour(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            sent.append(self.headers.get("Cookie"))
            self.send_error(404)

    context = at("/runs").context
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        threading.Thread(target=neighbour.serve_forever, args=[0.01], daemon=True).start()
        context.new_page().goto(f"http://127.0.0.1:{neighbour.server_port}/")
        neighbour.shutdown()
    assert context.cookies()
    assert set(sent) == {None}


@pytest.mark.parametrize(
    ("case", "field", "lost", "left"),
    [
        ("lists", "owner", "Gamma Ltd", ["Alpha Ltd", "Beta Ltd", "Alpha Ltd", None]),
        ("tables", "lines.item", "item: Pins, amount: EUR 30.00", ["Bolts", "Nuts", "Bolts", None]),
    ],
)
def test_taking_a_list_spares_what_both_sides_say(desk, reader, case, field, lost, left):
    page = reader.open("/queue/open", within=case, kind="conflict")
    [label] = (each for each in page.tree.iter("label") if f"Rejects {lost} in" in words(each))
    after = reader.decide(page, label.find("input").get("value"))
    assert [each["value"] for each in exported(desk, case, field)] == left
    assert "Conflicts 0" in after.text
