"""The cost calculator. The prices and the arithmetic are those of `estimate`."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from sourcemark.batches.cost.estimate import Workload, scenarios
from sourcemark.domain.decisions import as_answered
from sourcemark.domain.keys import dumps
from sourcemark.domain.models import cache_minimum
from sourcemark.domain.spec import Spec
from sourcemark.domain.wire import (
    CHARACTERS_PER_TOKEN,
    message_tokens,
    prefix_tokens,
)
from sourcemark.extract.engines.model.engine import ModelEngine
from sourcemark.ledger.queries import findings, listings
from sourcemark.ledger.queries.costs import cache_hits, shared_tokens
from sourcemark.ledger.store import jobs, runs
from sourcemark.ledger.store.requests import attempts
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.stages.extract.worker import settle
from sourcemark.web.forms import whole_numbers
from sourcemark.web.visit import PAGE_SIZE, Visit, Visitor

router = APIRouter()

MODELS = ("claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5")
_SIZES = ("requests", "shared", "input", "output", "hit_rate")
_SAMPLED_DOCUMENTS = 10


@router.get("/calculator")
def calculator(visit: Visit, model: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
    asked, settings = visit.request.query_params, visit.site.settings
    recent = listings.newest_runs(visit.db, PAGE_SIZE)
    summaries = listings.sealed_summaries(visit.db, [*recent, visit.run])
    run = visit.run
    if "run" not in asked:  # the run that sent most says most of sizes
        run = max([run, *recent], key=lambda each: _sent(summaries.get(each.id)))
    summary = summaries.get(run.id)
    spec, measured = runs.spec_of(visit.db, run), _sent(summary) > 0
    entered = {name: asked.get(name, "") for name in _SIZES}
    if not all(entered.values()):
        own = _measured(run, spec, summary) if summary and measured else _sampled(visit, run, spec)
        entered = {name: text or f"{own[name]:,}" for name, text in entered.items()}
    model = model.strip() or run.options["model"]
    shown: dict[str, Any] = {
        "run": run,
        "entered": entered,
        "model": model,
        "summary": summary,
        "measured": measured,
    }
    try:
        sizes = whole_numbers(entered)
        if sizes["hit_rate"] > 100:
            raise ValueError("the hit rate is a percentage, from 0 to 100")
    except ValueError as fault:
        return visit.page("calculator.html", 422, **shown, fault=str(fault))
    count = sizes["requests"]
    work = Workload(count, sizes["shared"], count * sizes["input"], count * sizes["output"])
    geo, endpoint = settings.service.inference_geo, run.options["endpoint"] or ""
    us_only = geo == "us" if geo else attempts.ran_in_us(visit.db, endpoint)
    costs = {
        name: scenarios(
            work,
            name,
            settings.price_list(),
            warm_from=settings.batches.warm_from,
            us_only=us_only,
            hit_rate=sizes["hit_rate"] / 100,
        )
        for name in dict.fromkeys((model, *MODELS, *settings.prices))
    }
    uncached = [name for name in costs if work.shared_tokens < cache_minimum(name)]
    return visit.page("calculator.html", **shown, fault=None, costs=costs, uncached=uncached)


def _sent(summary: dict[str, Any] | None) -> int:
    """How many requests the run's tokens are spread over. A retry counts with its first try."""
    if not summary or not summary["cost"]["output_tokens"]:
        return 0
    return max(int(summary["requests"]["sent"] - summary["requests"]["retried"]), 1)


def _engine(run: Run) -> ModelEngine:
    """The run's own, or what it would be with a model. Nothing is sent under it."""
    return RunOptions.model_validate(run.options | {"endpoint": "none"}).model_engine()


def _measured(run: Run, spec: Spec, summary: dict[str, Any]) -> dict[str, int]:
    cost, count = summary["cost"], _sent(summary)
    cached = round(shared_tokens(cost) / count)
    own = round(cost["input_tokens"] / count)
    shared = cached or min(prefix_tokens(_engine(run).envelope(spec)), own)
    hits = cache_hits(cost)
    return {
        "requests": count,
        "shared": shared,
        "input": own if cached else own - shared,
        "output": round(cost["output_tokens"] / count),
        "hit_rate": 100 if hits is None else round(hits * 100),
    }


def _sampled(visit: Visitor, run: Run, spec: Spec) -> dict[str, int]:
    """Sizes from the requests that a few of the documents would make, and from their findings."""
    engine, sample = _engine(run), listings.sample(visit.db, run, _SAMPLED_DOCUMENTS)
    loaded = list(jobs.load(visit.db, None, [each.job_id for each in sample]))
    results = settle(engine, spec.to_json(), loaded)
    needs = [each for result in results if isinstance(result, list) for each in result]
    found = findings.of_run(visit.db, run, documents=[e.document_id for e in sample], detail=True)
    replies = (
        {key: f[key] for key in ("field", "row", "page", "quote", "written")}
        if f["quote"]
        else f["field"]
        for f in map(as_answered, found)
    )
    per_request = CHARACTERS_PER_TOKEN * max(len(needs), 1)
    return {
        "requests": round(listings.size(visit.db, run.id) * len(needs) / max(len(loaded), 1)),
        "shared": prefix_tokens(engine.envelope(spec)),
        "input": round(sum(map(message_tokens, needs)) / max(len(needs), 1)),
        "output": round(sum(len(dumps(each)) for each in replies) / per_request),
        "hit_rate": 100,
    }
