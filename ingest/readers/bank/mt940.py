"""SWIFT MT940 and MT942 statements, in the dialects that the `mt-940` library knows."""

import io
import logging
import re
from typing import Any

import mt940

from sourcemark.domain.documents import Page
from sourcemark.ingest.readers import ReaderOutput
from sourcemark.ingest.readers.bank.statements import TITLE, joined
from sourcemark.ingest.readers.encoding import decode
from sourcemark.ingest.readers.lines import one_line
from sourcemark.ingest.readers.summary import SummaryPage, figure, summarised

# The library would log each line that it cannot parse.
logging.getLogger("mt940").setLevel(logging.CRITICAL + 1)

_BEFORE_FIRST_TAG = re.compile(r"(?:\{4:|^[\s\x01]+)(?=:20:)", re.MULTILINE)
_BALANCE = r":6[0245][FM]?:[CD]\d{6}"
# Outside Germany, a structured :86: is a run of /CODE/value.
_CODES = "TRTP|EREF|MARF|CSID|PREF|RTRN|CNTP|REMI|PURP|ULT[CDB]|NAME|IBAN|BIC|BENM|ORDP|ADDR|ISDT"
_CODED = re.compile(rf"/({_CODES})/(.*?)(?=/(?:{_CODES})/|$)")


def read(data: bytes) -> ReaderOutput:
    text = decode(data)
    source = ReaderOutput([Page(1, text)])
    try:
        lines = io.StringIO(_mended(text))
        statements = list(map(_summary, mt940.parse_statements(lines, options=mt940.Options.all())))
    except (RuntimeError, ValueError, ArithmeticError):
        statements = []
    entries = len(re.findall(r"(?:^|@@):61:", text, re.MULTILINE))
    if not statements or sum(len(each.rows) for each in statements) != entries:
        source.lacks("a line is not valid MT940, so the file was read only as text")
        return source
    if ":60" in (last := text.rpartition(":20:")[2]) and ":62" not in last:
        source.lacks("the last statement has no closing balance, so the file may be cut short")
    return summarised("MT940", joined(statements), source)


def _mended(text: str) -> str:
    """The file as the library needs it: out of SWIFT's envelope, a currency in each balance."""
    text = _BEFORE_FIRST_TAG.sub("\n", text).replace("@@:", "\n:")
    if named := re.search(rf"{_BALANCE}([A-Z]{{3}})", text):
        text = re.sub(rf"{_BALANCE}(?=\d)", rf"\g<0>{named[1]}", text)
    return text if ":20:" in text else f":20:-\n{text.lstrip()}"


def _summary(statement: Any) -> SummaryPage:
    given, currency = statement.data, statement.currency or ""
    facts = {"Account": [one_line(given.get("account_identification") or "")]}
    for side, label in (("opening", "Period start"), ("closing", "Period end")):
        stated = (given.get(f"{kind}{side}_balance") for kind in ("final_", "intermediate_", ""))
        balance = next(filter(None, stated), None)
        facts[label] = [balance.date.isoformat()] if balance else []
        facts[f"{side.title()} balance"] = [_money(balance.amount, currency)] if balance else []
    facts["Currency"] = [currency]
    facts = {label: list(filter(None, values)) for label, values in facts.items()}
    return SummaryPage(TITLE, facts, [_row(entry.data, currency) for entry in statement])


def _money(amount: Any, currency: str) -> str:
    return figure(f"{amount.amount:f}", amount.currency or currency)


def _row(entry: dict[str, Any], currency: str) -> dict[str, str]:
    details = entry.get("transaction_details") or ""
    coded = dict(_CODED.findall(details.replace("\n", "")))
    party = entry.get("applicant_name") or coded.get("NAME")
    party = party or "".join(coded.get("CNTP", "").split("/")[2:3])  # account/bank/name/town
    remittance = re.sub(r"^(?:USTD|STRD/\w*)/+", "", coded.get("REMI", "")).strip("/")
    own = (entry.get("customer_reference") or "").replace("NONREF", "")
    reference = entry.get("purpose") or remittance or details or entry.get("posting_text") or own
    return {
        "Date": (entry.get("entry_date") or entry["date"]).isoformat(),
        "Value date": entry["date"].isoformat(),
        "Amount": _money(entry["amount"], currency),
        "Party": one_line(party.strip("/")),
        "Reference": one_line(reference),
    }
