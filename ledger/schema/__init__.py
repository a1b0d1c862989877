"""Every table, wherever in this package it is defined."""

import importlib
import pkgutil
from functools import cache

from sqlalchemy import MetaData

from sourcemark import ledger
from sourcemark.ledger.schema.tables import metadata


@cache
def whole_schema() -> MetaData:
    for module in pkgutil.walk_packages(ledger.__path__, f"{ledger.__name__}."):
        if ".migrations" not in module.name:
            importlib.import_module(module.name)
    return metadata
