"""Having workers run the engine on ready jobs, then storing proofs or queuing requests."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from sourcemark.domain.chunks import chunks, packed
from sourcemark.domain.requests import Request
from sourcemark.domain.spec import Spec
from sourcemark.extract.engines import Engine
from sourcemark.ingest.workers import Lost
from sourcemark.ledger.records import Job, Proof
from sourcemark.ledger.store import jobs, reuse, runs
from sourcemark.ledger.store.requests import queue
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.learned_model import equipped
from sourcemark.pipeline.options import RunOptions
from sourcemark.pipeline.savings import pricer
from sourcemark.pipeline.stages.buffer import Buffer
from sourcemark.pipeline.stages.extract.pictures import draw_pictures
from sourcemark.pipeline.stages.extract.worker import settle, unproved

# A worker gets jobs in groups of up to this many or this much text, to send the spec less often.
_GROUP_JOBS = 25
_GROUP_CHARACTERS = 500_000
_GROUPS_AT_ONCE = 8

Settled = tuple[int, Proof | list[Request]]


def extract(context: RunContext, run_id: int, spec: Spec, options: RunOptions) -> bool:
    """Go on until every pending job waits for a request. True if there was anything to do."""

    def store(batch: Sequence[Settled]) -> None:
        with context.ledger.writing() as db:
            # A case that was erased meanwhile must not get its text back.
            present = jobs.present(db, (job for job, _ in batch))
            batch = [(job, result) for job, result in batch if job in present]
            earlier = reuse.note_earlier(db, run_id, needs_of(batch))
            wanted = {each.request_id for each in earlier if each.in_flight}
            # A job that has learnt of an earlier request is settled again before anything is sent.
            informed = {each.job_id for each in earlier}
            batch = [(job, result) for job, result in batch if job not in informed]
            proofs = [(job, result) for job, result in batch if isinstance(result, Proof)]
            jobs.add_proofs(db, run_id, proofs, price)
            needs = [(job, need) for job, need in needs_of(batch) if need.affordable]
            if options.endpoint and needs:
                ids = queue.add_requests(db, options.endpoint, (each for _, each in needs))
                jobs.note_requests(db, ((job, ids[each.key], each) for job, each in needs))
                wanted.update(ids.values())
            if wanted:
                queue.want(db, run_id, wanted, options.transport, options.max_attempts)
            progress = runs.progress(db, run_id) if proofs else None
        if progress:
            context.observer.progress("extract", *progress)

    engine, worked = options.make_engine(), False
    price = pricer(options, context.settings, spec) if options.fallback_engine else None
    while True:
        with context.ledger.reading() as db:
            ready = jobs.ready(db, run_id)
            engine = equipped(db, engine) if ready else engine
        if not ready:
            return worked
        worked = True
        with Buffer(store) as buffer:
            for job, result in settled(context, run_id, engine, spec, ready):
                buffer.add((job, result), sum(each.size for _, each in needs_of([(job, result)])))


def needs_of(batch: Iterable[Settled]) -> list[reuse.Need]:
    return [
        (job, need)
        for job, result in batch
        for need in (result if isinstance(result, list) else result.unless)
    ]


def settled(
    context: RunContext,
    run_id: int | None,
    engine: Engine,
    spec: Spec,
    job_ids: Sequence[int],
    most: int = _GROUP_JOBS,
) -> Iterator[Settled]:
    """What the workers make of each job."""
    lost: list[int] = []
    if engine.models:
        draw_pictures(context, spec, job_ids, keep=run_id is not None)
    groups = _groups(context, run_id, job_ids, most)
    for group, results in context.mapper.map(partial(settle, engine, spec.to_json()), groups):
        if not isinstance(results, Lost):
            yield from zip((job.id for job in group), results, strict=True)
        elif len(group) == 1:
            yield group[0].id, unproved(spec, results.reason)
        else:
            lost += (job.id for job in group)
    if lost:
        yield from settled(context, run_id, engine, spec, lost, most=1)


def _groups(
    context: RunContext, run_id: int | None, job_ids: Sequence[int], most: int
) -> Iterator[list[Job]]:
    def pack(loaded: Iterable[Job]) -> Iterator[list[Job]]:
        return packed(loaded, most, lambda job: len(job.pages), _GROUP_CHARACTERS)

    for chunk in chunks(job_ids, _GROUPS_AT_ONCE * _GROUP_JOBS):
        while chunk:
            # Closed before anything is stored: an open read lets SQLite's log grow without end.
            with context.ledger.reading() as db:
                groups = list(islice(pack(jobs.load(db, run_id, chunk)), _GROUPS_AT_ONCE))
            taken = {job.id for group in groups for job in group}
            chunk = [number for number in chunk if number not in taken] if taken else []
            yield from groups
