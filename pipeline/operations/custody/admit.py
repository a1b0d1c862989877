"""Letting an erased case in again."""

from sourcemark.domain.errors import ConfigError
from sourcemark.ledger.database import Ledger
from sourcemark.ledger.store.custody import retention
from sourcemark.pipeline.operations.custody.forget import user


def admit(ledger: Ledger, case: str) -> None:
    """Let runs read an erased case's files again."""
    with ledger.writing() as db:
        if not retention.barred(db, [case]):
            raise ConfigError(f'runs do not leave out any case "{case}"; give its exact name')
        retention.admit(db, case, user())
