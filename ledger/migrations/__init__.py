"""Bringing a ledger up to this release's format."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from sourcemark.domain.errors import ConfigError

FOLDER = Path(__file__).parent
# A file in versions/ is named for its revision, so the head is known without importing Alembic.
REVISIONS = sorted(path.name[1:5] for path in FOLDER.glob("versions/v*.py"))


def is_current(db: Connection) -> bool:
    if not inspect(db).has_table("alembic_version"):
        return False
    stored = db.scalar(text("SELECT version_num FROM alembic_version"))
    if stored not in REVISIONS:
        raise ConfigError(
            f"this ledger has format {stored}, from a later release; upgrade sourcemark"
        )
    return bool(stored == REVISIONS[-1])


def upgrade(db: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
