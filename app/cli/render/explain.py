"""A finding's or an attempt's story, for a person."""

from typing import Any

from rich.text import Text

from sourcemark.audit.checks import MALFORMED
from sourcemark.cli.render.terminal import console, say, say_unlisted, show_table
from sourcemark.domain.keys import Json, dumps
from sourcemark.domain.requests import Reply
from sourcemark.exports.escape import plain
from sourcemark.exports.findings.columns import value_text
from sourcemark.exports.text import counted
from sourcemark.ledger.queries.costs import prompt_tokens

_MOST_ROWS = 40
_STYLES = {"verified": "green", "broken": "bold red"}


def show(story: Json, *, full: bool) -> None:
    if finding := story["finding"]:
        say(f"{_field(finding)}: {plain(_value(finding))}", "bold")
        _line("Standing", _standing(finding))
        _line("Why", not finding["decision"] and finding["reason"])
        _decision(finding["decision"])
        if machine := finding["machine"]:
            _line("Machine", f"{_value(machine)} ({_standing(machine)})")
        _line("Answered by", finding["answered_by"])
    else:
        say(f"{story['kind'].capitalize()} {plain(story['id'])}", "bold")
    replaced = "" if story["current"] else "; a rerun has since replaced this finding"
    _line("Run", f"{story['run']}, now at revision {story['revision']}{replaced}")
    if spec := story["spec"]:
        _line("Spec", f"{spec['name']}, version {spec['version'][:12]}")
    for document in story["documents"][:_MOST_ROWS]:
        _document(document)
    for record in story["records"]:
        _record(record)
    if story["context"]:
        _context(story["context"])
    if story["normalisation"]:
        _normalisation(story["normalisation"])
    if story["model"]:
        _model(story["model"])
    if story["findings"] and not finding:
        _findings(story["findings"])
    if story["attempts"]:
        _attempts(story, full=full)
    _links(story["links"])


def _line(label: str, text: object) -> None:
    if text:
        say(f"  {label:<12} {plain(text)}")


def _heading(text: str) -> None:
    say()
    say(text, "bold")


def _field(finding: Json) -> str:
    return plain(finding["field"] + ("" if finding["row"] is None else f", row {finding['row']}"))


def _value(finding: Json) -> str:
    candidates = " or ".join(str(value_text(each)) for each in finding["candidates"])
    return value_text(finding["value"]) or candidates or "no value"


def _standing(finding: Json) -> str:
    return ", ".join(filter(None, [finding["status"], finding["confidence"]])).replace("_", " ")


def _decision(decision: Json | None) -> None:
    if decision:
        value = value_text(decision["value"]) or "no value"
        _line(
            "Decision", f"{decision['action']} ({value}), by {decision['by']} at {decision['at']}"
        )
        _line("", decision["reason"])
        _line("", decision["quote"] and f"page {decision['page']}: {decision['quote']}")


def _document(document: Json) -> None:
    _heading(f"Document {plain(document['document'])}")
    _line("Case", document["case"])
    _line("File", document["location"])
    _line("SHA-256", document["sha256"])
    read = f"as {document['format']}, at {document['read_at']}" if document["format"] else None
    _line("Read", read)
    for cut in document["cuts"]:
        made = cut["decision"]
        by = [f"decided by {made['by']} at {made['at']} ({made['reason']})"] if made else []
        _line("Cut", f"before page {cut['before_page']}: {'; '.join(by + cut['evidence'])}")
    _line("Kept at", document["original"])
    _line("Published", document["published"])
    _line("URL", document["url"])
    if document["state"] != "succeeded":
        _line(document["state"].capitalize(), document["reason"] or "not answered yet")


def _record(record: Json) -> None:
    if record["purpose"]:
        _line("Asked for", f"a {record['purpose']} of the case {record['case']}")
    if not isinstance(body := record["body"], dict):
        return
    _heading(f"Verdict: {plain(body['verdict'] or 'none')}" if "verdict" in body else "Claims")
    _line("Failed", body.get("reason"))
    for sentence in body.get("reasons") or body.get("claims") or ():
        say(f"  {plain(sentence['text'])}")
        say(f"    {plain(', '.join(sentence.get('finding_ids') or sentence['source_ids']))}", "dim")


