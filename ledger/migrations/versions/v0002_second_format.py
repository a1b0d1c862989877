"""What the second format adds to the first. It changes no sealed row."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass
