"""Every table, wherever in this package it is defined."""

import importlib
import pkgutil
from functools import cache

from sqlalchemy import MetaData

from sourcemark import ledger
from sourcemark.ledger.tables import metadata


@cache
def whole_schema() -> MetaData:
    for module in pkgutil.iter_modules(ledger.__path__, f"{ledger.__name__}."):
        importlib.import_module(module.name)
    return metadata
