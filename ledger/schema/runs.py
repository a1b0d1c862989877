"""Tables of runs: their documents, revisions and nights."""

from sqlalchemy import Boolean, Index, Integer, Text

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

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

members = keyed(
    "members",
    key("run_id"),
    key("position", Integer),
    column("document_id", Id, index=True),
    column("job_id", Id),
    column("proof_id", Id, nullable=True),  # null while pending
    Index(None, "job_id", "run_id"),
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

# Each revision's list of documents, proofs and verdicts, named by the hash that it seals.
revision_lists = keyed("rosters", key("sha256", Text), column("text"))

absences = keyed(
    "absences",
    key("run_id"),
    key("document_id"),  # the first that the file held
    column("confirmed", Boolean),  # a person said that it was removed on purpose
)

published = keyed("published", key("document_id"), column("run_id", Id))

schedules = keyed("schedules", key("name", Text), column("at"), column("ended", Boolean))


# The runs that a night worked on.
nights = keyed(
    "nights",
    key("run_id"),
    column("reported", Boolean),  # the night ended, having said what was missing
)
