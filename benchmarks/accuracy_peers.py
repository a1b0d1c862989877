"""What accuracy.py compares with: an afternoon's regular expressions, and invoice2data."""

import logging
import re
from functools import cache

from dateutil import parser

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    rf"\b(?:\d{{4}}-\d\d-\d\d|\d\d?[/.-]\d\d?[/.-]\d{{2,4}}|{_MONTH} \d\d? ?, \d{{4}}"
    rf"|\d\d?(?:st|nd|rd|th)?[ /-](?:day of )?{_MONTH},?[ /-]\d{{2,4}})",
    re.IGNORECASE,
)
_TOTAL = re.compile(
    r"(?:total|totaal|gesamtbetrag|bruttosumme).*?(-?\d[\d.,]*[.,]\d\d)\b", re.IGNORECASE
)


def by_regex(text, locale):
    """The first date, and the largest amount that follows a word for "total"."""
    date = None
    for written in _DATE.findall(text):
        day_first = locale != "en_US" and not written[:4].isdigit()
        try:
            date = parser.parse(written, dayfirst=day_first, fuzzy=True).date().isoformat()
        except ValueError:
            continue
        break
    amounts = [re.sub(r"[.,]", "", a[:-3]) + "." + a[-2:] for a in _TOTAL.findall(text)]
    total = {"amount": max(amounts, key=float), "currency": None} if amounts else None
    return dict.fromkeys(("issue_date", "agreement_date", "effective_date"), date) | {
        "total": total
    }


@cache
def _templates():
    from invoice2data.extract.loader import read_templates

    logging.getLogger("invoice2data").setLevel(logging.CRITICAL)
    return read_templates()


def by_invoice2data(path):
    """invoice2data with the templates that it ships, each of which is for one vendor."""
    from invoice2data import extract_data

    reader = None if path.suffix == ".pdf" else "tesseract"
    try:
        found = extract_data(str(path), _templates(), reader) or {}
    except OSError:  # its OCR needs ImageMagick and Poppler
        found = {}
    amount, date = found.get("amount"), found.get("date")
    return {
        "invoice_number": str(found.get("invoice_number", "")).lstrip("#") or None,
        "issue_date": date.date().isoformat() if date else None,
        "total": {"amount": f"{amount:.2f}", "currency": None} if amount else None,
        "seller": found.get("issuer"),
    }
