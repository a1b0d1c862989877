"""Tables of the chain, and of what was done with a case's records: held, erased, handed over."""

from sqlalchemy import Boolean, Index, Integer, Text

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

events = keyed(
    "events",
    key("seq"),
    column("at"),
    column("kind"),  # the sealed row's table
    column("ref", Id),  # and its id
    column("salt", nullable=True),  # null once erased; `hash` does not cover it
    column("digest"),
    column("hash"),
    Index(None, "kind", "ref"),
)

# A folder's last row stands.
folder_seals = numbered(
    "folder_seals",
    column("case", index=True),
    column("folder"),  # relative to the workspace
    column("files", nullable=True),  # each one's hash, by name; null while they are being written
    sealed=("case", "folder", "files"),
)

# The files that were hashed and are not yet documents.
arrivals = keyed(
    "arrivals",
    key("location", Text),
    column("case", index=True),
    column("sha256"),
    column("at"),
)

# A case's last row says whether it is held.
holds = numbered(
    "holds",
    column("case", index=True),
    column("held", Boolean),
    column("reason", nullable=True),
    column("by"),
    column("at"),
    sealed=("case", "held", "reason", "by", "at"),
)

erasures = numbered(
    "erasures",
    column("at"),
    column("by"),
    column("cause"),  # request or retention
    column("cases", Integer),
    column("documents", Integer),
    column("runs"),  # the names of the runs that lost documents
    column("events"),  # the numbers of the events whose rows and salts are gone
    column("swept", Boolean),  # its files and the database's free pages are gone too
    sealed=("at", "by", "cause", "cases", "documents", "runs", "events"),
)

# An erased case's last row says whether runs leave it out. Its name is not kept, only a hash.
bars = numbered(
    "bars",
    column("fingerprint", index=True),
    column("barred", Boolean),
    column("erasure_id", Id, nullable=True),  # null when the row lets the case in again
    column("by"),
    column("at"),
    sealed=("fingerprint", "barred", "erasure_id", "by", "at"),
)

# How many files a run left out because their cases are barred.
omissions = keyed("omissions", key("run_id"), column("files", Integer))

bundles = numbered(
    "bundles",
    column("at"),
    column("by"),
    column("software"),
    column("run"),
    column("revision", Integer),
    column("status"),
    column("case", nullable=True, index=True),  # null for a whole run's
    column("sums_sha256"),  # of the list of its files' hashes
    sealed=("at", "by", "software", "run", "revision", "status", "case", "sums_sha256"),
)
