"""Placing and lifting the holds that keep a case from being erased."""

from typing import Any

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.custody import renames, retention
from sourcemark.pipeline.operations.custody.forget import stored_names, user


def hold(ledger: Ledger, case: str, reason: str | None) -> None:
    with ledger.writing() as db:
        names = renames.of_one_case(db, [case])[case]
        if not names:
            retention.require(db, case)
        retention.set_hold(db, names[0], is_held=True, reason=reason, by=user())


def release(ledger: Ledger, case: str, reason: str | None) -> None:
    with ledger.writing() as db:
        protected = retention.protected(db)
        placed = {protected[name]["case"] for name in stored_names(db, case) if name in protected}
        if not placed:
            raise ConfigError(f'the case "{case}" is under no hold')
        for name in sorted(placed):
            retention.set_hold(db, name, is_held=False, reason=reason, by=user())


def holds(ledger: Ledger) -> list[Any]:
    with ledger.reading() as db:
        return list(retention.held(db).values())
