"""Small documents, specs and replies for tests of the proof."""

import json
from decimal import Decimal

from sourcemark.domain.documents import Page
from sourcemark.domain.spec import Field, Spec
from sourcemark.domain.values import Money
from sourcemark.extract.content import Content
from sourcemark.extract.engines.model.reply import parse_reply
from sourcemark.extract.proof.pictures import seen_on
from sourcemark.extract.proof.prove import prove


def document(*pages, locale=None, metadata=None, **options):
    numbered = [p if isinstance(p, Page) else Page(n, p) for n, p in enumerate(pages, 1)]
    return Content(numbered, metadata or {}, locale, **options)


def at(quote, value=None, page=1):
    pieces = [quote] if isinstance(quote, str) else quote
    return {"page": page, "quote": pieces, "value": " ".join(pieces) if value is None else value}


def _in_pieces(pointer):
    return at(pointer["quote"], pointer["value"], pointer["page"])


def reply(**fields):
    """A model's reply, from each field's pointers or each table's rows. Empty is not stated."""
    answers, silent = [], []
    for name, given in fields.items():
        silent += [] if given else [name]
        for number, each in enumerate(given, 1):
            if "quote" in each:
                answers.append({"field": name, "row": 0} | _in_pieces(each))
                continue
            for column, pointers in each.items():
                cell = {"field": f"{name}.{column}", "row": number}
                answers += [cell | _in_pieces(pointer) for pointer in pointers]
                silent.append(f"{name}.{column}")
    answered = {each["field"] for each in answers}
    return {"answers": answers, "not_stated": [name for name in silent if name not in answered]}


def answer(spec, custom_id="first", **fields):
    """A model's reply, parsed. Fields that are not given are not stated."""
    given = reply(**{field.name: [] for field in spec.fields} | fields)
    return parse_reply(json.dumps(given), spec, answered_by="model", custom_id=custom_id)


def proved(content, spec, *answers, failure=None):
    """The findings, after checking what holds for every finding whatever was claimed."""
    findings = prove(content, spec, answers, failure=failure)
    assert {f.field.partition(".")[0] for f in findings} == {
        f.name for f in spec.for_engines.fields
    }
    for finding in findings:
        assert (finding.value is not None) == (finding.status == "found")
        assert (finding.confidence is not None) == (finding.status == "found")
        assert (len(finding.candidates) > 1) == (finding.status == "ambiguous") or seen_on(finding)
        if (cited := finding.citation) or finding.status == "found":
            assert cited.quote == content.page(cited.page).text[cited.start : cited.end]
            assert cited.words in cited.quote
    return findings


def finding(content, kind, *pointers, **options):
    """The finding for a spec of one field."""
    content = document(content) if isinstance(content, str) else content
    spec = Spec("test", (Field("fact", kind, **options),))
    (only,) = proved(content, spec, answer(spec, fact=list(pointers)))
    return only


def euros(amount):
    return Money(Decimal(amount), "EUR")
