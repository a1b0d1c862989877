"""The cost calculator. The sizes, the prices and the arithmetic are those of `estimate`."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from sourcemark.batches.cost.estimate import Workload
from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.domain.documents import Page
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.messages.models import cache_minimum
from sourcemark.domain.messages.wire import message_tokens
from sourcemark.domain.pictures import Picture
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Engine
from sourcemark.ingest.pictures import LONGEST_SIDE
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import listings
from sourcemark.ledger.records import Job
from sourcemark.ledger.store import jobs, runs
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.learned_model import equipped
from sourcemark.pipeline.operations.estimate import priced, workload
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.stages.extract.worker import settle
from sourcemark.web.forms import whole_numbers
from sourcemark.web.visit import Visit

router = APIRouter()

MODELS = ("claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5")
_SIZES = ("requests", "shared", "input", "output", "hit_rate")
_SAMPLED_DOCUMENTS = 50
_A4 = (LONGEST_SIDE * 210 // 297, LONGEST_SIDE)


@router.get("/calculator")
def calculator(visit: Visit, model: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
    db, run, settings = visit.db, visit.run, visit.site.settings
    endpoint = run.options["endpoint"] or configured_endpoint(settings.service)
    options = RunOptions.model_validate(run.options | {"endpoint": endpoint})
    spec, counts = runs.spec_of(db, run), runs.sizes(db, run.id)
    entered = {name: visit.request.query_params.get(name, "") for name in _SIZES}
    if not all(entered.values()):
        own = _sampled(db, run, spec, options, counts["document"])
        entered = {name: text or f"{own[name]:,}" for name, text in entered.items()}
    model = model.strip() or options.model
    shown: dict[str, Any] = {"run": run, "entered": entered, "model": model}
    shown |= {"documents": counts["document"], "sample": _SAMPLED_DOCUMENTS}
    shown["verdicts"] = counts["case"] if spec.verdict else 0
    try:
        sizes = whole_numbers(entered)
        if sizes["hit_rate"] > 100:
            raise ValueError("the hit rate is a percentage, from 0 to 100")
    except ValueError as fault:
        return visit.page("calculator.html", 422, **shown, fault=str(fault))
    count = sizes["requests"]
    work = Workload(count, sizes["shared"], count * sizes["input"], count * sizes["output"])
    costs = {
        name: priced(db, work, options, settings, name, sizes["hit_rate"] / 100)
        for name in dict.fromkeys((model, *MODELS, *settings.prices))
    }
    uncached = [name for name in costs if work.shared_tokens < cache_minimum(name)]
    return visit.page("calculator.html", **shown, fault=None, costs=costs, uncached=uncached)


def _sampled(db: Db, run: Run, spec: Spec, options: RunOptions, documents: int) -> dict[str, int]:
    """Sizes from the requests that some of the documents would make if they were new."""
    sample = listings.sample(db, run, _SAMPLED_DOCUMENTS)
    loaded = [_as_new(job, spec) for job in jobs.load(db, None, [each.job_id for each in sample])]
    engine: Engine = options.model_engine()
    with suppress(ConfigError):  # if its learned model was erased, every document is priced
        engine = equipped(db, options.make_engine()) if options.fallback_engine else engine
    results = (each for each in settle(engine, spec.to_json(), loaded) if isinstance(each, list))
    lengths = {need.key: message_tokens(need) for own in results for need in own if need.affordable}
    work, _ = workload(db, options, spec, list(lengths.values()) or [0])
    return {
        "requests": round(documents * len(lengths) / max(len(sample), 1)),
        "shared": work.shared_tokens,
        "input": round(work.input_tokens / work.requests),
        "output": work.output_tokens // work.requests,
        "hit_rate": 100,
    }


def _as_new(job: Job, spec: Spec) -> Job:
    """A run without a model drew no pictures, so an A4 page stands in for each."""
    shown = filter(spec.shows, map(Page.from_json, orjson.loads(job.pages)))
    blank = (Picture(page.number, job.reading.sha256, *_A4, 0) for page in shown)
    return replace(job, outcomes={}, pictures=job.pictures or tuple(blank))
