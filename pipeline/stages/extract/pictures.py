"""Drawing the pages whose pictures go to a model, before their jobs are settled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import orjson

from sourcemark.domain.chunks import chunks
from sourcemark.domain.documents import Page
from sourcemark.domain.pictures import Picture
from sourcemark.domain.spec import Spec
from sourcemark.exports.text import counted
from sourcemark.ingest.workers import Lost
from sourcemark.ledger.database import Db
from sourcemark.ledger.store.files import pictures
from sourcemark.ledger.store.requests import queue
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.stages.buffer import Buffer
from sourcemark.pipeline.stages.extract.worker import draw

# These bound what is in memory: the jobs looked at together, and the pages a worker sends back.
_JOBS = 200
_PAGES = 10

Drawn = Sequence[tuple[str, Picture, bytes]]


def draw_again(context: RunContext, run_id: int, spec: Spec) -> None:
    """Bring back the pictures of requests that go again. None goes without its own."""
    with context.ledger.reading() as db:
        awaited = pictures.awaited(db, run_id)
        lacking = _lacking(db, {request for request, _ in awaited})
    if lacking:
        draw_pictures(context, spec, sorted({job for each, job in awaited if each in lacking}))
        with context.ledger.writing() as db:
            queue.give_up(db, run_id, _lacking(db, lacking) - queue.in_flight(db, lacking))


def _lacking(db: Db, request_ids: set[int]) -> set[int]:
    texts = (pair for chunk in chunks(request_ids) for pair in queue.texts(db, chunk).items())
    return {number for number, text in texts if pictures.lacking(db, text)}


def draw_pictures(
    context: RunContext, spec: Spec, job_ids: Sequence[int], *, keep: bool = True
) -> None:
    """Store the picture of each page that the spec wants shown, or else only its hash and size."""

    def store(batch: Sequence[Drawn]) -> None:
        with context.ledger.writing() as db:
            for file, picture, jpeg in (each for drawn in batch for each in drawn):
                pictures.add(db, file, picture, jpeg if keep else b"")

    missed = 0
    for chunk in chunks(job_ids if spec.pictures != "none" else (), _JOBS):
        if orders := list(_undrawn(context, spec, chunk, keep)):
            with Buffer(store) as buffer:
                for (_, wanted), result in context.mapper.map(draw, orders):
                    drawn = [] if isinstance(result, Lost) else result
                    buffer.add(drawn, sum(picture.size for _, picture, _ in drawn))
                    missed += len(wanted) - len(drawn)
    if missed:
        context.observer.warn(
            f"no picture could be drawn of {counted(missed, 'page')}, so the model cannot be shown "
            "it; the file is damaged, or has gone and its original was not kept"
        )


def _undrawn(
    context: RunContext, spec: Spec, job_ids: Sequence[int], keep: bool
) -> Iterator[tuple[str, list[tuple[str, int]]]]:
    """Each file to open, and the pages wanted of it or of the files in it."""
    originals = context.ledger.originals
    with context.ledger.reading() as db:
        shown = pictures.to_show(db, job_ids, every_pdf=spec.pictures == "all")
        there = pictures.of_files(db, {file for file, _, _ in shown}, kept=keep)
    wanted: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for file, pages, location in shown:
        for page in map(Page.from_json, orjson.loads(pages)):
            if spec.shows(page) and page.number not in there[file]:
                source = str(originals.path(file)) if originals.has(file) else location
                wanted[source].add((file, page.number))
    for source, every in wanted.items():
        yield from ((source, list(some)) for some in chunks(sorted(every), _PAGES))
