"""Tables of what was sent to a model, and what came back."""

from sqlalchemy import BigInteger, Boolean, Double, Index, Integer, LargeBinary, Text

from sourcemark.ledger.schema.columns import Id, column, key, keyed, numbered

TOKENS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")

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
    column("most_tokens", Integer, nullable=True),  # if pictures make that fewer than its size
    sealed=("key", "endpoint", "envelope_id"),
)

messages = keyed("messages", key("request_id"), column("text"))

# A message names its pictures by `sha256`. `file` is the hash of the file that they show.
pictures = keyed(
    "pictures",
    key("file", Text),
    key("page", Integer),
    column("sha256", index=True),
    column("width", Integer),
    column("height", Integer),
    column("size", Integer),
    column("jpeg", LargeBinary),
    wide=True,
)

# The queue: which run needs which request answered, and how many more tries it may have.
wants = keyed(
    "wants",
    key("run_id"),
    key("request_id", index=True),
    column("open", Boolean),
    column("engine"),
    column("tries", Integer),
    column("tried", Integer),
    column("not_before", Double),
    Index(None, "run_id", "open", "request_id"),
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
    # The values that were chosen at sending, in the place of its envelope's own.
    column("sent_with", nullable=True),
    column("text_only", Boolean, nullable=True),  # the model takes no pictures, so none was sent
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
    *(column(name, BigInteger) for name in TOKENS),
    column("nanousd", BigInteger, nullable=True),  # null when the price is unknown
    column("body", nullable=True),  # the message or error, as received
    sealed=(
        *("attempt_id", "at", "outcome", "category", "reason", "retryable"),
        *(*TOKENS, "nanousd", "body"),
    ),
)
