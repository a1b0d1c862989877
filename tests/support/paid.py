"""A night whose replies take every road: plain, repaired, given more room, halved and split.

`tests/pipeline/paid-0001.sql.gz` is the ledger that the first format wrote for it, and is never
rewritten.
"""

from sourcemark.testing import Reply, default_reply

SETTINGS = """\
[storage]
keep_originals = false
[run]
max_request_characters = 3000
effort = "low"
locale = "en_GB"
"""
_FILLER = "Filler & <text>. " * 70
DOCUMENTS = {
    "plain.txt": "Invoice number: INV-1\nTotal: £900,000\n",
    "mail.eml": "Subject: Bill\nFrom: a@example.com\n\nInvoice number: INV-2\nTotal: EUR 2.50\n",
    "repaired.txt": "Invoice number: REPAIRED-3\nTotal: EUR 3.50\n",
    "roomy.txt": "Invoice number: ROOMY-4\nTotal: EUR 4.50\n",
    "halved.txt": f"Invoice number: HALVED-5\n{_FILLER}\fTotal: EUR 5.50\nSecond half\n{_FILLER}",
    "split.txt": f"Invoice number: INV-6\n{_FILLER * 2}\fTotal: EUR 6.50\n{_FILLER * 2}",
    "refused.txt": "Invoice number: REFUSED-7\n",
}


def lay_out(desk):
    desk.settings(SETTINGS)
    for name, text in DOCUMENTS.items():
        desk.write(f"inbox/acme/{name}", text)


def respond(call):
    text, cramped = call.text, call.params["max_tokens"] <= 4096
    if ("ROOMY" in text and cramped) or ("HALVED" in text and "Second half" in text):
        return Reply("{", "max_tokens")
    if "REPAIRED" in text and "earlier reply" not in text:
        made_up = {"page": 1, "quote": ["Total: EUR 9.00"], "value": "EUR 9.00"}
        return default_reply(call, total=[made_up])
    return Reply("", "refusal") if "REFUSED" in text else None
