"""The main paths in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from support import paper
from support.desk import SPEC
from support.pages import Analyst, follow, keys, sign, signed

pytestmark = pytest.mark.xdist_group("review-browser")

MARKUP = "<img src=x onerror=alert(1)>\"'{{7*7}}&amp;<script>alert(2)"
DATED = SPEC + '\n[fields.issue_date]\ntype = "date"\nscope = "case"\n'


def test_the_queue_is_worked_by_keyboard_alone(desk, visit):
    desk.write("spec.toml", DATED)
    for case in ("acme", "brill"):
        desk.write(f"inbox/{case}/bill.txt", "Issue date: 03/04/2026\n")
    desk.run()
    page = visit()
    assert "token" not in page.url
    keys(page, "g", "q")
    keys(page, "j", "Enter")
    page.keyboard.press("1")
    page.keyboard.type("A British client")
    page.keyboard.press("Tab")
    page.keyboard.type("Analyst A")
    keys(page, "Enter")
    expect(page.locator("h1")).to_have_text("brill/bill.txt")
    page.keyboard.press("r")
    page.keyboard.type("A draft")
    keys(page, "Control+Enter")
    expect(page.get_by_text("Nothing is waiting for a person")).to_be_visible()
    made = [each["decision"] for each in desk.findings() if each["decision"]]
    assert [(each["action"], each["by"], each["reason"]) for each in made] == [
        ("pick", "Analyst A", "A British client"),
        ("reject", "Analyst A", "A draft"),
    ]


def test_a_quote_is_marked_on_its_page_and_other_words_are_dragged_over(desk, visit):
    second = paper.lines("Total: EUR 120.00", "Amount paid: EUR 45.00", y=100)
    desk.write("inbox/acme/bill.pdf", paper.pdf(paper.lines("Invoice number: INV-1"), second))
    desk.run()
    page = visit(f"/findings/{desk.findings()[1]['id']}")
    mark, picture = page.locator("rect.value"), page.get_by_alt_text("Page 2")
    expect(mark).to_be_in_viewport()
    frame, box = picture.bounding_box(), mark.bounding_box()
    assert (box["y"] + box["height"] / 2 - frame["y"]) / frame["height"] == pytest.approx(
        0.87, abs=0.01
    )

    page.locator("rect.word").nth(-2).drag_to(page.locator("rect.word").last)
    expect(page.locator("output")).to_have_text("Reads as EUR 45.00")
    sign(page)
    expect(page.locator("rect.decided")).to_be_in_viewport()
    decision = desk.findings()[1]["decision"]
    assert (decision["quote"], decision["page"], decision["value"]["amount"]) == (
        "EUR 45.00",
        2,
        "45.00",
    )


def test_words_selected_in_text_are_found_after_emoji_and_in_cells(desk, visit):
    desk.write("inbox/acme/bill.txt", "😀😀 Total: EUR 120.00\nNote\t😀 see 𝒜 QX77 for details\n")
    desk.run()
    page = visit(f"/findings/{desk.findings()[0]['id']}")
    middle = page.locator("td span").last.evaluate("""cell => {
        const range = new Range(), at = cell.textContent.indexOf("QX77");
        range.setStart(cell.firstChild, at);
        range.setEnd(cell.firstChild, at + 4);
        const box = range.getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    }""")
    page.mouse.dblclick(*middle)
    expect(page.locator("output")).to_have_text("Reads as QX77")
    sign(page)
    expect(page.locator("mark.decided")).to_have_text("QX77")


def test_markup_in_a_document_its_name_and_a_reason_stays_text(desk, visit):
    desk.write("spec.toml", DATED)
    folder, script = f"inbox/{MARKUP}", "<script>alert(3)</script><img src=x onerror=alert(4)>"
    text = f"Invoice number: INV-1\nIssue date: 3 May 2026 {MARKUP}\n</pre></mark>{script}\n"
    desk.write(f"{folder}/{MARKUP}.txt", text)
    desk.write(
        f"{folder}/page.html", f"<html><body>{script}<p>Issue date: 4 May 2026</p></body></html>"
    )
    desk.write(f"{folder}/{MARKUP}.pdf", b"%PDF-1.4 broken")
    desk.run()
    page = visit()

    def inert(shown=MARKUP):
        expect(page.locator("main")).to_contain_text(shown)
        assert page.locator("main img, main script").count() == 0

    follow(page, "a.row")
    inert()
    keys(page, "g", "f")
    inert()
    page.get_by_label("Search").fill("INV-1")
    keys(page, "Enter")
    follow(page, "a.row")
    inert(script)
    page.get_by_label("Accept INV-1").check()
    page.locator("mark.value").dblclick()
    expect(page.get_by_label("Accept INV-1")).to_be_checked()
    sign(page, reason=script)
    expect(page.locator(".reason")).to_have_text(script)
    with page.expect_download() as download:
        page.get_by_text("Download the original").click()
    assert download.value.path().read_text() == text

    for key in "dq":
        keys(page, "g", key)
        inert()
    follow(page, "a.row")
    inert()
    follow(page, "a.row:has-text('page.html')")
    inert("4 May 2026")
    keys(page, "g", "c")
    follow(page, "a.row")
    expect(page.locator("h1")).to_have_text(MARKUP)
    page.locator(".unfold summary").first.click()
    expect(page.locator(".unfolded .chain")).to_contain_text("The kept file is the one")
    inert(script)
    follow(page, "text=Timeline")
    inert()


def test_the_least_sure_come_first_and_a_doubted_model_waits_for_a_word(desk, start, tab):
    rows = [{"file": f"acme/{n}.txt", "fields": {"invoice_number": f"D-{n}7"}} for n in range(5)]
    for n in range(6):
        desk.write(f"inbox/acme/{n}.txt", f"Bay: B-{n}\n{'Slip' if n == 5 else 'Docket'}: D-{n}7\n")
    desk.write("truth.jsonl", "\n".join(map(json.dumps, rows)).replace("acme/", "inbox/acme/"))
    old = desk.json("learn", "truth.jsonl", "--spec", "spec.toml", "--workers", 1)["model"]
    desk.run(engine="learned")
    review = start()
    one = Analyst(review)
    queue = one.follow(one.open("/queue"), "Least sure first")
    assert "acme/5.txt" in " ".join(queue.rows()[0])
    item = one.follow(queue, "Start reviewing")
    for _ in range(4):
        item = one.decide(item, "accept")
    page = tab(*signed(review, "/queue"))
    follow(page, "text=Learn from decisions")
    follow(page, "button:text('Train again')")
    expect(page.locator("main")).to_contain_text("It is stored, but not in use")
    expect(page.locator("thead")).to_contain_text(f"Right before ({old})")
    follow(page, "text=Use it anyway")
    expect(page.locator("main")).to_contain_text("It is in use")
    expect(page.locator(".heading")).not_to_contain_text(old)
