"""Finding the requests that already asked what a job needs, in whatever words."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select

from sourcemark.domain.chunks import chunks
from sourcemark.domain.messages.subjects import covers, whole_of
from sourcemark.domain.requests import Request
from sourcemark.ledger.by_keys import KEYS, rows_for
from sourcemark.ledger.database import Db
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store import jobs
from sourcemark.ledger.store.requests import queue

Need = tuple[int, Request]  # with its job
_ASKED = t.job_requests.c
_FILES = t.jobs.join(t.readings, t.readings.c.id == t.jobs.c.reading_id)
_HASHES = select(t.jobs.c.id, t.readings.c.sha256).select_from(_FILES).where(t.jobs.c.id.in_(KEYS))
# By file and not by job: one attachment may come with thousands of mails.
_OF_FILES = (
    select(t.readings.c.sha256, _ASKED.subject, _ASKED.request_id)
    .select_from(_FILES.join(t.job_requests, _ASKED.job_id == t.jobs.c.id))
    .where(t.readings.c.sha256.in_(KEYS))
    .distinct()
)


class Earlier(NamedTuple):
    """A request that may stand in for one that a job needs."""

    job_id: int
    need: Request
    request_id: int
    in_flight: bool


def note_earlier(db: Db, run_id: int | None, needs: Sequence[Need]) -> list[Earlier]:
    """Give each job the settled or flying requests on a need's subject that it has not seen."""
    same_background = _by_background(db, needs)
    same_file = _by_file(db, needs)
    candidates = [
        same_background[need.subject, need.background]
        | same_background[whole_of(need.subject), need.background]
        | same_file[job, need.subject]
        for job, need in needs
    ]
    ids = set().union(*candidates)
    settled, flying = queue.outcomes(db, run_id, ids), queue.in_flight(db, ids)
    found = [
        Earlier(job, need, number, number not in settled)
        for (job, need), numbers in zip(needs, candidates, strict=True)
        for number in sorted(numbers)
        if (settled[number][0] not in need.seen if number in settled else number in flying)
    ]
    jobs.note_requests(db, ((each.job_id, each.request_id, each.need) for each in found))
    return found


def _by_background(db: Db, needs: Sequence[Need]) -> dict[tuple[str, str], set[int]]:
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    query = select(_ASKED.subject, _ASKED.background, _ASKED.request_id)
    # Both are matched in the index: thousands of mails may have the same few words.
    pairs = {(s, n.background) for _, n in needs for s in (n.subject, whole_of(n.subject))}
    for chunk in chunks(pairs, 100):
        subjects, backgrounds = map(set, zip(*chunk, strict=True))
        alike = query.where(_ASKED.subject.in_(subjects), _ASKED.background.in_(backgrounds))
        for subject, background, number in db.execute(alike.distinct()):
            found[subject, background].add(number)
    return found


def _by_file(db: Db, needs: Sequence[Need]) -> dict[tuple[int, str], set[int]]:
    """Another reader may have found other metadata in the very same bytes."""
    hashes = dict(rows_for(db, _HASHES, {job for job, _ in needs}))
    found: dict[tuple[str | None, str], set[tuple[str, int]]] = defaultdict(set)
    for sha256, subject, number in rows_for(db, _OF_FILES, set(hashes.values())):
        found[sha256, whole_of(subject)].add((subject, number))
    return {
        (job, need.subject): {
            number
            for subject, number in found[hashes.get(job), whole_of(need.subject)]
            if covers(subject, need.subject)
        }
        for job, need in needs
    }
