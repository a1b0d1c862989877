"""Every table in one namespace. Importing it completes `metadata`."""

# ruff: noqa: F403
from sourcemark.ledger.schema.cases import *
from sourcemark.ledger.schema.columns import metadata as metadata
from sourcemark.ledger.schema.custody import *
from sourcemark.ledger.schema.documents import *
from sourcemark.ledger.schema.investigations import *
from sourcemark.ledger.schema.requests import *
from sourcemark.ledger.schema.runs import *
