"""What the second format adds to the first. It changes no sealed row."""

import re
from functools import cache
from typing import Any

import orjson
import sqlalchemy as sa
from alembic import op

from sourcemark.domain.messages import subjects
from sourcemark.domain.spec import Spec

revision = "0002"
down_revision = "0001"

_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _add_arrivals()
    _add_absences_and_published()
    _add_subjects()
    _add_nights()
    _add_categories()
    _add_given_kinds()
    _add_models()
    _add_routes()
    _add_cuts_and_parts()
    _add_pictures()
    _add_sent_with()


def _create(
    table: str, key: dict[str, Any], rest: dict[str, Any], *more: Any, **options: Any
) -> None:
    """`key` and `rest` give columns that may not be null, each with its type."""
    given = (sa.Column(n, t, nullable=False, autoincrement=False) for n, t in (key | rest).items())
    primary = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{table}"))
    op.create_table(table, *given, *more, primary, **options)


def _add_subjects() -> None:
    """Name what each stored request was about, from its message as the first format worded it."""
    for name in ("subject", "background"):
        op.add_column("job_requests", sa.Column(name, sa.Text()))
    # Every run that sent or wanted a request asked the same of the model, so any one will do.
    asking = sa.text("""
        SELECT l.job_id, l.request_id, q.endpoint, q.envelope_id, m.text, j.locale, r.metadata,
            (SELECT spec_id FROM runs WHERE id = coalesce(
                (SELECT min(run_id) FROM attempts WHERE request_id = l.request_id),
                (SELECT min(run_id) FROM wants WHERE request_id = l.request_id))) AS spec_id
        FROM job_requests l JOIN requests q ON q.id = l.request_id
            JOIN messages m ON m.request_id = l.request_id JOIN jobs j ON j.id = l.job_id
            JOIN readings r ON r.id = j.reading_id
        WHERE l.job_id > :after AND l.job_id <= :after + 200""")
    name_request = sa.text("""
        UPDATE job_requests SET subject = :subject, background = :background
        WHERE job_id = :job AND request_id = :request""")
    db = op.get_bind()
    specs = {number: body for number, body in db.execute(sa.text("SELECT id, body FROM specs"))}
    asked = cache(lambda number: subjects.asked_by(Spec.from_json(specs[number])))
    envelopes = db.execute(sa.text("SELECT id, params FROM envelopes"))
    params = {number: orjson.loads(each) for number, each in envelopes}
    for after in range(0, db.scalar(sa.text("SELECT max(job_id) FROM job_requests")) or 0, 200):
        named = []
        for row in db.execute(asking, {"after": after}).all():
            if row.spec_id not in specs or row.envelope_id not in params:
                continue
            pages = [
                (int(number), text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
                for number, text in re.findall(r'<page number="(\d+)">\n([^<]*)\n</page>', row.text)
            ]
            subject = subjects.subject(
                asked(row.spec_id),
                pages,
                endpoint=row.endpoint,
                model=params[row.envelope_id]["model"],
                effort=params[row.envelope_id]["output_config"].get("effort"),
                locale=row.locale,
                complained="An earlier reply" in row.text.rpartition("<instructions>")[2],
            )
            background = subjects.background(orjson.loads(row.metadata))
            named.append(
                dict(job=row.job_id, request=row.request_id, subject=subject, background=background)
            )
        if named:
            db.execute(name_request, named)
    op.create_index("ix_job_requests_subject_background", "job_requests", ["subject", "background"])


def _add_absences_and_published() -> None:
    key = dict(run_id=_ID, document_id=_ID)
    _create("absences", key, dict(confirmed=sa.Boolean), sqlite_with_rowid=False)
    _create("published", dict(document_id=_ID), dict(run_id=_ID))


def _add_models() -> None:
    texts = ("name", "spec", "body", "examples", "at")
    op.create_table(
        "models",
        sa.Column("id", _ID, nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in texts),
        sa.Column("in_use", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_models")),
        sa.UniqueConstraint("name", name=op.f("uq_models_name")),
        sqlite_autoincrement=True,
    )
    key = dict(proof_id=_ID, position=sa.Integer)
    _create("probabilities", key, dict(probability=sa.Float), sqlite_with_rowid=False)


def _add_routes() -> None:
    rest = dict(run_id=_ID, way=sa.Text, disagreed=sa.Boolean)
    _create("routes", dict(proof_id=_ID), rest, sa.Column("nanousd", sa.BigInteger()))


def _add_arrivals() -> None:
    _create("arrivals", dict(location=sa.Text), dict(case=sa.Text, sha256=sa.Text, at=sa.Text))
    op.create_index("ix_arrivals_case", "arrivals", ["case"])


def _add_pictures() -> None:
    op.add_column("requests", sa.Column("most_tokens", sa.Integer()))
    op.add_column("attempts", sa.Column("text_only", sa.Boolean()))
    sizes = dict.fromkeys(("width", "height", "size"), sa.Integer)
    rest = dict(sha256=sa.Text, **sizes, jpeg=sa.LargeBinary)
    _create("pictures", dict(file=sa.Text, page=sa.Integer), rest)
    op.create_index("ix_pictures_sha256", "pictures", ["sha256"])


def _add_sent_with() -> None:
    op.add_column("attempts", sa.Column("sent_with", sa.Text()))


def _add_given_kinds() -> None:
    op.add_column("jobs", sa.Column("kinds", sa.Text()))


def _add_nights() -> None:
    _create("nights", dict(run_id=_ID), dict(reported=sa.Boolean))
    # The first format does not say which runs were nights, and compared each with the one before.
    op.execute("INSERT INTO nights SELECT id, status NOT IN ('waiting', 'paused') FROM runs")


def _add_categories() -> None:
    """The first format told a reading's fault by the words of its reason."""
    op.add_column("readings", sa.Column("category", sa.Text()))
    denied = " OR ".join(
        f"lower(coalesce(error, warnings)) LIKE '%{word}%'"
        for word in ("password", "encrypted", "permission denied")
    )
    op.execute(f"""
        UPDATE readings SET category = CASE WHEN {denied} THEN 'permission'
            WHEN retryable THEN 'transient' ELSE 'validation' END
        WHERE error IS NOT NULL OR partial""")


def _add_cuts_and_parts() -> None:
    _create("cuts", dict(reading_id=_ID), dict(cutter=sa.Text, pages=sa.Integer, evidence=sa.Text))
    _create("parts", dict(reading_id=_ID), dict(file_id=_ID, first=sa.Integer, last=sa.Integer))
    op.create_index("ix_parts_file_id", "parts", ["file_id"])
