"""A loopback server that speaks the Messages and Batches wire protocol. It is not a model."""

from sourcemark.testing.answers import default_reply
from sourcemark.testing.batches import Batch
from sourcemark.testing.calls import Call, Canceled, Error, Expired, Reply
from sourcemark.testing.faults import (
    Accepted,
    Archived,
    BadLine,
    CutResults,
    Disconnect,
    Hang,
    Redirect,
    ResultsAt,
    Stuck,
    Unlisted,
)
from sourcemark.testing.models import Model
from sourcemark.testing.refusals import Limits
from sourcemark.testing.routes import Exchange
from sourcemark.testing.server import Server

__all__ = [
    "Accepted",
    "Archived",
    "BadLine",
    "Batch",
    "Call",
    "Canceled",
    "CutResults",
    "Disconnect",
    "Error",
    "Exchange",
    "Expired",
    "Hang",
    "Limits",
    "Model",
    "Redirect",
    "Reply",
    "ResultsAt",
    "Server",
    "Stuck",
    "Unlisted",
    "default_reply",
]
