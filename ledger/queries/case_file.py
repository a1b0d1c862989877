"""All that the ledger holds on one case now, whichever runs brought it in."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func, select

from sourcemark.domain.errors import ConfigError, nearest
from sourcemark.ledger.database import Db
from sourcemark.ledger.records import Reading
from sourcemark.ledger.schema import tables as t
from sourcemark.ledger.store.files.documents import READING
from sourcemark.ledger.store.runs import MEMBERS


@dataclass(frozen=True, slots=True)
class Filed:
    """A document of the case."""

    path: str
    source_id: str
    locale: str | None
    published: str | None
    reading_id: int
    reading: Reading


def names(db: Db) -> list[str]:
    """Every case that a run holds."""
    return sorted(db.scalars(select(t.documents.c.case).select_from(MEMBERS).distinct()))


def latest_runs(db: Db, case: str) -> list[int]:
    """For each set of paths and spec, the last run that held the case; newest first."""
    query = (
        select(func.max(t.runs.c.id))
        .select_from(MEMBERS.join(t.runs, t.runs.c.id == t.members.c.run_id))
        .where(t.documents.c.case == case)
        .group_by(t.runs.c.series)
    )
    if found := sorted(db.scalars(query), reverse=True):
        return found
    cases = db.scalars(select(t.documents.c.case).distinct().order_by(t.documents.c.case)).all()
    near = nearest(case, cases, 3) or cases[:5]
    hint = f"; it has {', '.join(near)}{', …' * (len(cases) > len(near))}" if near else ""
    raise ConfigError(f'there is no case "{case}" in this workspace{hint}', option="case")


def documents(db: Db, case: str, run_ids: Sequence[int]) -> list[Filed]:
    """Each distinct document once. Where runs saw a file differently, the first run given wins."""
    names = ("location", "path", "source_id", "locale", "published", "reading_id")
    query = (
        select(*(t.documents.c[name] for name in names), *READING)
        .select_from(MEMBERS.join(t.readings, t.readings.c.id == t.documents.c.reading_id))
        .where(t.documents.c.case == case)
        .order_by(t.members.c.position)
    )
    found: dict[str, Filed] = {}
    seen_in: dict[str, int] = {}
    for run_id in run_ids:
        for row in db.execute(query.where(t.members.c.run_id == run_id)):
            location, path, source_id, locale, published, reading_id = row[: len(names)]
            if seen_in.setdefault(location, run_id) == run_id:
                reading = Reading(*row[len(names) :])
                filed = Filed(path, source_id, locale, published, reading_id, reading)
                found.setdefault(source_id, filed)
    return list(found.values())
