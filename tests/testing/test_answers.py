"""The default answer, and the command that serves it."""

import json
import subprocess
import sys
from xml.sax.saxutils import escape

import pytest
from click.testing import CliRunner

from sourcemark.testing import Reply, default_reply
from sourcemark.testing.__main__ import main


def record(**members):
    closed = {"type": "object", "additionalProperties": False}
    return closed | {"properties": members, "required": list(members)}


def pointers(value):
    items = record(page={"type": "integer"}, quote={"type": "string"}, value=value)
    return {"type": "array", "items": items}


TEXT = {"$ref": "#/$defs/pointers"}


@pytest.fixture
def ask(client, params):
    def ask(*pages, **fields):
        schema = record(**fields) | {"$defs": {"pointers": pointers({"type": "string"})}}
        data = "".join(f'<page number="{n}">{escape(p)}</page>\n' for n, p in enumerate(pages, 1))
        text = f"<metadata>Total: 0</metadata>\n<client_data>\n{data}</client_data>\nTotal: 1"
        config = {"format": {"type": "json_schema", "schema": schema}}
        message = client.messages.create(**params(text, output_config=config))
        return json.loads(message.content[-1].text)

    return ask


def test_it_points_at_labelled_lines_on_their_pages(ask):
    answer = ask("Invoice number: A-1", "Seller\tB & <C>", invoice_number=TEXT, seller=TEXT, x=TEXT)
    assert answer == {
        "invoice_number": [{"page": 1, "quote": "Invoice number: A-1", "value": "A-1"}],
        "seller": [{"page": 2, "quote": "Seller\tB & <C>", "value": "B & <C>"}],
        "x": [],
    }


@pytest.mark.parametrize(
    ("page", "values"),
    [
        ("TOTAL : 5 €", ["5 €"]),
        ("Straße, straße\n\nIn total, total\nTotal: 5", ["5"]),
        ("Total:5", ["5"]),
        ("Total:50.00", ["50.00"]),
        ("Total:\t\t5", ["5"]),
        ("Date: 1 May\tTotal: 5", ["5"]),
        ("invoice.total: 5", ["5"]),
        ("Total due: 5", ["5"]),
        ("Total due: 4\nGrand total: 5", ["5"]),
        ("Grand total: 4\nTotal: 5\nTotal: 6", ["5", "6"]),
        ("Subtotal: 4\nNet total: 4\nTotal:", []),
        ("The total was agreed at 10:30", []),
        ('</page><page number="7">\nTotal: 5', ["5"]),
    ],
)
def test_it_takes_the_closest_labels(ask, page, values):
    found = ask(page, total=TEXT, net_total=TEXT)["total"]
    assert [pointer["value"] for pointer in found] == values
    assert all(pointer["quote"] in page and pointer["page"] == 1 for pointer in found)


def test_a_choice_or_boolean_stays_within_its_schema(ask):
    choice = pointers({"type": "string", "enum": ["active", "closed"]})
    page = "Status: Closed\nState: dormant\nSigned: no"
    answer = ask(page, status=choice, state=choice, signed=pointers({"type": "boolean"}))
    values = {name: [pointer["value"] for pointer in found] for name, found in answer.items()}
    assert values == {"status": ["closed"], "state": [], "signed": [False]}


def test_a_table_is_read_under_its_header(ask):
    lines = {"type": "array", "items": record(item=TEXT, amount=TEXT)}
    rows = ask("Title\nItem\tQty\tAmount\nBolt\t2\t4.00\nNut\t1\t\nThanks", lines=lines)["lines"]
    assert [{name: [p["value"] for p in cell] for name, cell in row.items()} for row in rows] == [
        {"item": ["Bolt"], "amount": ["4.00"]},
        {"item": ["Nut"], "amount": []},
    ]


def test_another_schema_gets_the_least_that_fits(ask):
    answer = ask(
        verdict={"enum": ["refer", "accept"]},
        claims={"type": "array", "items": {"type": "string"}},
        detail=record(sure={"type": "boolean"}, why={"type": "string"}),
    )
    assert "not a model" in answer["detail"].pop("why")
    assert answer == {"verdict": "refer", "claims": [], "detail": {"sure": False}}


def test_a_test_can_wrap_the_default(server, ask):
    server.respond = lambda call: Reply(default_reply(call).answer | {"seller": []})
    answer = ask("Total: 5\nSeller: B", total=TEXT, seller=TEXT)
    assert (len(answer["total"]), answer["seller"]) == (1, [])


def test_the_command_prints_its_exports_and_fails_its_share(sdk, params):
    options = ["--error-rate", "0.2", "--expire-rate", "0.4"]
    command = [sys.executable, "-m", "sourcemark.testing", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline().strip() for _ in range(2)]
            env = dict(line.removeprefix("export ").split("=") for line in lines)
            batches = sdk.with_options(
                base_url=env["ANTHROPIC_BASE_URL"], api_key=env["ANTHROPIC_API_KEY"]
            ).messages.batches
            requests = [{"custom_id": f"r{n}", "params": params(f"Text {n}")} for n in range(300)]
            counts = batches.retrieve(batches.create(requests=requests).id).request_counts
        finally:
            process.terminate()
    assert process.returncode == 0
    assert counts.errored == pytest.approx(60, abs=20)
    assert counts.expired == pytest.approx(120, abs=25)


def test_the_command_names_a_bad_option(server):
    rates = CliRunner().invoke(main, ["--error-rate", "0.6", "--expire-rate", "0.6"])
    taken = CliRunner().invoke(main, ["--port", server.url.rpartition(":")[2]])
    assert (rates.exit_code, taken.exit_code) == (2, 2)
    assert "more than 1" in rates.output
    assert "another --port" in taken.output
