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
from sourcemark.ledger.store import pictures
from sourcemark.pipeline.context import RunContext
from sourcemark.pipeline.stages.buffer import Buffer
from sourcemark.pipeline.stages.extract.worker import draw

# These bound what is in memory: the jobs looked at together, and the pages a worker sends back.
_JOBS = 200
_PAGES = 10

Drawn = Sequence[tuple[str, Picture, bytes]]


def draw_pictures(context: RunContext, spec: Spec, job_ids: Sequence[int]) -> None:
    """Store the picture of each page that the spec wants shown, unless it is there."""

    def store(batch: Sequence[Drawn]) -> None:
        with context.ledger.writing() as db:
            for file, picture, jpeg in (each for drawn in batch for each in drawn):
                pictures.add(db, file, picture, jpeg)

    missed = 0
    for chunk in chunks(job_ids if spec.pictures != "none" else (), _JOBS):
        if orders := list(_undrawn(context, spec, chunk)):
            with Buffer(store) as buffer:
                for (_, wanted), result in context.mapper.map(draw, orders):
                    drawn = [] if isinstance(result, Lost) else result
                    buffer.add(drawn, sum(picture.size for _, picture, _ in drawn))
                    missed += len(wanted) - len(drawn)
    if missed:
        context.observer.warn(
            f"no picture could be drawn of {counted(missed, 'page')}, so the model is sent only "
            "the text; the file is damaged, or has gone and its original was not kept"
        )


def _undrawn(
    context: RunContext, spec: Spec, job_ids: Sequence[int]
) -> Iterator[tuple[str, list[tuple[str, int]]]]:
    """Each file to open, and the pages wanted of it or of the files in it."""
    originals = context.ledger.originals
    with context.ledger.reading() as db:
        shown = pictures.to_show(db, job_ids, every_pdf=spec.pictures == "all")
        there = pictures.of_files(db, {file for file, _, _ in shown})
    wanted: dict[str, set[tuple[str, int]]] = defaultdict(set)
    for file, pages, location in shown:
        for page in map(Page.from_json, orjson.loads(pages)):
            if spec.shows(page) and page.number not in there[file]:
                source = str(originals.path(file)) if originals.has(file) else location
                wanted[source].add((file, page.number))
    for source, every in wanted.items():
        yield from ((source, list(some)) for some in chunks(sorted(every), _PAGES))