def _context(context: Json) -> None:
    sheet = f" (sheet {plain(context['sheet'])})" if context["sheet"] else ""
    _heading(f"Page {context['page']}{sheet}{', read by OCR' * context['ocr']}")
    before, quote, after = (plain(context[k], lines=True) for k in ("before", "quote", "after"))
    text = Text.assemble((before, "dim"), (f"»{quote}«", "bold"), (after.rstrip(), "dim"))
    for line in text.split():
        console().print(Text("  │ ") + line, soft_wrap=True)


def _normalisation(normalised: Json) -> None:
    _heading("From words to value")
    _line("Written", normalised["written"])
    _line("Read as", _value(normalised))
    _line("How", normalised["basis"])
    locale = f"locale {normalised['locale']}" if normalised["locale"] else "no locale given"
    _line("By", f"normaliser {normalised['normaliser']}, {locale}")


def _model(model: Json) -> None:
    _heading(f"Model {plain(model['name'])}")
    _line("Trained", f"at {model['trained_at']}, on {counted(len(model['examples']), 'example')}")
    _line("Probability", model["probability"] is not None and f"{model['probability']:.1%}")
    for each in model["features"]:
        _line(f"{each['weight']:+.2f}", each["feature"])


def _findings(findings: list[Json]) -> None:
    say()
    rows = [(each["id"], _field(each), _value(each), _standing(each)) for each in findings]
    show_table(("Finding", "Field", "Value", "Standing"), rows[:_MOST_ROWS], whole=["Finding"])
    say_unlisted(len(rows), _MOST_ROWS)


def _attempts(story: Json, *, full: bool) -> None:
    for envelope in story["envelopes"]:
        _heading(f"System prompt for {plain(envelope['model'])}")
        _line("SHA-256", envelope["system_sha256"])
        if full:
            _block(envelope["system"])
            _line("Parameters", dumps(envelope["parameters"]))
    messages = {request["key"]: request["message"] for request in story["requests"]}
    for number, attempt in enumerate(story["attempts"], 1):
        _heading(f"Attempt {number}, {plain(attempt['custom_id'])}: {plain(attempt['outcome'])}")
        route = f"in batch {attempt['batch']}" if attempt["batch"] else f"by {attempt['engine']}"
        _line("Sent", f"{attempt['at']} to {attempt['model']}, {route}")
        _line("By", f"run {attempt['run']}, Sourcemark {attempt['software']}")
        _line("With", full and attempt["sent_with"] and dumps(attempt["sent_with"]))
        _line("Why", attempt["reason"])
        _line("Cost", attempt["answered_at"] and _cost(attempt["cost"]))
        if full and (message := messages.pop(attempt["request"], None)):
            say("  Message")
            _block(message)
        if full and attempt["reply"]:
            say("  Reply")
            _block(_said(attempt["reply"]))
    if not full:
        say("  --full shows each prompt and reply.", "dim")


def _cost(cost: Json) -> str:
    usd = "unknown" if cost["usd"] is None else f"${cost['usd']}"
    return f"{usd}; {prompt_tokens(cost):,} tokens in, {cost['output_tokens']:,} out"


def _said(reply: Any) -> str:
    try:
        return Reply.of(reply).text
    except MALFORMED:  # an error, not a message
        return dumps(reply)


def _block(text: str) -> None:
    say("\n".join(f"  │ {line}" for line in text.split("\n")))


def _links(links: list[Json]) -> None:
    _heading("Checks")
    sound = [link for link in links if link["status"] == "verified"]
    for name in dict.fromkeys(link["name"] for link in sound):
        own = [link for link in sound if link["name"] == name]
        detail = own[0]["detail"] if len(own) == 1 else counted(len(own), "check")
        say(f"  verified   {name}: {plain(detail)}", _STYLES["verified"])
    for link in links:
        if link["status"] != "verified":
            words = plain(f"{link['name']}: {link['place']}: {link['detail']}")
            say(f"  {link['status'].upper():<10} {words}", _STYLES.get(link["status"], "yellow"))
