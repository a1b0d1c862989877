"""Tables of files, what was read in them, and what was proved from that."""

from sqlalchemy import BigInteger, Boolean, Index, Integer, Text

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

# What each file hashed to when it last had this size, these times and this inode.
files = keyed("files", key("location", Text), column("stamp"), column("sha256"))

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
    column("category", nullable=True),  # of its fault; the proof that reports it is sealed
    sealed=(
        *("sha256", "size", "reader", "format", "metadata", "warnings", "partial", "error"),
        *("pages_sha256", "key", "retryable", "container", "attachments", "kept"),
    ),
)

contents = keyed("contents", key("reading_id"), column("pages"))

# What the cutter made of each PDF and TIFF. The cuts that a run used are sealed as its documents.
cuts = keyed(
    "cuts",
    key("reading_id"),
    column("cutter"),
    column("pages", Integer),
    column("evidence"),  # [[a page that starts a document, [why, …]], …]
)

# The readings that hold some pages of a file's.
parts = keyed(
    "parts",
    key("reading_id"),
    column("file_id", Id, index=True),
    column("first", Integer),
    column("last", Integer),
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
    column("kinds", nullable=True),  # {spec's name: kind}, where a person has changed the kind
)

job_requests = keyed(
    "job_requests",
    key("job_id"),
    key("request_id", index=True),
    # By these a reply is found again when the request's wording has changed.
    column("subject", nullable=True),
    column("background", nullable=True),
    Index(None, "subject", "background"),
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

findings = keyed(
    "findings",
    key("proof_id"),
    key("position", Integer),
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
)
