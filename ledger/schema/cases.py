"""Tables of what was concluded about cases: flags, decisions, verdicts and syntheses."""

from sqlalchemy import Integer, Text

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

flags = numbered(
    "flags",
    column("key", unique=True),
    column("case", index=True),
    column("body"),  # the conflict or the check's result, as a report gives it
    sealed=("key", "case", "body"),
)

run_flags = keyed(
    "run_flags",
    key("run_id"),
    key("outcome", Text),
    key("case", Text),
    key("flag_id"),
)

# A run has a row once its flags are stored.
assessments = keyed(
    "assessments",
    key("run_id"),
    column("basis"),  # a hash of all that they were drawn from
    column("counts"),
)

decisions = numbered(
    "decisions",
    column("case", index=True),
    column("kind"),
    column("subject", index=True),  # a finding's `source_id`, or a flag's `subject`
    column("topic"),  # the field, or the check's id
    column("about"),  # what the person was shown, and what ties a finding's decision to it
    column("action"),
    column("by"),
    column("at"),
    column("reason"),
    column("value"),
    column("quote", nullable=True),
    column("page", Integer, nullable=True),
    column("start", Integer, nullable=True),
    column("end", Integer, nullable=True),
    sealed=(
        *("case", "kind", "subject", "topic", "about", "action", "by", "at", "reason", "value"),
        *("quote", "page", "start", "end"),
    ),
)

# Such a request has no job, so this is what ties it to its case.
case_requests = numbered(
    "case_requests",
    column("key", unique=True),
    column("case", index=True),
    column("purpose"),
    column("request_id", Id, index=True),
    sealed=("key", "case", "purpose", "request_id"),
)

verdicts = numbered(
    "verdicts",
    column("key", unique=True),
    column("case", index=True),
    column("dossier_sha256"),  # of what the model was shown of the case
    column("choice", nullable=True),  # null when it failed
    column("body"),  # as a report gives it
    sealed=("key", "case", "dossier_sha256", "choice", "body"),
)

run_verdicts = keyed(
    "run_verdicts",
    key("run_id"),
    key("case", Text),
    column("request_id", Id, nullable=True, index=True),  # the one awaited, or the last
    column("verdict_id", Id, nullable=True),  # null while pending
)

syntheses = numbered(
    "syntheses",
    column("key", unique=True),
    column("case", index=True),
    column("run_id", Id),
    column("dossier_sha256"),
    column("body"),  # the claims as the model wrote them, and who that was
    sealed=("key", "case", "run_id", "dossier_sha256", "body"),
)
