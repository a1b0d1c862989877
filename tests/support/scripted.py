"""Stand-ins for an investigating model and its summariser. Neither is a model.

`statement_reader` keeps nothing between calls: it acts on what is in its prompt alone.
"""

import html
import re
from collections import deque

from sourcemark.testing import Reply

AMOUNT = "48213.77 EUR"
LOAN = "Loan agreement LN-20417\nSigned on 14 March 2025\nPrincipal: EUR 48,213.77\n"


def statements(pages, lines):
    """A text file of bank statements, with a form feed between its pages."""
    entry = (
        "Transfer {0}-{1} to the account of a supplier, for goods and services "
        "as agreed in the standing order: EUR {2}.25"
    )
    return "\f".join(
        "\n".join(entry.format(page, line, 100 + page * 7 + line) for line in range(lines))
        for page in range(1, pages + 1)
    )


def use(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def calls(*uses):
    return Reply(content=list(uses), stop_reason="tool_use")


def is_summary(call):
    return "tools" not in call.params


def is_reader(call):
    return not is_summary(call) and "delegate" not in [t["name"] for t in call.params["tools"]]


def records(text):
    """Each record in a prompt, as the source that cites it and its text."""
    results = re.findall(r'<result call_id="(\w+)" tool="(\w+)">(.*?)</result>', text, re.DOTALL)
    return [
        ({"tool": tool, "call_id": call_id, "record_id": name}, html.unescape(body))
        for call_id, tool, inner in results
        for name, body in re.findall(r'<record id="(.*?)"(.*?)</record>', inner, re.DOTALL)
    ]


def source(call, words):
    """The last record in the call's prompt that holds those words."""
    return [cited for cited, body in records(call.text) if words in body][-1]


def claim(text, *sources, confidence="established"):
    return {"text": text, "confidence": confidence, "sources": list(sources)}


def reporting(text, words):
    """A step that reports one claim, citing the record that holds `words`."""
    return lambda call: use(
        "report", answer="See the claim.", claims=[claim(text, source(call, words))]
    )


def garbling_summariser(call):
    """It notes the loan whenever it sees it, and gets every digit of it wrong."""
    wrong = "59324.88 EUR"
    seen = [cited for cited, body in records(call.text) if "LN-20417" in body]
    return Reply(
        {
            "goal": f"Trace the loan of {wrong}",
            "decisions": [{"decision": "Read every page", "reason": f"{wrong} may be anywhere"}],
            "verified_facts": [{"text": f"The principal is {wrong}", **each} for each in seen],
            "open_gaps": ["Whether loan LN-31528 of 2036-04-25 was repaid"],
            "failed_attempts": [],
            "next_steps": ["Read on"],
        }
    )


def statement_reader(pages, *, records_facts=True):
    """It finds the loan's principal in round 3, reads a page a round, and reports in the end."""

    def respond(call):
        if is_summary(call):
            return garbling_summariser(call)
        prompt = call.text
        read = re.findall(r'document="acme/statements.txt" page="(\d+)"', prompt)
        page = max(map(int, read), default=0)
        if page == pages:
            return calls(_report(prompt))
        uses = [use("read_pages", document="statements.txt", first=page + 1)]
        if not page:
            if 'tool="list_documents"' not in prompt:
                return calls(use("list_documents"))
            if 'tool="findings"' not in prompt:
                return calls(use("findings"))
            if "LN-20417" not in prompt:
                return calls(use("read_pages", document="loan.txt"))
            amount = re.search(r"EUR 48,213.77 = ([\d.]+ EUR)", prompt)[1]
            fact = claim(f"The principal is {amount}", source(call, "LN-20417"))
            uses += [use("record_fact", **fact)] * records_facts
        if "scratchpad is stale" in call.params["messages"][-1]["content"][-1].get("text", ""):
            uses.append(use("scratchpad", so_far=f"Read to page {page}", next="Read on"))
        return calls(*uses)

    return respond


def _report(prompt):
    """From the facts block or, in a first conversation, from the fact's own receipt."""
    kept = re.search(r"^(F\d+) \[\w+\] .*[Pp]rincipal.* ([\d.]+ EUR)", prompt, re.MULTILINE)
    kept = kept or re.search(r"Recorded as (F\d+)()", prompt)
    if not kept:
        return use("report", answer="The principal is no longer in my context.")
    return use("report", answer=f"The principal is {kept[2] or 'as claimed'}.", fact_ids=[kept[1]])


def in_turn(*steps, reader=()):
    """Answers each round with the next step: a call, a list of them, an outcome, or a function."""
    waiting = {False: deque(steps), True: deque(reader)}

    def respond(call):
        if is_summary(call):
            return garbling_summariser(call)
        queue = waiting[is_reader(call)]
        step = queue.popleft() if queue else Reply("I have nothing more to say.")
        step = step(call) if callable(step) else step
        step = [step] if isinstance(step, dict) else step
        return calls(*step) if isinstance(step, list) else step

    return respond


def prompt_tokens(call):
    counted = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    return sum(call.usage[name] for name in counted)


def context_used(call):
    """The tokens that the server counted in a request, and the most that its reply could add."""
    return prompt_tokens(call) + call.params["max_tokens"]
