"""What a run would send and cost. It reads the files, so the run that follows need not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from sourcemark.batches.cost.estimate import Caching, Workload, scenarios
from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import Page
from sourcemark.domain.errors import ConfigError
from sourcemark.domain.messages.models import POINTER_TOKENS, USUAL_ROWS, pointers
from sourcemark.domain.messages.wire import message_tokens, prefix_tokens
from sourcemark.domain.pictures import Picture
from sourcemark.domain.requests import Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Engine
from sourcemark.ingest.pictures import LONGEST_SIDE
from sourcemark.ledger.database import Db
from sourcemark.ledger.queries import listings
from sourcemark.ledger.queries.costs import dollars
from sourcemark.ledger.records import Job, Proof
from sourcemark.ledger.store import jobs, reuse
from sourcemark.ledger.store.requests import attempts, queue
from sourcemark.ledger.store.runs import Run
from sourcemark.pipeline.context import Observer, RunContext
from sourcemark.pipeline.keys import work_key
from sourcemark.pipeline.learned_model import equipped
from sourcemark.pipeline.operations.run import RunRequest, open_context, warn_of_cost
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.savings import pricer
from sourcemark.pipeline.settings import Settings
from sourcemark.pipeline.stages.extract.jobs import needs_of, settled
from sourcemark.pipeline.stages.extract.worker import settle
from sourcemark.pipeline.stages.read import files

SAMPLED_DOCUMENTS = 50
_A4 = (LONGEST_SIDE * 210 // 297, LONGEST_SIDE)


def estimate(asked: RunRequest, observer: Observer) -> dict[str, Any]:
    """The `estimate` command's JSON."""
    spec, engine = asked.spec, asked.options.model_engine()
    settings = asked.settings
    warn_of_cost(asked, observer)
    answerer, spared = asked.options.make_engine(), dict[int, Sequence[int]]()
    with (
        open_context(asked, observer) as context,
        files.admitted(context, asked.sources) as sources,
    ):
        keys = files.read(context, sources)
        pairs = files.register(context, sources, keys, work_key(answerer, spec))
        unsent = _unsent(context, answerer, spec, [job for _, job in pairs], spared)
        lengths = list(map(message_tokens, unsent))
        with context.ledger.reading() as db:
            work, seen = workload(db, asked.options, spec, lengths)
            cost = priced(db, work, asked.options, settings, engine.model)
    extras = {}
    if asked.options.fallback_engine:
        saved = pricer(asked.options, settings, spec)([n for own in spared.values() for n in own])
        count = sum(job in spared for _, job in pairs)
        extras["fallback"] = {
            "settled": count,
            "saved_usd": None if saved is None else dollars(saved),
        }
    return {
        **extras,
        "model": engine.model,
        "documents": len(pairs),
        "requests": work.requests,
        # What a verdict is shown depends on the findings, so it cannot be priced beforehand.
        "verdicts": len({source.case for source in sources}) if spec.verdict else 0,
        "tokens": {
            "shared": work.shared_tokens,
            "input": work.input_tokens,
            "output": work.output_tokens,
        },
        "output_basis": "earlier replies" if seen else "the spec's fields",
        "cost": cost,
    }


def workload(
    db: Db, options: RunOptions, spec: Spec, lengths: Sequence[int]
) -> tuple[Workload, bool]:
    """Of messages with that many tokens each; and whether earlier replies gave the output."""
    engine = options.model_engine()
    shared = engine.envelope(spec)
    seen = attempts.mean_output_tokens(db, shared.key, engine.endpoint)
    reply = seen or min(pointers(spec.for_engines, USUAL_ROWS) * POINTER_TOKENS, shared.max_tokens)
    count = len(lengths)
    return Workload(count, prefix_tokens(shared), sum(lengths), count * reply), bool(seen)


def priced(
    db: Db, work: Workload, options: RunOptions, settings: Settings, model: str, hit_rate: float = 1
) -> dict[str, dict[Caching, str | None]]:
    geo = settings.service.inference_geo
    return scenarios(
        work,
        model,
        options.price_list(settings),
        warm_from=settings.batches.warm_from,
        us_only=geo == "us" if geo else attempts.ran_in_us(db, options.endpoint or ""),
        hit_rate=hit_rate,
    )


def _unsent(
    context: RunContext,
    engine: Engine,
    spec: Spec,
    job_ids: Sequence[int],
    spared: dict[int, Sequence[int]],
) -> Iterator[Request]:
    """Each request that the jobs need next and that is neither settled nor in flight, once.

    `spared` gets the jobs that need no fallback, each with the tokens of its unsent messages.
    """
    with context.ledger.reading() as db:
        pending = sorted(jobs.present(db, job_ids, unproved=True))
        engine = equipped(db, engine)
    counted: set[str] = set()
    while pending:
        results, pending = settled(context, None, engine, spec, pending), []
        for chunk in chunks(results, 200):
            needs = needs_of(chunk)
            for job, result in chunk:
                if isinstance(result, Proof) and result.route and result.route.way == "settled":
                    spared[job] = result.route.spared
            with context.ledger.writing() as db:
                earlier = reuse.note_earlier(db, None, needs)
                counted |= queue.already_sent(db, (each.key for _, each in needs))
            informed = {each.job_id for each in earlier if not each.in_flight}
            counted |= {each.need.key for each in earlier if each.in_flight}
            pending += sorted(informed)
            for job, each in needs:
                if each.affordable and job not in informed and each.key not in counted:
                    counted.add(each.key)
                    yield each


def sampled_sizes(
    db: Db, run: Run, spec: Spec, options: RunOptions, documents: int
) -> dict[str, int]:
    """Sizes from the requests that some of the documents would make if they were new."""
    sample = listings.sample(db, run, SAMPLED_DOCUMENTS)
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
