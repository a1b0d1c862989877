"""Tables of the `learned` engine's models, how sure they were, and what a fallback did."""

from sqlalchemy import BigInteger, Boolean, Float, Integer

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

models = numbered(
    "models",
    column("name", unique=True),  # from a hash of the next three
    column("spec"),  # its name
    column("body"),  # the weights
    column("examples"),  # each one's `sha256`, a hash of its labels, and how it fared in the test
    column("at"),
    column("in_use", Boolean),  # true of at most one for each spec
    sealed=("name", "spec", "body", "examples", "at"),
)

# Beside the sealed findings, since it only orders a queue.
probabilities = keyed(
    "probabilities",
    key("proof_id"),
    key("position", Integer),
    column("probability", Float),
)

# Beside the sealed proofs, since it only serves a run's summary.
routes = keyed(
    "routes",
    key("proof_id"),
    column("run_id", Id),  # that made the proof, and so the saving
    column("way"),  # settled, sent or sampled
    column("disagreed", Boolean),
    column("nanousd", BigInteger, nullable=True),  # saved; null for want of a price
)
