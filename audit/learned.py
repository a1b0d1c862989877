"""Why a learned model pointed where it did. It is worked out again, as no finding stores it."""

from contextlib import suppress

import orjson

from sourcemark.audit.checks import MALFORMED, pages_of
from sourcemark.domain.decisions import as_answered
from sourcemark.domain.spec import Spec
from sourcemark.extract.content import Content
from sourcemark.extract.engines.learned import answered, choose, loaded, pick_of
from sourcemark.extract.engines.learned.candidates import Search
from sourcemark.extract.engines.learned.model import VERSION, weighed
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import evidence
from sourcemark.ledger.queries.evidence import DocumentEvidence
from sourcemark.ledger.records import Record

_MOST_FEATURES = 8


def model_of(db: Db, finding: Record) -> Record | None:
    """The sealed row of the model that answered, unless none did or it was erased."""
    return next(iter(evidence.having(db, "models", "name", [finding["answered_by"] or ""])), None)


def weighing(
    stored: Record, gathered: DocumentEvidence, spec: Record | None, finding: Record
) -> Record:
    """It has no features if this version of Sourcemark would not point at the same words."""
    shown = {"name": stored["name"], "trained_at": stored["at"], "examples": []}
    shown |= {"probability": None, "features": []}
    with suppress(*MALFORMED):  # a check says what is wrong
        shown["examples"] = [each["sha256"] for each in orjson.loads(stored["examples"])]
        model, was, reading = loaded(stored["body"]), as_answered(finding), gathered["reading"]
        if not (spec and reading and model.version == VERSION):
            return shown
        metadata, locale = orjson.loads(reading["metadata"]), gathered["document"]["locale"]
        content = Content(pages_of(gathered), metadata, locale)
        search, picked = choose(Search(content, Spec.from_json(spec["body"])), model)
        for now in answered(search, picked, model, stored["name"]).findings or ():
            place = {"field": now.field, "row": now.row, **now.to_json("page", "start", "end")}
            if place.items() <= was.items() and (pick := pick_of(now, picked)):
                groups = pick.option.groups if pick.option else ()
                features = weighed(model.weights[now.field], groups)[:_MOST_FEATURES]
                shown["features"] = [{"feature": name, "weight": by} for name, by in features]
                shown["probability"] = now.probability
    return shown
