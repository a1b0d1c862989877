"""The cost calculator. The sizes, the prices and the arithmetic are those of `estimate`."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse

from sourcemark.batches.cost.estimate import Workload
from sourcemark.batches.endpoint import configured_endpoint
from sourcemark.domain.messages.models import cache_minimum
from sourcemark.ledger.store import runs
from sourcemark.pipeline.operations.estimate import SAMPLED_DOCUMENTS, priced, sampled_sizes
from sourcemark.pipeline.options import RunOptions
from sourcemark.web.forms import whole_numbers
from sourcemark.web.visit import Visit

router = APIRouter()

MODELS = ("claude-haiku-5-5", "claude-sonnet-5-5", "claude-opus-5-5")
_SIZES = ("requests", "shared", "input", "output", "hit_rate")


@router.get("/calculator")
def calculator(visit: Visit, model: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
    db, run, settings = visit.db, visit.run, visit.site.settings
    endpoint = run.options["endpoint"] or configured_endpoint(settings.service)
    options = RunOptions.model_validate(run.options | {"endpoint": endpoint})
    spec, counts = runs.spec_of(db, run), runs.sizes(db, run.id)
    entered = {name: visit.request.query_params.get(name, "") for name in _SIZES}
    if not all(entered.values()):
        own = sampled_sizes(db, run, spec, options, counts["document"])
        entered = {name: text or f"{own[name]:,}" for name, text in entered.items()}
    model = model.strip() or options.model
    shown: dict[str, Any] = {"run": run, "entered": entered, "model": model}
    shown |= {"documents": counts["document"], "sample": SAMPLED_DOCUMENTS}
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
