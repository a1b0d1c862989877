"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "assessments",
        sa.Column("run_id", ID, autoincrement=False, nullable=False),
        sa.Column("basis", sa.Text(), nullable=False),
        sa.Column("counts", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_assessments")),
    )
    op.create_table(
        "attempts",
        sa.Column("id", ID, nullable=False),
        sa.Column("custom_id", sa.Text(), nullable=False),
        sa.Column("request_id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("batch_id", ID, nullable=True),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("retry", sa.Boolean(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("software", sa.Text(), nullable=False),
        sa.Column("worst_nanousd", sa.BigInteger(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_attempts")),
        sa.UniqueConstraint("custom_id", name=op.f("uq_attempts_custom_id")),
        info={
            "sealed": (
                "custom_id",
                "request_id",
                "run_id",
                "batch_id",
                "engine",
                "retry",
                "at",
                "software",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_attempts_batch_id"), "attempts", ["batch_id"], unique=False)
    op.create_index(op.f("ix_attempts_request_id"), "attempts", ["request_id"], unique=False)
    op.create_index(op.f("ix_attempts_run_id"), "attempts", ["run_id"], unique=False)
    op.create_index(op.f("ix_attempts_state"), "attempts", ["state"], unique=False)
    op.create_table(
        "bars",
        sa.Column("id", ID, nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("barred", sa.Boolean(), nullable=False),
        sa.Column("erasure_id", ID, nullable=True),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bars")),
        info={"sealed": ("fingerprint", "barred", "erasure_id", "by", "at")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_bars_fingerprint"), "bars", ["fingerprint"], unique=False)
    op.create_table(
        "batches",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("remote_id", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.Text(), nullable=False),
        sa.Column("ended_at", sa.Text(), nullable=True),
        sa.Column("after_id", sa.Text(), nullable=True),
        sa.Column("after_time", sa.Text(), nullable=True),
        sa.Column("doubted_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_batches")),
        info={"sealed": ()},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_batches_run_id"), "batches", ["run_id"], unique=False)
    op.create_index(op.f("ix_batches_state"), "batches", ["state"], unique=False)
    op.create_table(
        "bundles",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("software", sa.Text(), nullable=False),
        sa.Column("run", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=True),
        sa.Column("sums_sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bundles")),
        info={
            "sealed": ("at", "by", "software", "run", "revision", "status", "case", "sums_sha256")
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_bundles_case"), "bundles", ["case"], unique=False)
    op.create_table(
        "case_requests",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("request_id", ID, nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_case_requests")),
        sa.UniqueConstraint("key", name=op.f("uq_case_requests_key")),
        info={"sealed": ("key", "case", "purpose", "request_id")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_case_requests_case"), "case_requests", ["case"], unique=False)
    op.create_index(
        op.f("ix_case_requests_request_id"), "case_requests", ["request_id"], unique=False
    )
    op.create_table(
        "compactions",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("stages", sa.Text(), nullable=False),
        sa.Column("before", sa.Integer(), nullable=False),
        sa.Column("after", sa.Integer(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_compactions")),
        info={
            "sealed": (
                "case",
                "at",
                "investigation_id",
                "agent",
                "round",
                "cause",
                "stages",
                "before",
                "after",
                "summary",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_compactions_case"), "compactions", ["case"], unique=False)
    op.create_index(
        op.f("ix_compactions_investigation_id"), "compactions", ["investigation_id"], unique=False
    )
    op.create_table(
        "contents",
        sa.Column("reading_id", ID, autoincrement=False, nullable=False),
        sa.Column("pages", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("reading_id", name=op.f("pk_contents")),
    )
    op.create_table(
        "decisions",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("about", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=True),
        sa.Column("page", sa.Integer(), nullable=True),
        sa.Column("start", sa.Integer(), nullable=True),
        sa.Column("end", sa.Integer(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
        info={
            "sealed": (
                "case",
                "kind",
                "subject",
                "topic",
                "about",
                "action",
                "by",
                "at",
                "reason",
                "value",
                "quote",
                "page",
                "start",
                "end",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_decisions_case"), "decisions", ["case"], unique=False)
    op.create_index(op.f("ix_decisions_subject"), "decisions", ["subject"], unique=False)
    op.create_table(
        "documents",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=False),
        sa.Column("copy", sa.Integer(), nullable=False),
        sa.Column("reading_id", ID, nullable=False),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("published", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
        sa.UniqueConstraint("key", name=op.f("uq_documents_key")),
        info={
            "sealed": (
                "key",
                "case",
                "path",
                "source_id",
                "copy",
                "reading_id",
                "locale",
                "url",
                "published",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_documents_case"), "documents", ["case"], unique=False)
    op.create_index(op.f("ix_documents_reading_id"), "documents", ["reading_id"], unique=False)
    op.create_index(op.f("ix_documents_source_id"), "documents", ["source_id"], unique=False)
    op.create_table(
        "envelopes",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("max_tokens", sa.Integer(), nullable=False),
        sa.Column("params", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_envelopes")),
        sa.UniqueConstraint("key", name=op.f("uq_envelopes_key")),
        info={"sealed": ("model", "max_tokens", "params")},
        sqlite_autoincrement=True,
    )
    op.create_table(
        "erasures",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("cases", sa.Integer(), nullable=False),
        sa.Column("documents", sa.Integer(), nullable=False),
        sa.Column("runs", sa.Text(), nullable=False),
        sa.Column("events", sa.Text(), nullable=False),
        sa.Column("swept", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_erasures")),
        info={"sealed": ("at", "by", "cause", "cases", "documents", "runs", "events")},
        sqlite_autoincrement=True,
    )
    op.create_table(
        "events",
        sa.Column("seq", ID, autoincrement=False, nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("ref", ID, nullable=False),
        sa.Column("salt", sa.Text(), nullable=True),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("seq", name=op.f("pk_events")),
    )
    op.create_index(op.f("ix_events_kind_ref"), "events", ["kind", "ref"], unique=False)
    op.create_table(
        "files",
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("location", name=op.f("pk_files")),
    )
    op.create_table(
        "findings",
        sa.Column("proof_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("row", sa.Integer(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Text(), nullable=True),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("quote", sa.Text(), nullable=True),
        sa.Column("page", sa.Integer(), nullable=True),
        sa.Column("start", sa.Integer(), nullable=True),
        sa.Column("end", sa.Integer(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("candidates", sa.Text(), nullable=False),
        sa.Column("answered_by", sa.Text(), nullable=True),
        sa.Column("custom_id", sa.Text(), nullable=True),
        sa.Column("written", sa.Text(), nullable=True),
        sa.Column("basis", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("proof_id", "position", name=op.f("pk_findings")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "flags",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_flags")),
        sa.UniqueConstraint("key", name=op.f("uq_flags_key")),
        info={"sealed": ("key", "case", "body")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_flags_case"), "flags", ["case"], unique=False)
    op.create_table(
        "folder_seals",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("files", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_folder_seals")),
        info={"sealed": ("case", "folder", "files")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_folder_seals_case"), "folder_seals", ["case"], unique=False)
    op.create_table(
        "holds",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("by", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_holds")),
        info={"sealed": ("case", "held", "reason", "by", "at")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_holds_case"), "holds", ["case"], unique=False)
    op.create_table(
        "investigation_reports",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("model_calls", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_investigation_reports")),
        info={
            "sealed": ("case", "at", "investigation_id", "model_calls", "status", "reason", "body")
        },
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_investigation_reports_case"), "investigation_reports", ["case"], unique=False
    )
    op.create_index(
        op.f("ix_investigation_reports_investigation_id"),
        "investigation_reports",
        ["investigation_id"],
        unique=False,
    )
    op.create_table(
        "investigations",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("runs", sa.Text(), nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("software", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_investigations")),
        sa.UniqueConstraint("name", name=op.f("uq_investigations_name")),
        info={"sealed": ("case", "at", "name", "question", "runs", "options", "software")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_investigations_case"), "investigations", ["case"], unique=False)
    op.create_table(
        "job_requests",
        sa.Column("job_id", ID, nullable=False),
        sa.Column("request_id", ID, nullable=False),
        sa.PrimaryKeyConstraint("job_id", "request_id", name=op.f("pk_job_requests")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_job_requests_request_id"), "job_requests", ["request_id"], unique=False
    )
    op.create_table(
        "jobs",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("reading_id", ID, nullable=False),
        sa.Column("locale", sa.Text(), nullable=True),
        sa.Column("proof_id", ID, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("key", name=op.f("uq_jobs_key")),
        info={"sealed": ()},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_reading_id"), "jobs", ["reading_id"], unique=False)
    op.create_table(
        "members",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("document_id", ID, nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("proof_id", ID, nullable=True),
        sa.PrimaryKeyConstraint("run_id", "position", name=op.f("pk_members")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_members_document_id"), "members", ["document_id"], unique=False)
    op.create_index(op.f("ix_members_job_id_run_id"), "members", ["job_id", "run_id"], unique=False)
    op.create_table(
        "memories",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Text(), nullable=False),
        sa.Column("sources", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_memories")),
        info={"sealed": ("case", "at", "investigation_id", "text", "confidence", "sources")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_memories_case"), "memories", ["case"], unique=False)
    op.create_index(
        op.f("ix_memories_investigation_id"), "memories", ["investigation_id"], unique=False
    )
    op.create_table(
        "messages",
        sa.Column("request_id", ID, autoincrement=False, nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("request_id", name=op.f("pk_messages")),
    )
    op.create_table(
        "model_calls",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("conversation", sa.Integer(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("params", sa.Text(), nullable=True),
        sa.Column("start", sa.Integer(), nullable=False),
        sa.Column("messages", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("worst_nanousd", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_calls")),
        info={
            "sealed": (
                "case",
                "at",
                "investigation_id",
                "agent",
                "round",
                "purpose",
                "conversation",
                "endpoint",
                "model",
                "params",
                "start",
                "messages",
                "sha256",
                "worst_nanousd",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_model_calls_case"), "model_calls", ["case"], unique=False)
    op.create_index(
        op.f("ix_model_calls_investigation_id"), "model_calls", ["investigation_id"], unique=False
    )
    op.create_table(
        "model_replies",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("model_call_id", ID, nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=True),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cache_read_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cache_write_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("nanousd", sa.BigInteger(), nullable=True),
        sa.Column("context", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_replies")),
        info={
            "sealed": (
                "case",
                "at",
                "investigation_id",
                "model_call_id",
                "outcome",
                "reason",
                "body",
                "input_tokens",
                "cache_read_tokens",
                "cache_write_tokens",
                "output_tokens",
                "nanousd",
                "context",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_model_replies_case"), "model_replies", ["case"], unique=False)
    op.create_index(
        op.f("ix_model_replies_investigation_id"),
        "model_replies",
        ["investigation_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_model_replies_model_call_id"), "model_replies", ["model_call_id"], unique=False
    )
    op.create_table(
        "omissions",
        sa.Column("run_id", ID, autoincrement=False, nullable=False),
        sa.Column("files", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name=op.f("pk_omissions")),
    )
    op.create_table(
        "proofs",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("job_id", ID, nullable=False),
        sa.Column("normaliser", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("custom_ids", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("retryable", sa.Boolean(), nullable=False),
        sa.Column("findings_sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_proofs")),
        sa.UniqueConstraint("key", name=op.f("uq_proofs_key")),
        info={
            "sealed": (
                "job_id",
                "normaliser",
                "state",
                "category",
                "reason",
                "custom_ids",
                "attempts",
                "retryable",
                "findings_sha256",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_proofs_job_id"), "proofs", ["job_id"], unique=False)
    op.create_table(
        "readings",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("reader", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=True),
        sa.Column("metadata", sa.Text(), nullable=False),
        sa.Column("warnings", sa.Text(), nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("retryable", sa.Boolean(), nullable=False),
        sa.Column("container", sa.Boolean(), nullable=False),
        sa.Column("attachments", sa.Text(), nullable=False),
        sa.Column("pages_sha256", sa.Text(), nullable=False),
        sa.Column("kept", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_readings")),
        sa.UniqueConstraint("key", name=op.f("uq_readings_key")),
        info={
            "sealed": (
                "sha256",
                "size",
                "reader",
                "format",
                "metadata",
                "warnings",
                "partial",
                "error",
                "pages_sha256",
                "key",
                "retryable",
                "container",
                "attachments",
                "kept",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_readings_sha256"), "readings", ["sha256"], unique=False)
    op.create_table(
        "replies",
        sa.Column("id", ID, nullable=False),
        sa.Column("attempt_id", ID, nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("retryable", sa.Boolean(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cache_read_tokens", sa.BigInteger(), nullable=False),
        sa.Column("cache_write_tokens", sa.BigInteger(), nullable=False),
        sa.Column("output_tokens", sa.BigInteger(), nullable=False),
        sa.Column("nanousd", sa.BigInteger(), nullable=True),
        sa.Column("body", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_replies")),
        info={
            "sealed": (
                "attempt_id",
                "at",
                "outcome",
                "category",
                "reason",
                "retryable",
                "input_tokens",
                "cache_read_tokens",
                "cache_write_tokens",
                "output_tokens",
                "nanousd",
                "body",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_replies_attempt_id"), "replies", ["attempt_id"], unique=False)
    op.create_table(
        "requests",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("envelope_id", ID, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("repair", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_requests")),
        sa.UniqueConstraint("key", name=op.f("uq_requests_key")),
        info={"sealed": ("key", "endpoint", "envelope_id")},
        sqlite_autoincrement=True,
    )
    op.create_table(
        "revisions",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("spec_id", ID, nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("software", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("members_sha256", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_revisions")),
        info={
            "sealed": ("run_id", "number", "spec_id", "at", "software", "summary", "members_sha256")
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_revisions_run_id"), "revisions", ["run_id"], unique=False)
    op.create_table(
        "rosters",
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sha256", name=op.f("pk_rosters")),
    )
    op.create_table(
        "run_flags",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("flag_id", ID, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "outcome", "case", "flag_id", name=op.f("pk_run_flags")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "run_verdicts",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("request_id", ID, nullable=True),
        sa.Column("verdict_id", ID, nullable=True),
        sa.PrimaryKeyConstraint("run_id", "case", name=op.f("pk_run_verdicts")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_run_verdicts_request_id"), "run_verdicts", ["request_id"], unique=False
    )
    op.create_table(
        "runs",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("series", sa.Text(), nullable=False),
        sa.Column("intent", sa.Text(), nullable=False),
        sa.Column("spec_id", ID, nullable=False),
        sa.Column("options", sa.Text(), nullable=False),
        sa.Column("started_at", sa.Text(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("canceled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
        sa.UniqueConstraint("name", name=op.f("uq_runs_name")),
        info={"sealed": ()},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_runs_intent"), "runs", ["intent"], unique=False)
    op.create_index(op.f("ix_runs_series"), "runs", ["series"], unique=False)
    op.create_table(
        "schedules",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("ended", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_schedules")),
    )
    op.create_table(
        "specs",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_specs")),
        sa.UniqueConstraint("key", name=op.f("uq_specs_key")),
        info={"sealed": ("key", "name", "body")},
        sqlite_autoincrement=True,
    )
    op.create_table(
        "syntheses",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("dossier_sha256", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_syntheses")),
        sa.UniqueConstraint("key", name=op.f("uq_syntheses_key")),
        info={"sealed": ("key", "case", "run_id", "dossier_sha256", "body")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_syntheses_case"), "syntheses", ["case"], unique=False)
    op.create_table(
        "tool_calls",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("call_id", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("round", sa.Integer(), nullable=False),
        sa.Column("tool_use_id", sa.Text(), nullable=False),
        sa.Column("tool", sa.Text(), nullable=False),
        sa.Column("arguments", sa.Text(), nullable=False),
        sa.Column("category", sa.Text(), nullable=True),
        sa.Column("raw", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tool_calls")),
        info={
            "sealed": (
                "case",
                "at",
                "investigation_id",
                "call_id",
                "agent",
                "round",
                "tool_use_id",
                "tool",
                "arguments",
                "category",
                "raw",
            )
        },
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_tool_calls_case"), "tool_calls", ["case"], unique=False)
    op.create_index(
        op.f("ix_tool_calls_investigation_id"), "tool_calls", ["investigation_id"], unique=False
    )
    op.create_index(
        op.f("ix_tool_calls_investigation_id_call_id"),
        "tool_calls",
        ["investigation_id", "call_id"],
        unique=True,
    )
    op.create_table(
        "tool_views",
        sa.Column("id", ID, nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("at", sa.Text(), nullable=False),
        sa.Column("investigation_id", ID, nullable=False),
        sa.Column("call_id", sa.Text(), nullable=False),
        sa.Column("shown", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tool_views")),
        info={"sealed": ("case", "at", "investigation_id", "call_id", "shown")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_tool_views_case"), "tool_views", ["case"], unique=False)
    op.create_index(
        op.f("ix_tool_views_investigation_id"), "tool_views", ["investigation_id"], unique=False
    )
    op.create_table(
        "verdicts",
        sa.Column("id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("case", sa.Text(), nullable=False),
        sa.Column("dossier_sha256", sa.Text(), nullable=False),
        sa.Column("choice", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_verdicts")),
        sa.UniqueConstraint("key", name=op.f("uq_verdicts_key")),
        info={"sealed": ("key", "case", "dossier_sha256", "choice", "body")},
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_verdicts_case"), "verdicts", ["case"], unique=False)
    op.create_table(
        "wants",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("request_id", ID, nullable=False),
        sa.Column("open", sa.Boolean(), nullable=False),
        sa.Column("engine", sa.Text(), nullable=False),
        sa.Column("tries", sa.Integer(), nullable=False),
        sa.Column("tried", sa.Integer(), nullable=False),
        sa.Column("not_before", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "request_id", name=op.f("pk_wants")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_wants_request_id"), "wants", ["request_id"], unique=False)
    op.create_index(
        op.f("ix_wants_run_id_open_request_id"),
        "wants",
        ["run_id", "open", "request_id"],
        unique=False,
    )
