"""Every table in one namespace. Importing it completes `metadata`."""

# ruff: noqa: F403
from sqlalchemy import Table

from sourcemark.ledger.schema.cases import *
from sourcemark.ledger.schema.columns import metadata as metadata
from sourcemark.ledger.schema.custody import *
from sourcemark.ledger.schema.documents import *
from sourcemark.ledger.schema.investigations import *
from sourcemark.ledger.schema.models import *
from sourcemark.ledger.schema.requests import *
from sourcemark.ledger.schema.runs import *


def of_cases() -> list[Table]:
    """Every table but `documents` that holds something about a case."""
    tables = metadata.sorted_tables
    return [each for each in tables if "case" in each.c and each.name != "documents"]


def of_work() -> list[Table]:
    """Those that hold work on a case, rather than what was done with its records."""
    return [each for each in of_cases() if each.name not in ("holds", "bundles", "arrivals")]
