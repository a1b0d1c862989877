"""The tables that a run writes.

Wide text lives apart from the rows that change, since updating a wide row costs nearly as much
as writing it. JSON and times (ISO 8601, UTC) are text, so both databases return the same bytes
and the chain can hash them. There are no foreign keys: erasure removes rows that others still
name by number, and a number is never used twice.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, MetaData, Table, Text
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "pk": "pk_%(table_name)s",
    }
)

# SQLite numbers rows only when the key's type is exactly INTEGER.
Id = BigInteger().with_variant(Integer, "sqlite")


def column(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    """A column that may not be null unless it says so."""
    return Column(name, kind, **{"nullable": False, **options})


def numbered(name: str, *items: SchemaItem, sealed: Sequence[str] = ()) -> Table:
    """A table with an `id`. Each row's `sealed` columns are hashed into the chain."""
    key = Column("id", Id, primary_key=True)
    return Table(
        name, metadata, key, *items, sqlite_autoincrement=True, info={"sealed": tuple(sealed)}
    )


events = Table(
    "events",
    metadata,
    column("seq", Id, primary_key=True, autoincrement=False),
    column("at"),
    column("kind"),  # the sealed row's table
    column("ref", Id),  # and its id
    column("salt", nullable=True),  # null once erased; `hash` does not cover it
    column("digest"),
    column("hash"),
    Index(None, "kind", "ref"),
)

# What each file hashed to when it last had this size, these times and this inode.
files = Table(
    "files",
    metadata,
    column("location", primary_key=True),
    column("stamp"),
    column("sha256"),
)

readings = numbered(
    "readings",
    column("key", unique=True),
    column("sha256", index=True),  # of the original; empty when it could not be opened
    column("size", BigInteger),
    column("reader"),
    column("format", nullable=True),
    column("metadata"),
    column("warnings"),
    column("partial", Boolean),
    column("error", nullable=True),
    column("retryable", Boolean),
    column("container", Boolean),
    column("attachments"),  # [[name, key of its reading], …]
    column("pages_sha256"),
    column("kept", Boolean),  # the original is in the workspace
    sealed=(
        *("sha256", "size", "reader", "format", "metadata", "warnings", "partial", "error"),
        *("pages_sha256", "key", "retryable", "container", "attachments", "kept"),
    ),
)

contents = Table(
    "contents",
    metadata,
    column("reading_id", Id, primary_key=True, autoincrement=False),
    column("pages"),
)

documents = numbered(
    "documents",
    column("key", unique=True),
    column("case", index=True),
    column("path"),  # as exports show it
    column("location"),  # the file on disk that is or holds it
    column("source_id", index=True),
    column("copy", Integer),  # 0, then 1, 2… for duplicates within the case
    column("reading_id", Id, index=True),
    column("locale", nullable=True),
    column("url", nullable=True),
    column("published", nullable=True),
    sealed=("key", "case", "path", "source_id", "copy", "reading_id", "locale", "url", "published"),
)

specs = numbered(
    "specs",
    column("key", unique=True),
    column("name"),
    column("body"),
    sealed=("key", "name", "body"),
)

# One reading put to one engine under one spec and locale. Runs and cases share it.
jobs = numbered(
    "jobs",
    column("key", unique=True),
    column("reading_id", Id, index=True),
    column("locale", nullable=True),
    column("proof_id", Id, nullable=True),  # set once nothing more could change the outcome
)

job_requests = Table(
    "job_requests",
    metadata,
    column("job_id", Id, primary_key=True),
    column("request_id", Id, primary_key=True, index=True),
    # By these a reply is found again when the request's wording has changed.
    column("subject", nullable=True),
    column("background", nullable=True),
    Index(None, "subject", "background"),
    sqlite_with_rowid=False,
)

proofs = numbered(
    "proofs",
    column("key", unique=True),
    column("job_id", Id, index=True),
    column("normaliser"),
    column("state"),  # succeeded, unreadable or failed
    column("category", nullable=True),
    column("reason", nullable=True),
    column("custom_ids"),  # the attempts to rerun
    column("attempts", Integer),
    column("retryable", Boolean),
    column("findings_sha256"),
    sealed=(
        *("job_id", "normaliser", "state", "category", "reason", "custom_ids", "attempts"),
        *("retryable", "findings_sha256"),
    ),
)

