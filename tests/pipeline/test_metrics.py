"""The last night's metrics, as Prometheus reads them."""

from prometheus_client.parser import text_string_to_metric_families

from sourcemark.cases.search import DOUBTS
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.night import alone


def scraped(desk):
    text = desk.cli("metrics").stdout
    assert "acme" not in text and desk.folder.name not in text
    return {
        " ".join([each.name.removeprefix("sourcemark_"), *each.labels.values()]): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }


def take(night, summary):
    with night.ledger.reading() as db:
        number = runs.find(db, summary.run).id
    night.take(number)
    return number


def test_they_follow_the_night_and_no_run_by_hand(desk, server, database):
    with Ledger(desk.workspace):
        assert scraped(desk) == {"night_unfinished": 0}
    desk.bills(2)
    desk.write("inbox/acme/scan.pdf", "%PDF-1.4 broken")
    desk.write("inbox/acme/two.txt", "Invoice number: A-1\nTotal: EUR 1,234\n")
    with alone(desk.workspace) as night:
        server.hold()
        take(night, desk.run(engine="batch", no_wait=True))
        during = scraped(desk)
        server.release()
        summary = desk.run(engine="batch")
        night.end(take(night, summary))
    desk.bills(5)
    desk.run()

    after = scraped(desk)
    assert "night_age_seconds" not in during and 0 < after["night_age_seconds"] < 300
    assert (during["night_unfinished"], after["night_unfinished"]) == (1, 0)
    assert (during["request_queue_length"], after["request_queue_length"]) == (3, 0)
    assert during["night_status waiting"] == after["night_status partial"] == 1
    assert during["night_documents pending"] == after["night_documents succeeded"] == 3
    assert after["night_documents unreadable"] == 1
    standings = [each["confidence"] or each["status"] for each in desk.findings(summary.run)]
    assert after["review_queue_length"] == sum(each in DOUBTS for each in standings) > 0
    assert after["night_cost_usd"] == float(summary.cost["usd"]) > 0
    assert {"name": "sourcemark_night_unfinished", "value": 0} in desk.json("metrics")