findings = Table(
    "findings",
    metadata,
    column("proof_id", Id, primary_key=True),
    column("position", Integer, primary_key=True),
    column("digest"),  # the part of a finding's id that does not come from its document
    column("field"),
    column("row", Integer, nullable=True),
    column("status"),
    column("confidence", nullable=True),
    column("value"),
    column("quote", nullable=True),
    column("page", Integer, nullable=True),
    column("start", Integer, nullable=True),
    column("end", Integer, nullable=True),
    column("reason", nullable=True),
    column("candidates"),
    column("answered_by", nullable=True),
    column("custom_id", nullable=True),
    column("written", nullable=True),
    column("basis", nullable=True),
    sqlite_with_rowid=False,
)

runs = numbered(
    "runs",
    column("name", unique=True),
    column("series", index=True),  # the same paths under a spec of the same name
    column("intent", index=True),  # the same work; an unfinished run of it is carried on
    column("spec_id", Id),
    column("options"),
    column("started_at"),
    column("status"),
    column("reason", nullable=True),
    column("revision", Integer),
    column("canceled", Boolean),
)

members = Table(
    "members",
    metadata,
    column("run_id", Id, primary_key=True),
    column("position", Integer, primary_key=True),
    column("document_id", Id, index=True),
    column("job_id", Id),
    column("proof_id", Id, nullable=True),  # null while pending
    Index(None, "job_id", "run_id"),
    sqlite_with_rowid=False,
)

revisions = numbered(
    "revisions",
    column("run_id", Id, index=True),
    column("number", Integer),
    column("spec_id", Id),
    column("at"),
    column("software"),
    column("summary"),  # without `missing`, which names paths
    column("members_sha256"),
    sealed=("run_id", "number", "spec_id", "at", "software", "summary", "members_sha256"),
)

# What many requests share: every wire parameter but the messages.
envelopes = numbered(
    "envelopes",
    column("key", unique=True),
    column("model"),
    column("max_tokens", Integer),
    column("params"),
    sealed=("model", "max_tokens", "params"),
)

requests = numbered(
    "requests",
    column("key", unique=True),  # a hash of the endpoint, the envelope and the message
    column("endpoint"),
    column("envelope_id", Id),
    column("size", Integer),  # bytes of its parameters on the wire
    column("repair", Boolean),  # made because an earlier request's reply would not do
    sealed=("key", "endpoint", "envelope_id"),
)

messages = Table(
    "messages",
    metadata,
    column("request_id", Id, primary_key=True, autoincrement=False),
    column("text"),
)

# The queue: which run needs which request answered, and how many more tries it may have.
wants = Table(
    "wants",
    metadata,
    column("run_id", Id, primary_key=True),
    column("request_id", Id, primary_key=True, index=True),
    column("open", Boolean),
    column("engine"),
    column("tries", Integer),
    column("tried", Integer),
    column("not_before", Double),
    Index(None, "run_id", "open", "request_id"),
    sqlite_with_rowid=False,
)

batches = numbered(
    "batches",
    column("run_id", Id, index=True),
    column("endpoint"),
    column("remote_id", nullable=True),
    # creating: its create has no known outcome. open: at Anthropic. stuck: open, but given up.
    # collected, deleted, gone: over. void: it was never made.
    column("state", index=True),
    column("count", Integer),
    column("created_at"),
    column("ended_at", nullable=True),
    # The account's newest batch just before the create, which bounds the search for a lost one.
    column("after_id", nullable=True),
    column("after_time", nullable=True),
    column("doubted_at", Double, nullable=True),
)

attempts = numbered(
    "attempts",
    column("custom_id", unique=True),
    column("request_id", Id, index=True),
    column("run_id", Id, index=True),
    column("batch_id", Id, nullable=True, index=True),
    column("engine"),
    column("retry", Boolean),
    column("at"),
    column("software"),
    column("worst_nanousd", BigInteger, nullable=True),
    # open, done, excused (the account was at fault) or unsent. The last two use up no try.
    column("state", index=True),
    sealed=("custom_id", "request_id", "run_id", "batch_id", "engine", "retry", "at", "software"),
)

replies = numbered(
    "replies",
    column("attempt_id", Id, index=True),
    column("at"),
    # Anthropic's succeeded, errored, expired or canceled; or lost, gone or stuck.
    column("outcome"),
    column("category", nullable=True),
    column("reason", nullable=True),
    column("retryable", Boolean),
    column("input_tokens", BigInteger),
    column("cache_read_tokens", BigInteger),
    column("cache_write_tokens", BigInteger),
    column("output_tokens", BigInteger),
    column("nanousd", BigInteger, nullable=True),  # null when the price is unknown
    column("body", nullable=True),  # the message or error, as received
    sealed=(
        *("attempt_id", "at", "outcome", "category", "reason", "retryable", "input_tokens"),
        *("cache_read_tokens", "cache_write_tokens", "output_tokens", "nanousd", "body"),
    ),
)
